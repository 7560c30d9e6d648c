#include "model/seat.h"

static int32_t lowest_priority(const KsNode *node, int32_t floor)
{
    int32_t lowest = INT32_MAX;
    KS_EACH_PTR (KsPod, pod, node->pods) {
        if (pod->counts)
            lowest = MIN(lowest, pod->priority);
        if (lowest == floor)
            break;
    }
    return lowest;
}

void ks_seat_count(KsCluster *cluster, KsPod *pod, int step)
{
    KsNodeTable *table = &cluster->table;
    const KsRequests *requests = pod->template->requests;
    uint32_t slot = pod->node->slot;
    pod->counts = step > 0;
    KS_EACH (demand, requests->columns)
        table->columns[demand->column].requested[slot] += step * demand->units;
    table->columns[KS_CPU].scored[slot] += step * (double)requests->placed_cpu;
    table->columns[KS_MEMORY].scored[slot] += step * (double)requests->placed_memory;
    table->disk_uses[slot] += step * (int32_t)(pod->claims.count + pod->template->spec->disks.count);
    if (step > 0)
        table->lowest_priority[slot] = MIN(table->lowest_priority[slot], pod->priority);
    else if (pod->priority == table->lowest_priority[slot])
        table->lowest_priority[slot] = lowest_priority(pod->node, pod->priority);
    ks_table_touch(table, slot);
    ks_template_count(pod->template, pod->node, step, pod->terminating != KS_NEVER);
}

void ks_seat(KsCluster *cluster, KsPod *pod, KsNode *node)
{
    pod->node = node;
    pod->index_on_node = node->pods->len;
    g_ptr_array_add(node->pods, pod);
    if (ks_node_exists(node))
        ks_seat_count(cluster, pod, 1);
}

void ks_unseat(KsCluster *cluster, KsPod *pod)
{
    GPtrArray *pods = pod->node->pods;
    ((KsPod *)pods->pdata[pods->len - 1])->index_on_node = pod->index_on_node;
    g_ptr_array_remove_index_fast(pods, pod->index_on_node);
    if (pod->counts)
        ks_seat_count(cluster, pod, -1);
}
