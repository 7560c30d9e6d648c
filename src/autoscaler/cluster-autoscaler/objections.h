/* Why groups cannot help a class of pods, and the message that sums that up. */
#pragma once

#include "autoscaler/cluster-autoscaler/pending.h"

/* Why the group is not even tried, in the autoscaler's words; or NULL. `total` is the cluster's size. */
KsSym ks_ca_skip_reason(const KsCa *ca, KsCaGroup *group, KsCaSize total);

void ks_ca_objections_reset(KsCaClass *class);
void ks_ca_object_skipped(KsCaClass *class, KsSym reason);
void ks_ca_object_refused(KsCaClass *class, const KsRefusal *refusal);
/* The text of NotTriggerScaleUp. It is worded afresh only if the objections have changed. */
KsSym ks_ca_objections_text(KsCa *ca, KsCaClass *class);
