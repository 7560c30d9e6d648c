/* Ends a run that would churn for ever or outgrow the stated limits, and says what drove it. */
#pragma once

#include "model/cluster.h"

/* Starts as all zeros. */
typedef struct {
    KsTime instant;
    uint64_t fired_before_instant;
    size_t pods_before_instant;
    size_t pods_at_look; /* When their rate was last looked at. */
} KsRunaway;

/* Call it after each event. */
bool ks_runaway_check(KsRunaway *runaway, const KsCluster *cluster, GError **error);
