/* NotTriggerScaleUp, counted once for each class. A pod's own event catches up when it stops being said. */
#pragma once

#include "autoscaler/cluster-autoscaler/pending.h"

/* Counts the passes before `until` that were skipped, each of which would have said what the last one did. */
void ks_ca_tally_catch_up(KsCa *ca, KsCaClass *class, KsTime until);
/* Counts this pass. */
void ks_ca_tally_pass(KsCa *ca, KsCaClass *class);
/* Brings the member's event up to date. */
void ks_ca_tally_flush(const KsCaClass *class, KsCaMember *member);
