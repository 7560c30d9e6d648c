/* Ends a run that would churn for ever or outgrow the stated limits, and says what drove it. */
#pragma once

#include "model/cluster.h"

/* Starts as all zeros. */
typedef struct {
    KsTime instant;
    uint64_t fired_before_instant;
    size_t pods_before_instant;
    size_t pods_at_look; /* When their rate was last looked at. */
    size_t event_targets, busiest_targets;
    const KsEventSpec *busiest_event;
} KsRunaway;

/* An event has acted on `more` nodes and workloads, which makes `own` for that event so far. */
void ks_runaway_count_targets(KsRunaway *runaway, const KsEventSpec *event, size_t more, size_t own);
/* Call it after each event. */
bool ks_runaway_check(KsRunaway *runaway, const KsCluster *cluster, GError **error);
