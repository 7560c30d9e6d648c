#include "scheduler/decision.h"

#include "scheduler/preemption.h"

/* Until the cluster changes, a template's next pod fails as its last one did. */
typedef struct KsKnownFailure {
    uint64_t version;
    bool warming;
    const KsOwner *owner;
    KsDecision decision;
} KsKnownFailure;

void ks_decider_init(KsDecider *decider, KsCycle *cycle)
{
    *decider = (KsDecider){.cycle = cycle, .victims = g_ptr_array_new()};
}

void ks_decider_clear(KsDecider *decider)
{
    ks_search_clear(&decider->search);
    ks_scoring_clear(&decider->scoring);
    g_ptr_array_unref(decider->victims);
}

/* Says why each node was refused, and leaves in `nodes` those where evictions might help. */
static uint32_t diagnose(KsCycle *cycle, uint64_t *nodes, GString *message)
{
    const KsNodeTable *table = cycle->table;
    g_auto(KsHistogram) reasons;
    ks_histogram_init(&reasons);
    for (size_t i = 0; cycle->narrowed && i < cycle->names.count; i++) {
        const KsNode *node = ks_node_find(cycle->cluster, cycle->names.items[i]);
        if (node && ks_node_exists(node))
            nodes[node->slot / KS_BLOCK] |= ks_slot_bit(node->slot);
    }
    size_t left_out = table->count;
    for (size_t block = 0; block < table->block_count; block++) {
        if (!cycle->narrowed || cycle->rejected)
            nodes[block] = table->blocks[block].present;
        left_out -= ks_count_bits(nodes[block]);
        reasons.refusals.unresolvable = 0;
        ks_cycle_filter_with_nominees(cycle, block, nodes[block], &reasons.refusals);
        nodes[block] &= ~reasons.refusals.unresolvable;
    }
    if (ks_version_has(cycle->version, KS_SAYS_NARROWED_OUT))
        ks_histogram_add(&reasons, (KsReason){.kind = KS_REASON_NARROWED_OUT}, left_out);
    if (cycle->rejected && !ks_version_has(cycle->version, KS_SAYS_PREFILTER_WITH_COUNT))
        g_string_printf(message, "0/%zu nodes are available: %s.", table->count,
                        ks_reason_text(cycle->cluster, cycle->rejection.reasons[0]));
    else
        ks_histogram_write(&reasons, cycle->cluster, message);
    return reasons.plugins | (cycle->narrowed ? KS_BIT(KS_PLUGIN_NODE_AFFINITY) : 0);
}

/* Runs preemption, and returns what it has to say. */
static GString *preempt(KsDecider *decider, const uint64_t *resolvable, KsNodeVerdict *verdicts, KsDecision *decision)
{
    KsCycle *cycle = decider->cycle;
    GString *text = g_string_new("preemption: ");
    const char *ineligible = ks_preemption_ineligible(cycle, resolvable);
    if (ineligible) {
        for (size_t slot = 0; verdicts && slot < cycle->table->block_count * KS_BLOCK; slot++)
            verdicts[slot].preemption = ks_intern(cycle->cluster->arena, ineligible);
        return g_string_append(text, ineligible);
    }
    g_auto(KsHistogram) reasons;
    ks_histogram_init(&reasons);
    decision->node = ks_preemption_choose(cycle, resolvable, decider->victims, &reasons, verdicts);
    if (decision->node)
        decision->outcome = KS_OUTCOME_PREEMPTING;
    else
        ks_histogram_write(&reasons, cycle->cluster, text);
    return text;
}

static void post_filter(KsDecider *decider, const uint64_t *resolvable, KsNodeVerdict *verdicts, KsDecision *decision,
                        GString *message)
{
    const KsCycle *cycle = decider->cycle;
    bool deallocates = ks_version_has(cycle->version, KS_SAYS_NO_CLAIMS_TO_DEALLOCATE) &&
                       !cycle->profile->disabled[KS_PLUGIN_DYNAMIC_RESOURCES];
    /* DynamicResources looks for state that its pre-filter never got to write, and its error ends the attempt. */
    if (deallocates && cycle->rejected) {
        g_string_append(message, " not found");
        return;
    }
    if (cycle->profile->disabled[KS_PLUGIN_DEFAULT_PREEMPTION]) {
        g_string_append(message, deallocates ? " no new claims to deallocate" : "");
        return;
    }
    g_autoptr(GString) text = preempt(decider, resolvable, verdicts, decision);
    if (decision->outcome != KS_OUTCOME_PREEMPTING && ks_version_has(cycle->version, KS_SAYS_PREEMPTION))
        g_string_append_printf(message, " %s%s%s", deallocates ? "no new claims to deallocate, " : "", text->str,
                               ks_version_has(cycle->version, KS_SAYS_DOUBLE_PERIOD) ? "." : "");
}

static KsDecision fail(KsDecider *decider, KsNodeVerdict *verdicts)
{
    KsCycle *cycle = decider->cycle;
    KsDecision decision = {.outcome = KS_OUTCOME_UNSCHEDULABLE, .node = cycle->pod->nominated};
    g_autoptr(GString) message = g_string_sized_new(256);
    if (cycle->table->count) {
        g_autofree uint64_t *resolvable = g_new0(uint64_t, cycle->table->block_count);
        decision.rejectors = diagnose(cycle, resolvable, message);
        post_filter(decider, resolvable, verdicts, &decision, message);
    } else {
        g_string_assign(message, "no nodes available to schedule pods");
    }
    decision.message = ks_intern(cycle->cluster->arena, message->str);
    return decision;
}

static bool stands_for_template(const KsCycle *cycle, const KsPod *pod, KsDecideOptions options)
{
    return !pod->claims.count && !pod->pinned && !pod->nominated && !options.verdicts && !cycle->cache->disabled;
}

static void remember(KsCycle *cycle, KsDecision decision)
{
    KsCluster *cluster = cycle->cluster;
    if (!cycle->plan->failure)
        cycle->plan->failure = KS_NEW(cluster->arena, KsKnownFailure);
    *cycle->plan->failure = (KsKnownFailure){cluster->version, ks_warming(cluster), cycle->pod->owner, decision};
}

KsDecision ks_decide(KsDecider *decider, const KsPod *pod, KsDecideOptions options)
{
    KsCycle *cycle = decider->cycle;
    const KsCluster *cluster = cycle->cluster;
    if (decider->victims->len)
        g_ptr_array_set_size(decider->victims, 0);
    KsKnownFailure *known = ks_cycle_plan(cycle, pod->template)->failure;
    if (known && known->version == cluster->version && known->warming == ks_warming(cluster) &&
        known->owner == pod->owner && stands_for_template(cycle, pod, options))
        return known->decision;

    ks_cycle_begin(cycle, pod);
    ks_search(&decider->search, cycle, options.start, options.everywhere);
    if (decider->search.found_count)
        return (KsDecision){
            KS_OUTCOME_SCHEDULED,
            ks_scoring_choose(&decider->scoring, cycle, decider->search.found, options.ties, options.verdicts),
            .next_start = decider->search.next_start};
    KsDecision decision = fail(decider, options.verdicts);
    if (!decision.node && stands_for_template(cycle, pod, options))
        remember(cycle, decision);
    return decision;
}
