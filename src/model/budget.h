/* Disruption budgets, and the eviction API. */
#pragma once

#include "model/pod.h"

typedef struct {
    int32_t expected, healthy, desired, allowed;
} KsBudgetStatus;

struct KsBudget {
    uint32_t serial; /* Its index in the cluster's list. */
    const KsBudgetSpec *spec;
    KsQuery *query;
    KsBudgetStatus status; /* Read it through ks_budget_status(). */
    uint64_t status_version;
};

/* As the disruption controller would have it now. A trial does not change it. */
KsBudgetStatus ks_budget_status(KsCluster *cluster, KsBudget *budget);
/* Fills up to `room` of the budgets that cover the template's pods, and returns how many there are in all. */
size_t ks_budgets_covering(const KsTemplate *template, KsBudget **found, size_t room);

/* The budget that would refuse to let the pod be evicted, or NULL. */
KsBudget *ks_pod_eviction_blocker(KsCluster *cluster, const KsPod *pod);
/* The API's words for that refusal. */
KsSym ks_budget_refusal(KsCluster *cluster, KsBudget *budget, const KsPod *pod);
/* ks_pod_delete(), unless a budget refuses: then it returns that budget. */
KsBudget *ks_pod_evict(KsCluster *cluster, KsPod *pod, KsDeletion why, KsTime max_grace);

/* For model/ alone. */
void ks_budget_apply(KsCluster *cluster, const KsBudgetSpec *spec);
