#include "run/caveats.h"

bool ks_has_scheduler(const KsCluster *cluster, const KsTemplate *template)
{
    KS_EACH (profile, cluster->scenario->scheduler.profiles)
        if (profile->name == template->spec->scheduler_name)
            return true;
    return false;
}

static void warn_of_waiting_pods(const KsCluster *cluster, const KsWorkload *workload, const char *name)
{
    const KsPod *unclaimed = NULL, *gated = NULL;
    KS_EACH_PTR (const KsPod, pod, workload->pods) {
        if (ks_pod_cause(pod) == KS_CAUSE_GATED)
            gated = pod;
        else if (!pod->node && !ks_has_scheduler(cluster, pod->template))
            unclaimed = pod;
    }
    if (unclaimed)
        ks_note(cluster->notes, KS_NOTE_WARNING, NULL,
                "pods of %s stay Pending only because ksim has no profile for their scheduler, %s", name,
                unclaimed->template->spec->scheduler_name);
    if (gated)
        ks_note(cluster->notes, KS_NOTE_WARNING, NULL,
                "pods of %s stay Pending because nothing in ksim lifts their scheduling gate, %s", name,
                gated->template->spec->gates.items[0]);
}

void ks_note_caveats(const KsGathering *gathering)
{
    const KsCluster *cluster = gathering->cluster;
    KS_EACH (result, gathering->result->workloads) {
        const KsWorkload *workload = cluster->workloads->pdata[result->serial];
        if (result->pending_at_end)
            warn_of_waiting_pods(cluster, workload, result->name);
        if (workload->spec->custom_kind && result->verdict != KS_VERDICT_UNAFFECTED)
            ks_note(cluster->notes, KS_NOTE_WARNING, NULL,
                    "the verdict on %s assumes that its operator replaces pods as a %s does", result->name,
                    ks_workload_kind_name(workload->spec->kind));
    }
}
