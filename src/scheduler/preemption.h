/* DefaultPreemption: which pods to remove, on which node, so that a more important one fits. */
#pragma once

#include "scheduler/histogram.h"
#include "scheduler/scheduler.h"

/* Why the pod may not preempt now, in the scheduler's words, or NULL. `resolvable` is a set of nodes for each block:
 * those that the filters refused for something that evictions might cure. */
const char *ks_preemption_ineligible(const KsCycle *cycle, const uint64_t *resolvable);
/* The node to nominate, with its `victims`; or NULL, with the reasons. `verdicts`, by slot, may be NULL. */
KsNode *ks_preemption_choose(KsCycle *cycle, const uint64_t *resolvable, GPtrArray *victims, KsHistogram *reasons,
                             KsNodeVerdict *verdicts);
