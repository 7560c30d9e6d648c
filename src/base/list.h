/* Immutable lists, and loops over the kinds of collection that ksim uses. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A borrowed array that is passed by value. All zeros is the empty list. */
#define KS_LIST(Item)      \
    struct {               \
        Item const *items; \
        size_t count;      \
    }

/* `item` points at each element of a KS_LIST in turn. */
#define KS_EACH(item, list)                                                                              \
    for (__typeof__(&*(list).items) item = (list).items, item##_end = item ? item + (list).count : item; \
         item != item##_end; item++)

/* `item` is each element of a GPtrArray in turn, those appended on the way included. None may be NULL. */
#define KS_EACH_PTR(Type, item, array)                                                                     \
    for (Type * item, *item##_index = NULL; GPOINTER_TO_SIZE(item##_index) < (array)->len &&               \
                                            (item = (array)->pdata[GPOINTER_TO_SIZE(item##_index)], true); \
         item##_index = GSIZE_TO_POINTER(GPOINTER_TO_SIZE(item##_index) + 1))

/* `bit` is the index of each set bit of a uint64_t in turn, lowest first. */
#define KS_EACH_BIT(bit, word)                                                                                 \
    for (uint64_t bit##_rest = (word), bit; bit##_rest && (bit = (uint64_t)__builtin_ctzll(bit##_rest), true); \
         bit##_rest &= bit##_rest - 1)

#define KS_BIT(index) (UINT64_C(1) << (index))
