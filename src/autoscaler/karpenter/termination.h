/* Deleting a NodeClaim: drain its node in waves, wait for its disks, end its machine. */
#pragma once

#include "autoscaler/karpenter/fleet.h"

extern const KsTaint ks_disrupted_taint;

/* `reason` is that of a voluntary disruption, or NULL. After `grace`, which may be KS_NEVER, nothing holds it up. */
void ks_termination_begin(KsKarpenter *karpenter, KsHost *host, const char *reason, KsTime grace);
/* Looks again at a host that is being deleted. */
void ks_termination_review(KsKarpenter *karpenter, KsHost *host);
/* At once, with no drain. */
void ks_termination_finish(KsKarpenter *karpenter, KsHost *host);

/* Whether a drain evicts it. */
bool ks_pod_is_drained(const KsPod *pod);
/* Until when its do-not-disrupt annotation holds, which is in the past if it has none. */
KsTime ks_pod_protected_until(const KsPod *pod);
