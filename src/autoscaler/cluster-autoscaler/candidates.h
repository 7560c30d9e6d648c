/* The nodes that are worth a simulation of their removal. */
#pragma once

#include "autoscaler/cluster-autoscaler/state.h"

KsCaCandidates *ks_ca_candidates_new(void);
void ks_ca_candidates_free(KsCaCandidates *candidates);

/* The node or its pods have changed. */
void ks_ca_candidates_touch(KsCa *ca, KsCaNode *record);
/* Judges the touched nodes afresh, and adds them to `touched`. Ends the rests that are over. */
void ks_ca_candidates_update(KsCa *ca, GPtrArray *touched);

/* The next node from `*serial` on that is eligible, not resting and not yet unneeded; or NULL. */
KsCaNode *ks_ca_candidates_next(KsCa *ca, bool empty, size_t *serial);
/* The node has become unneeded, or has ceased to be. */
void ks_ca_candidates_refile(KsCa *ca, const KsCaNode *record);
/* Its simulation has failed, so it is left alone for --unremovable-node-recheck-timeout. */
void ks_ca_candidates_rest(KsCa *ca, KsCaNode *record);
/* Asks for a pass when the first rest ends whose simulation could now go differently. */
void ks_ca_candidates_plan_rechecks(KsCa *ca);

/* Why the node is not a candidate, whatever its pods, under the autoscaler's name for that; or NULL. */
const char *ks_ca_exemption(const KsCa *ca, const KsCaNode *record);
/* When the delays after a scale-up, a deletion and a failed one have all run out. */
KsTime ks_ca_cool_down_end(const KsCa *ca, KsTime scale_up, KsTime deletion, KsTime failure);
