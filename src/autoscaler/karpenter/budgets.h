/* A NodePool's disruption budgets, and their schedules. */
#pragma once

#include "autoscaler/karpenter/fleet.h"

/* By pool, how many more nodes may be disrupted for that reason, which may be below 0; the caller frees it. `until`
 * is lowered to the time at which a schedule next changes that. */
int32_t *ks_disruptions_allowed(const KsKarpenter *karpenter, KsDisruptionReason reason, KsTime *until);
