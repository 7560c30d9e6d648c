#include "autoscaler/karpenter/budgets.h"

#include "autoscaler/karpenter/state.h"
#include "base/cron.h"

enum { WINDOWS_FOLLOWED = 1000 };

static KsTime time_of(const KsCluster *cluster, int64_t date)
{
    return date == KS_CRON_NEVER ? KS_NEVER : (date - cluster->scenario->start) * KS_SECOND;
}

/* It applies while its schedule has fired within the last `duration`. */
static KsBudgetWindow find_window(const KsCluster *cluster, const KsPoolBudget *budget)
{
    KsCron cron;
    if (!ks_cron_parse(budget->schedule, NULL, &cron, NULL))
        g_assert_not_reached();
    int64_t now = cluster->scenario->start + ks_now(cluster) / KS_SECOND, length = budget->duration / KS_SECOND;
    int64_t fired = ks_cron_next(&cron, now - length);
    if (fired > now)
        return (KsBudgetWindow){false, time_of(cluster, fired)};
    /* Windows that overlap are one. */
    int64_t end = fired + length;
    for (int i = 0; i < WINDOWS_FOLLOWED && (fired = ks_cron_next(&cron, fired)) <= end; i++)
        end = fired + length;
    return (KsBudgetWindow){true, time_of(cluster, end)};
}

static bool applies(const KsKarpenter *karpenter, const KsPool *pool, size_t index, KsTime *until)
{
    const KsCluster *cluster = karpenter->cluster;
    const KsPoolBudget *budget = &pool->spec->budgets.items[index];
    if (!budget->schedule)
        return true;
    KsBudgetWindow *window = &pool->windows[index];
    if (ks_now(cluster) >= window->until)
        *window = find_window(cluster, budget);
    if (window->until <= ks_karpenter_horizon(karpenter))
        *until = MIN(*until, window->until);
    return window->open;
}

static int32_t smallest_budget(const KsKarpenter *karpenter, const KsPool *pool, KsDisruptionReason reason,
                               int32_t nodes, KsTime *until)
{
    int32_t smallest = INT32_MAX;
    for (size_t i = 0; i < pool->spec->budgets.count; i++) {
        const KsPoolBudget *budget = &pool->spec->budgets.items[i];
        if ((!budget->reasons || budget->reasons & KS_BIT(reason)) && applies(karpenter, pool, i, until))
            smallest = MIN(smallest, ks_int_or_percent_of(budget->nodes, nodes, true));
    }
    return smallest;
}

int32_t *ks_disruptions_allowed(const KsKarpenter *karpenter, KsDisruptionReason reason, KsTime *until)
{
    int32_t *nodes = g_new0(int32_t, karpenter->pools->len);
    int32_t *allowed = g_new0(int32_t, karpenter->pools->len);
    KS_EACH_PTR (KsHost, host, karpenter->fleet.hosts) {
        if (host->pool && host->initialised) {
            nodes[host->pool->index]++;
            allowed[host->pool->index] -= host->state != KS_HOST_LIVE || !host->node->ready;
        }
    }
    KS_EACH_PTR (KsPool, pool, karpenter->pools)
        allowed[pool->index] += smallest_budget(karpenter, pool, reason, nodes[pool->index], until);
    g_free(nodes);
    return allowed;
}
