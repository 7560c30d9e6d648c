/* Narrowing a planned node by what a pool, a pod or a volume requires of its labels and taints. */
#pragma once

#include "autoscaler/karpenter/offerings.h"

/* The values that a node of the pool may get for one of its open keys. */
KsSyms ks_open_label_values(KsCluster *cluster, const KsNodePool *pool, KsSym key);

void ks_pool_require(KsPool *pool, uint64_t *set, KsRequirements requirements);
void ks_pool_require_labels(KsPool *pool, uint64_t *set, KsLabels selector);
/* One of the terms must hold, if there are any. */
void ks_pool_require_any(KsPool *pool, uint64_t *set, KsNodeTerms terms);
void ks_pool_require_tolerance(const KsPool *pool, uint64_t *set, KsTolerations tolerations, bool soft_too);

/* Unlike the scheduler, Karpenter counts PreferNoSchedule, unless `soft_too` tolerates it. NULL if all are. */
const KsTaint *ks_taint_in_the_way(KsTaints taints, KsTolerations tolerations, bool soft_too);

/* Whether Karpenter passes over the pod for a claim that is missing, or is Immediate and unbound. If so, the words. */
KsSym ks_volumes_objection(KsCluster *cluster, const KsPod *pod);
void ks_pool_require_volumes(KsPool *pool, uint64_t *set, const KsPod *pod);
bool ks_volumes_reach(const KsCluster *cluster, const KsPod *pod, const KsNode *node);
