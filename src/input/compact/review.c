/* A look over the whole scenario, once it is lowered: is it within the limits, and what did ksim have to assume? */
#include "base/limits.h"
#include "input/compact/lowering.h"

typedef struct {
    const char *what;
    int limit;
    int64_t total;
} Repeats;

static bool add_repeats(KsLowering *lowering, Repeats *repeats, KsPosition at, KsTime span, const KsDelay *every)
{
    KsTime gap = ks_typical_delay(every);
    repeats->total += MAX(span, 0) / gap;
    return repeats->total <= repeats->limit ||
           ks_fail_at(lowering->reader.error, at,
                      "once every %s for %s takes the %s past the limit of %d; lengthen the gap, or shorten the run",
                      ks_duration_text(gap).text, ks_duration_text(span).text, repeats->what, repeats->limit);
}

static int64_t pods_of(const KsWorkloadSpec *spec, int64_t nodes)
{
    if (spec->kind == KS_DAEMON_SET)
        return nodes;
    if (spec->kind == KS_JOB || spec->kind == KS_CRON_JOB)
        return spec->job.completions < 0 ? spec->job.parallelism : MIN(spec->job.parallelism, spec->job.completions);
    return spec->replicas;
}

bool ks_check_totals(KsLowering *lowering)
{
    const KsScenario *scenario = lowering->scenario;
    Repeats events = {"repeats of events", KS_MAX_REPEATS}, arrivals = {"pods", KS_MAX_PODS};
    KS_EACH (event, scenario->events) {
        KsTime span = MIN(event->until, scenario->duration) - (event->at == KS_NEVER ? 0 : event->at);
        if (event->every && !add_repeats(lowering, &events, event->position, span, event->every))
            return false;
    }
    int64_t nodes = (int64_t)scenario->nodes.count, pods = 0;
    KS_EACH (group, scenario->groups)
        nodes += (int64_t)group->first_nodes.count;
    KS_EACH_PTR (const KsWorkloadSpec, spec, lowering->workloads) {
        bool from_start = ks_directory_find(lowering, (KsObjectName){spec->namespace, spec->name}, 0) == spec;
        /* One that an event brings may replace another, so it is held to the limit alone. */
        Repeats *repeats = from_start ? &arrivals : &(Repeats){arrivals.what, arrivals.limit};
        if (spec->job.every && !add_repeats(lowering, repeats, spec->position, scenario->duration, spec->job.every))
            return false;
        if (from_start)
            pods += pods_of(spec, nodes);
        if (MAX(pods, pods_of(spec, nodes)) > KS_MAX_PODS)
            return ks_fail_at(lowering->reader.error, spec->position, "with %s/%s, the pods are past the limit of %d",
                              spec->namespace, spec->name, KS_MAX_PODS);
    }
    return true;
}

/* Workloads of which one thing is true, for a note that stays one line however many there are. */
typedef struct {
    const KsWorkloadSpec *first;
    size_t count;
} Tally;

static void count_if(Tally *tally, bool holds, const KsWorkloadSpec *spec)
{
    if (holds && !tally->count++)
        tally->first = spec;
}

static void note_tally(KsNotes *notes, KsNoteKind kind, const char *remedy, Tally tally, const char *what)
{
    if (tally.count == 1)
        ks_note(notes, kind, remedy, "%s: %s/%s", what, tally.first->namespace, tally.first->name);
    else if (tally.count)
        ks_note(notes, kind, remedy, "%s: %s/%s and %zu more", what, tally.first->namespace, tally.first->name,
                tally.count - 1);
}

static void note_delay(KsNotes *notes, const KsDelay *delay, const char *remedy, const char *what)
{
    if (delay->assumed)
        ks_note(notes, KS_NOTE_ASSUMED, remedy, "%s %s", what, ks_duration_text(delay->a).text);
}

static bool names_no_class(KsClaimSpecs claims)
{
    KS_EACH (claim, claims)
        if (!claim->class_name && !claim->volume_name)
            return true;
    return false;
}

static void note_storage(const KsLowering *lowering)
{
    const KsScenario *scenario = lowering->scenario;
    KsNotes *notes = lowering->reader.notes;
    bool has_claims = scenario->objects.claims.count, wants_default = names_no_class(scenario->objects.claims);
    KS_EACH (event, scenario->events) {
        has_claims |= event->objects.claims.count > 0;
        wants_default |= names_no_class(event->objects.claims);
    }
    KS_EACH_PTR (const KsWorkloadSpec, spec, lowering->workloads) {
        has_claims |= spec->claim_templates.count || spec->blueprint.ephemeral_claims.count;
        wants_default |= names_no_class(spec->claim_templates) || names_no_class(spec->blueprint.ephemeral_claims);
    }
    if (!has_claims)
        return;
    note_delay(notes, &scenario->timing.volume_provision, "timing.volumeProvision", "a disk is made in");
    note_delay(notes, &scenario->timing.volume_attach, "timing.volumeAttach", "a disk attaches in");
    note_delay(notes, &scenario->timing.volume_detach, "timing.volumeDetach", "a disk detaches in");
    if (wants_default && lowering->storage_class_assumed)
        ks_note(notes, KS_NOTE_ASSUMED, "storageClasses", "the default storage class waits for its first consumer");
    else if (wants_default && !ks_find_storage_class(lowering, NULL))
        ks_note(notes, KS_NOTE_WARNING, "storageClasses",
                "some claims name no storage class and none is the default, so no disk is made for them");
}

static bool lacks_run_time(const KsWorkloadSpec *spec)
{
    const KsJobSpec *job = &spec->job;
    if ((spec->kind != KS_JOB && spec->kind != KS_CRON_JOB) || job->finished || job->run_time.a < KS_NEVER)
        return false;
    KS_EACH (arrival, job->trace)
        if (arrival->run_time < 0)
            return true;
    return !job->traced;
}

static void note_workloads(const KsLowering *lowering)
{
    KsNotes *notes = lowering->reader.notes;
    Tally starting = {0}, endless = {0}, brief = {0}, idle = {0}, unscaled = {0}, cut_short = {0};
    KS_EACH_PTR (const KsWorkloadSpec, spec, lowering->workloads) {
        if (ks_directory_find(lowering, (KsObjectName){spec->namespace, spec->name}, 0) != spec)
            continue;
        KsArrivals trace = spec->job.trace;
        const KsArrival *last = trace.count ? &trace.items[trace.count - 1] : NULL;
        count_if(&starting, spec->timing.startup.assumed, spec);
        count_if(&endless, lacks_run_time(spec), spec);
        count_if(&brief, spec->job.run_time.assumed, spec);
        count_if(&idle, spec->hpa && !spec->load.steps.count, spec);
        count_if(&unscaled, !spec->hpa && spec->load.steps.count, spec);
        count_if(&cut_short, last && last->at > lowering->scenario->duration, spec);
    }
    if (starting.count)
        note_delay(notes, &lowering->scenario->timing.startup, "startupTime or timing.startupTime", "a pod starts in");
    note_tally(notes, KS_NOTE_ASSUMED, "runTime", endless, "a Job with no run time never ends");
    note_tally(notes, KS_NOTE_ASSUMED, "runTime", brief, "a CronJob with no run time runs for 30s");
    note_tally(notes, KS_NOTE_ASSUMED, "load", idle, "an HPA with no load holds still");
    note_tally(notes, KS_NOTE_WARNING, "hpa", unscaled, "a load with no HPA changes nothing");
    note_tally(notes, KS_NOTE_WARNING, "duration", cut_short, "the run ends before the trace does");
}

static void note_nodes(const KsLowering *lowering)
{
    const KsScenario *scenario = lowering->scenario;
    KsNotes *notes = lowering->reader.notes;
    bool launches = scenario->autoscaler.kind;
    KS_EACH (event, scenario->events)
        launches |= event->kind == KS_EVENT_TERMINATE_INSTANCES || event->kind == KS_EVENT_INTERRUPT_SPOT ||
                    event->kind == KS_EVENT_UPDATE_GROUP || event->kind == KS_EVENT_UPGRADE_GROUP;
    KS_EACH (group, scenario->groups)
        if (launches || group->shape.repair_after < KS_NEVER)
            note_delay(notes, &group->shape.boot_time, "bootTime or timing.bootTime", "a node boots in");
    if (!scenario->groups.count && lowering->workloads->len)
        ks_note(notes, KS_NOTE_WARNING, "nodeGroups", "the input has no nodes, so no pod can run");
}

void ks_note_assumptions(KsLowering *lowering)
{
    note_nodes(lowering);
    note_workloads(lowering);
    note_storage(lowering);
}
