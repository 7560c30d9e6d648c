/* What a planned node may still become, as a bit set of one pool.
 *
 * The set has a run of words for each dimension. The first dimension has a bit for each offering, cheapest first. Each
 * other has a bit for each value of a label that only the pool's requirements define. A mask that speaks of one
 * dimension has every bit of the others set, so narrowing is always one AND. */
#pragma once

#include "base/list.h"

#include <string.h>

/* From one word up to another. */
typedef struct {
    size_t first, end;
} KsWords;

static inline bool ks_choices_has(const uint64_t *set, size_t bit)
{
    return set[bit / 64] & KS_BIT(bit % 64);
}

static inline void ks_choices_add(uint64_t *set, size_t bit)
{
    set[bit / 64] |= KS_BIT(bit % 64);
}

static inline void ks_choices_drop(uint64_t *set, size_t bit)
{
    set[bit / 64] &= ~KS_BIT(bit % 64);
}

static inline void ks_choices_copy(uint64_t *set, const uint64_t *from, size_t words)
{
    memcpy(set, from, words * sizeof *set);
}

static inline void ks_choices_narrow(uint64_t *set, const uint64_t *mask, size_t words)
{
    for (size_t i = 0; i < words; i++)
        set[i] &= mask[i];
}

static inline void ks_choices_widen(uint64_t *set, const uint64_t *mask, size_t words)
{
    for (size_t i = 0; i < words; i++)
        set[i] |= mask[i];
}

static inline bool ks_choices_meet(const uint64_t *a, const uint64_t *b, KsWords within)
{
    for (size_t i = within.first; i < within.end; i++)
        if (a[i] & b[i])
            return true;
    return false;
}

/* The first bit that is set from `from` on, or `end`. */
static inline size_t ks_choices_next(const uint64_t *set, size_t from, size_t end)
{
    for (; from < end; from = (from / 64 + 1) * 64) {
        uint64_t rest = set[from / 64] >> from % 64;
        if (rest)
            return MIN(from + (size_t)__builtin_ctzll(rest), end);
    }
    return end;
}
