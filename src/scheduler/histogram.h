/* Nodes counted by reason, as a failure message lists them. */
#pragma once

#include "scheduler/cycle.h"

typedef struct {
    KsRefusals refusals; /* Hand this to the filters. */
    GArray *rows;
    uint32_t plugins; /* Those that refused some node. */
} KsHistogram;

void ks_histogram_init(KsHistogram *histogram);
void ks_histogram_clear(KsHistogram *histogram);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KsHistogram, ks_histogram_clear)

void ks_histogram_add(KsHistogram *histogram, KsReason reason, size_t count);
/* "0/7 nodes are available: 1 Too many pods, 6 Insufficient cpu." */
void ks_histogram_write(const KsHistogram *histogram, KsCluster *cluster, GString *out);
