/* The events that act on workloads, pods and claims. */
#include "run/actions.h"

static KsWorkload *if_live(KsWorkload *workload)
{
    return workload && workload->deleted == KS_NEVER ? workload : NULL;
}

static KsWorkload *target_of(const KsOccurrence *occurrence)
{
    KsObjectName target = occurrence->spec->target;
    return if_live(ks_workload_find(occurrence->run->cluster, target.namespace, target.name));
}

static bool scale(KsOccurrence *occurrence)
{
    KsCluster *cluster = occurrence->run->cluster;
    KsWorkload *workload = target_of(occurrence);
    if (!workload)
        return false;
    occurrence->kept = GINT_TO_POINTER(workload->replicas);
    ks_workload_scale(cluster, workload, occurrence->spec->replicas);
    return true;
}

static void undo_scale(KsOccurrence *occurrence)
{
    KsWorkload *workload = target_of(occurrence);
    if (workload)
        ks_workload_scale(occurrence->run->cluster, workload, GPOINTER_TO_INT(occurrence->kept));
}

const KsAction ks_action_scale = {.begin = scale, .undo = undo_scale};

typedef struct {
    KsWorkload *workload;
    const KsWorkloadSpec *before; /* NULL if the event created it. */
} Applied;

/* The live spec, to be applied again. It resets the count only if `next` sets it. */
static const KsWorkloadSpec *spec_to_restore(KsArena *arena, const KsWorkload *live, const KsWorkloadSpec *next)
{
    KsWorkloadSpec *before = ks_arena_copy(arena, live->spec, sizeof *before);
    before->replicas = live->replicas;
    before->replicas_unsaid = next->replicas_unsaid;
    return before;
}

/* Each time that a rollout repeats, it is a revision of its own. */
static const KsWorkloadSpec *restarted(KsCluster *cluster, const KsWorkloadSpec *spec)
{
    KsWorkloadSpec *next = ks_arena_copy(cluster->arena, spec, sizeof *next);
    next->blueprint.fingerprint = ks_intern_printf(cluster->arena, "%s at %s", spec->blueprint.fingerprint,
                                                   ks_duration_text(ks_now(cluster)).text);
    return next;
}

static bool apply(KsOccurrence *occurrence)
{
    KsCluster *cluster = occurrence->run->cluster;
    KsWorkloadSpecs specs = occurrence->spec->objects.workloads;
    if (occurrence->spec->kind == KS_EVENT_ROLLOUT && !target_of(occurrence))
        return false;
    ks_cluster_apply(cluster, &occurrence->spec->objects);
    Applied *applied = occurrence->kept = KS_NEW_ARRAY(cluster->arena, Applied, specs.count);
    KsWorkload **rollouts = KS_NEW_ARRAY(cluster->arena, KsWorkload *, specs.count);
    for (size_t i = 0; i < specs.count; i++) {
        bool repeats = occurrence->spec->kind == KS_EVENT_ROLLOUT && occurrence->spec->every;
        const KsWorkloadSpec *spec = repeats ? restarted(cluster, specs.items[i]) : specs.items[i];
        const KsWorkload *live = if_live(ks_workload_find_kind(cluster, spec->namespace, spec->name, spec->kind));
        if (live && occurrence->spec->undo_after)
            applied[i].before = spec_to_restore(cluster->arena, live, spec);
        rollouts[i] = applied[i].workload = ks_workloads_apply(occurrence->run->workloads, spec);
    }
    occurrence->rollouts = (KsRollouts){rollouts, specs.count};
    return true;
}

static void undo_apply(KsOccurrence *occurrence)
{
    const KsObjects *objects = &occurrence->spec->objects;
    const Applied *applied = occurrence->kept;
    for (size_t i = 0; i < objects->workloads.count; i++) {
        if (!if_live(applied[i].workload))
            continue;
        if (applied[i].before)
            ks_workloads_apply(occurrence->run->workloads, applied[i].before);
        else
            ks_workloads_delete(occurrence->run->workloads, applied[i].workload, false);
    }
    if (objects->priority_classes.count || objects->storage_classes.count)
        ks_note(occurrence->run->cluster->notes, KS_NOTE_WARNING, NULL,
                "`for` undoes the workloads of the event %s, but its classes stay", occurrence->spec->name);
}

const KsAction ks_action_apply = {.begin = apply, .undo = undo_apply};

static bool delete_pod(KsCluster *cluster, const KsEventSpec *spec)
{
    KsPod *pod = ks_pod_find(cluster, spec->target.namespace, spec->target.name);
    if (!pod || pod->removed != KS_NEVER)
        return false;
    ks_pod_delete(cluster, pod, KS_DELETED_BY_USER, spec->force ? 0 : KS_NEVER);
    return true;
}

static bool delete_claim(KsCluster *cluster, const KsEventSpec *spec)
{
    KsClaim *claim = ks_claim_named(cluster, spec->target.namespace, spec->target.name);
    if (!claim->exists)
        return false;
    ks_claim_delete(cluster, claim);
    return true;
}

static bool delete_target(KsOccurrence *occurrence)
{
    const KsEventSpec *spec = occurrence->spec;
    if (spec->delete_kind == KS_DELETE_POD)
        return delete_pod(occurrence->run->cluster, spec);
    if (spec->delete_kind == KS_DELETE_CLAIM)
        return delete_claim(occurrence->run->cluster, spec);
    KsWorkload *workload = target_of(occurrence);
    if (workload)
        ks_workloads_delete(occurrence->run->workloads, workload, spec->force);
    return workload;
}

const KsAction ks_action_delete = {.begin = delete_target};
