/* The events that act on machines, nodes and groups. */
#include "run/actions.h"

static KsCloud *cloud_of(const KsOccurrence *occurrence)
{
    return occurrence->run->nodes->cloud;
}

static bool to_each_node(KsOccurrence *occurrence, void (*act)(KsCloud *cloud, KsNode *node))
{
    KS_EACH (node, occurrence->nodes)
        act(cloud_of(occurrence), *node);
    return occurrence->nodes.count;
}

static void end_task(void *occurrence, void *subject G_GNUC_UNUSED)
{
    ((KsOccurrence *)occurrence)->task_done(occurrence);
}

static bool fail_nodes(KsOccurrence *occurrence)
{
    return to_each_node(occurrence, ks_cloud_fail_node);
}

static void recover_nodes(KsOccurrence *occurrence)
{
    to_each_node(occurrence, ks_cloud_recover_node);
}

const KsAction ks_action_fail_nodes = {.acts_on = KS_ON_MACHINES, .begin = fail_nodes, .undo = recover_nodes};

static bool fail_zone(KsOccurrence *occurrence)
{
    ks_cloud_fail_zone(cloud_of(occurrence), occurrence->spec->nodes.zone);
    return true;
}

static void recover_zone(KsOccurrence *occurrence)
{
    ks_cloud_recover_zone(cloud_of(occurrence), occurrence->spec->nodes.zone);
}

const KsAction ks_action_fail_zone = {.acts_on = KS_ON_MACHINES, .begin = fail_zone, .undo = recover_zone};

static bool terminate_instances(KsOccurrence *occurrence)
{
    return to_each_node(occurrence, ks_cloud_lose_instance);
}

const KsAction ks_action_terminate_instances = {.acts_on = KS_ON_MACHINES, .begin = terminate_instances};

static bool interrupt_spot(KsOccurrence *occurrence)
{
    const KsRun *run = occurrence->run;
    if (!occurrence->nodes.count)
        return false;
    KS_EACH (node, occurrence->nodes) {
        bool drained_by_autoscaler = run->autoscaler_kind && run->autoscaler_kind->interrupt &&
                                     run->autoscaler_kind->interrupt(run->autoscaler, *node);
        ks_cloud_interrupt(cloud_of(occurrence), *node, !drained_by_autoscaler);
    }
    occurrence->tasks = 1;
    ks_cluster_after(run->cluster, KS_SPOT_NOTICE, KS_PHASE_SCENARIO, end_task, occurrence, NULL);
    return true;
}

const KsAction ks_action_interrupt_spot = {.acts_on = KS_ON_MACHINES, .begin = interrupt_spot};

static bool delete_nodes(KsOccurrence *occurrence)
{
    return to_each_node(occurrence, ks_cloud_delete_node);
}

const KsAction ks_action_delete_nodes = {.acts_on = KS_ON_NODES, .begin = delete_nodes};

/* Returns whether each node was cordoned before. */
static bool *set_cordons(KsOccurrence *occurrence, bool cordoned)
{
    KsCluster *cluster = occurrence->run->cluster;
    bool *before = KS_NEW_ARRAY(cluster->arena, bool, occurrence->nodes.count);
    for (size_t i = 0; i < occurrence->nodes.count; i++) {
        before[i] = occurrence->nodes.items[i]->unschedulable;
        ks_node_set_unschedulable(cluster, occurrence->nodes.items[i], cordoned);
    }
    return before;
}

/* A node that the event found as it wanted is left to whoever made it so. */
static void restore_cordons(KsOccurrence *occurrence, const bool *before, bool cordoned)
{
    for (size_t i = 0; i < occurrence->nodes.count; i++)
        if (before[i] != cordoned && ks_node_exists(occurrence->nodes.items[i]))
            ks_node_set_unschedulable(occurrence->run->cluster, occurrence->nodes.items[i], before[i]);
}

static bool change_cordons(KsOccurrence *occurrence)
{
    occurrence->kept = set_cordons(occurrence, occurrence->spec->kind == KS_EVENT_CORDON);
    return occurrence->nodes.count;
}

static void undo_cordons(KsOccurrence *occurrence)
{
    restore_cordons(occurrence, occurrence->kept, occurrence->spec->kind == KS_EVENT_CORDON);
}

const KsAction ks_action_cordon = {.acts_on = KS_ON_NODES, .begin = change_cordons, .undo = undo_cordons};

typedef struct {
    bool *cordoned_before;
    KsDrain **drains;
} Draining;

static void node_drained(void *occurrence, KsNode *node, KsDrainOutcome outcome G_GNUC_UNUSED)
{
    end_task(occurrence, node);
}

/* As kubectl does, it cordons every node before it evicts from any. */
static bool drain(KsOccurrence *occurrence)
{
    KsArena *arena = occurrence->run->cluster->arena;
    Draining *draining = occurrence->kept = KS_NEW(arena, Draining);
    draining->cordoned_before = set_cordons(occurrence, true);
    draining->drains = KS_NEW_ARRAY(arena, KsDrain *, occurrence->nodes.count);
    KsDrainOptions options = ks_drain_defaults();
    options.finished = node_drained;
    options.context = occurrence;
    for (size_t i = 0; i < occurrence->nodes.count; i++)
        draining->drains[i] =
            ks_drain_start(ks_cloud_drains(cloud_of(occurrence)), occurrence->nodes.items[i], &options);
    occurrence->tasks = occurrence->nodes.count;
    return occurrence->nodes.count;
}

static void undo_drain(KsOccurrence *occurrence)
{
    const Draining *draining = occurrence->kept;
    for (size_t i = 0; i < occurrence->nodes.count; i++)
        ks_drain_cancel(draining->drains[i]);
    restore_cordons(occurrence, draining->cordoned_before, true);
}

static KsSym drain_blocker(KsOccurrence *occurrence)
{
    const Draining *draining = occurrence->kept;
    KsSym blocker = NULL;
    for (size_t i = 0; i < occurrence->nodes.count && !blocker; i++)
        blocker = ks_drain_blocker(draining->drains[i]);
    if (!blocker || occurrence->tasks == 1)
        return blocker;
    return ks_intern_printf(occurrence->run->cluster->arena, "%s (%zu nodes are not drained)", blocker,
                            occurrence->tasks);
}

const KsAction ks_action_drain = {.acts_on = KS_ON_NODES, .begin = drain, .undo = undo_drain, .blocker = drain_blocker};

static bool taint(KsOccurrence *occurrence)
{
    KsCluster *cluster = occurrence->run->cluster;
    KsTaints *before = occurrence->kept = KS_NEW_ARRAY(cluster->arena, KsTaints, occurrence->nodes.count);
    KS_EACH (node, occurrence->nodes) {
        *before++ = (*node)->taints;
        KS_EACH (removed, occurrence->spec->remove_taints)
            ks_node_untaint(cluster, *node, removed->key, removed->effect);
        KS_EACH (added, occurrence->spec->add_taints)
            ks_node_taint(cluster, *node, *added);
    }
    return occurrence->nodes.count;
}

/* Only the taints that the event named, since others may have come or gone meanwhile. */
static KsTaints with_taints_restored(KsArena *arena, KsTaints taints, KsTaints named, KsTaints before)
{
    KS_EACH (each, named)
        KS_EACH (old, before)
            if (old->key == each->key && (each->effect == KS_EFFECT_ANY || old->effect == each->effect))
                taints = ks_taints_with(arena, taints, *old);
    return taints;
}

static void undo_taint(KsOccurrence *occurrence)
{
    KsCluster *cluster = occurrence->run->cluster;
    const KsTaints *before = occurrence->kept;
    for (size_t i = 0; i < occurrence->nodes.count; i++) {
        KsNode *node = occurrence->nodes.items[i];
        if (!ks_node_exists(node))
            continue;
        KsTaints taints = node->taints;
        KS_EACH (added, occurrence->spec->add_taints) {
            /* If an overlapping event has already taken it off, what came before was that event's, and is over. */
            if (!ks_taints_find(taints, added->key, added->effect))
                continue;
            taints = ks_taints_without(cluster->arena, taints, added->key, added->effect);
            taints = with_taints_restored(cluster->arena, taints, (KsTaints){added, 1}, before[i]);
        }
        taints = with_taints_restored(cluster->arena, taints, occurrence->spec->remove_taints, before[i]);
        ks_node_set_taints(cluster, node, taints);
    }
}

const KsAction ks_action_taint = {.acts_on = KS_ON_NODES, .begin = taint, .undo = undo_taint};

typedef struct Reversal {
    KsGroupUpdate update;
    KsShape shape;
    struct Reversal *next;
} Reversal;

static Reversal *reversal_of(KsArena *arena, const KsGroupUpdate *update, const KsGroup *group, Reversal *next)
{
    Reversal *reversal = KS_NEW(arena, Reversal);
    reversal->shape = group->spec.shape;
    reversal->next = next;
    reversal->update = (KsGroupUpdate){.name = group->spec.name,
                                       .labels = update->labels ? &reversal->shape.labels : NULL,
                                       .taints = update->taints ? &reversal->shape.taints : NULL,
                                       .size = update->size < 0 ? -1 : group->target,
                                       .min = update->min < 0 && update->size < 0 ? -1 : group->spec.min,
                                       .max = update->max < 0 && update->size < 0 ? -1 : group->spec.max};
    return reversal;
}

static bool update_group(KsOccurrence *occurrence)
{
    const KsCluster *cluster = occurrence->run->cluster;
    const KsGroupUpdate *update = &occurrence->spec->update;
    KS_EACH_PTR (const KsGroup, group, cluster->groups)
        if (ks_group_is(group, update->name))
            occurrence->kept = reversal_of(cluster->arena, update, group, occurrence->kept);
    ks_cloud_update_group(cloud_of(occurrence), update);
    return occurrence->kept;
}

static void undo_group_update(KsOccurrence *occurrence)
{
    for (const Reversal *reversal = occurrence->kept; reversal; reversal = reversal->next)
        ks_cloud_update_group(cloud_of(occurrence), &reversal->update);
}

const KsAction ks_action_update_group = {.begin = update_group, .undo = undo_group_update};

static bool upgrade_group(KsOccurrence *occurrence)
{
    occurrence->tasks = 1;
    occurrence->kept =
        ks_upgrade_start(occurrence->run->nodes->upgrades, &occurrence->spec->upgrade, end_task, occurrence, NULL);
    return true;
}

static KsSym upgrade_blocker(KsOccurrence *occurrence)
{
    return ks_upgrade_blocker(occurrence->kept);
}

const KsAction ks_action_upgrade_group = {.begin = upgrade_group, .blocker = upgrade_blocker};

/* A copy, since its address names it and repeats may overlap. */
static bool begin_stock_out(KsOccurrence *occurrence)
{
    occurrence->kept = ks_arena_copy(occurrence->run->cluster->arena, &occurrence->spec->stock_out, sizeof(KsStockOut));
    ks_cloud_begin_stock_out(cloud_of(occurrence), occurrence->kept);
    return true;
}

static void end_stock_out(KsOccurrence *occurrence)
{
    ks_cloud_end_stock_out(cloud_of(occurrence), occurrence->kept);
}

const KsAction ks_action_stock_out = {.begin = begin_stock_out, .undo = end_stock_out};
