/* One template stands for each group: a live node's, else the last one seen, else what the group declares. */
#pragma once

#include "autoscaler/cluster-autoscaler/state.h"

void ks_ca_template_init(KsCaGroup *group);
void ks_ca_template_clear(KsCaGroup *group);

/* Remembers the node as it is now. */
void ks_ca_template_sample(KsCa *ca, KsCaGroup *group, const KsNode *node);
const KsCaTemplate *ks_ca_template(const KsCa *ca, KsCaGroup *group);
/* Adds a copy of the template, with its pods, to the open trial. */
KsNode *ks_ca_template_add(const KsCa *ca, KsCaGroup *group);

/* One that the autoscaler has been told will go away by itself. */
bool ks_ca_is_startup_taint(const KsCa *ca, const KsTaint *taint);
