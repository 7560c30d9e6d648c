/* What one pod means for the removal of its node. Disruption budgets are the planner's to weigh. */
#pragma once

#include "autoscaler/cluster-autoscaler/state.h"

typedef enum {
    KS_CA_POD_IGNORED, /* It needs no new home. */
    KS_CA_POD_MOVES,
    KS_CA_POD_MOVES_FREELY, /* Whatever its budgets allow. */
    KS_CA_POD_BLOCKS,
} KsCaFate;

typedef struct {
    KsCaFate fate;
    const char *rule; /* By which it blocks. */
    KsTime changes;   /* When time alone would alter this, or KS_NEVER. */
} KsCaDrainability;

KsCaDrainability ks_ca_drainability(const KsCa *ca, const KsPod *pod);
/* From when a terminating pod is overdue, and no longer counts. KS_NEVER for any other. */
KsTime ks_ca_overdue_from(const KsPod *pod);
