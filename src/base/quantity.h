/* Kubernetes quantities, such as `500m`, `1.5Gi` and `1e3`. Parsing is exact, and rounds up as Kubernetes does. */
#pragma once

#include "base/list.h"

/* Both refuse a negative quantity, and the error has no position. Like Kubernetes they cap what is huge: here at 1Pi
 * and 32Pi, which leaves room for sums and percentages. */
bool ks_quantity_parse_milli(const char *text, int64_t *milli, GError **error);
bool ks_quantity_parse_units(const char *text, int64_t *units, GError **error);

typedef struct {
    char text[32];
} KsQuantityText;

/* Exact, and read back as the same value: `2`, `1500m`. */
KsQuantityText ks_milli_text(int64_t milli);
/* Exact, with the largest suffix that divides it: `16Gi`, `500M`, `1234`. */
KsQuantityText ks_bytes_text(int64_t bytes);
/* The two above, by the resource's name, for an amount as the scheduler counts it: millicores, bytes or pieces. */
KsQuantityText ks_amount_text(const char *resource, int64_t units);
/* For people, to about three digits: `1.5` and `250m` of cpu, `6.74Gi` of memory, `2` of a GPU. */
KsQuantityText ks_amount_rounded_text(const char *resource, int64_t units);
