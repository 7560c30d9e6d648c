/* The loops over a block's nodes. They are written once, in kernel_loops.h, and compiled for each instruction set. */
#pragma once

#include "model/table.h"

/* One resource on consecutive nodes, and what a pod would add to it. */
typedef struct {
    const double *allocatable, *used;
    double asked;
} KsUsage;

typedef struct {
    int32_t low, high;
} KsRange;

/* Those with a `count` take that many nodes, and the others a whole block. */
typedef struct {
    /* The nodes with room for what is asked. */
    uint64_t (*has_room)(KsUsage usage, size_t count);
    /* Adds the percentage that would be used, or else free, to a weighted sum. A node without the resource adds
     * nothing. */
    void (*add_share)(KsUsage usage, bool free, double weight, size_t count, double *sums, double *weights);
    void (*mean)(const double *sums, const double *weights, size_t count, int16_t *scores);
    /* 100 where the same share of both would be used. */
    void (*balance)(KsUsage first, KsUsage second, size_t count, int16_t *scores);

    void (*gather)(const int32_t *counts, const int32_t *domains, int32_t *values);
    uint64_t (*at_most)(const int32_t *values, int32_t limit);
    /* Widens the range to hold the values of `nodes`. */
    void (*widen)(const int32_t *values, uint64_t nodes, KsRange *range);
    /* The highest value of `nodes`, or 0 if that is higher. */
    int32_t (*highest)(const int32_t *values, uint64_t nodes);
    void (*add_on)(uint64_t nodes, int32_t amount, int32_t *values);
    /* 100 * value / whole, truncated, on `nodes`; 0 elsewhere. */
    void (*percent)(const int32_t *values, uint64_t nodes, int32_t whole, int16_t *scores);
    void (*add_weighted)(const int16_t *scores, int32_t weight, int32_t *totals);
} KsKernels;

extern const KsKernels ks_baseline_kernels;
/* The widest that this processor runs. */
const KsKernels *ks_best_kernels(void);

/* Unless every processor of the target has the instruction, __builtin_popcountll() is a call into a library.
 * Compilers know this form, and still use the instruction where they may. */
static inline uint32_t ks_count_bits(uint64_t word)
{
    word -= word >> 1 & UINT64_C(0x5555555555555555);
    word = (word & UINT64_C(0x3333333333333333)) + (word >> 2 & UINT64_C(0x3333333333333333));
    word = (word + (word >> 4)) & UINT64_C(0x0f0f0f0f0f0f0f0f);
    return (uint32_t)(word * UINT64_C(0x0101010101010101) >> 56);
}
