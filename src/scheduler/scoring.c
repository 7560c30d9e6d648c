#include "scheduler/scoring.h"

#include "scheduler/plugin.h"

#include <string.h>

void ks_scoring_clear(KsScoring *scoring)
{
    g_free(scoring->raw);
    g_free(scoring->peers);
    g_free(scoring->totals);
}

static void record(const KsScoring *scoring, size_t set, size_t lane, int16_t score)
{
    KsNodeVerdict *verdict = &scoring->verdicts[scoring->sets.items[set].block * KS_BLOCK + lane];
    verdict->scored = true;
    verdict->scores[scoring->plugin] = scoring->weight * score;
    verdict->score += verdict->scores[scoring->plugin];
}

void ks_scoring_give(KsScoring *scoring, size_t set, const int16_t scores[KS_BLOCK])
{
    scoring->kernels->add_weighted(scores, scoring->weight, scoring->totals[set]);
    if (scoring->verdicts)
        KS_EACH_BIT (lane, scoring->sets.items[set].nodes)
            record(scoring, set, lane, scores[lane]);
}

void ks_scoring_give_peers(KsScoring *scoring, KsPeers peers, int16_t score)
{
    scoring->kernels->add_on(peers.nodes, scoring->weight * score, scoring->totals[peers.set]);
    if (scoring->verdicts)
        KS_EACH_BIT (lane, peers.nodes)
            record(scoring, peers.set, lane, score);
}

/* The same score for all changes no choice, so it is only recorded. */
void ks_scoring_give_all(KsScoring *scoring, int16_t score)
{
    for (size_t set = 0; scoring->verdicts && set < scoring->sets.count; set++)
        KS_EACH_BIT (lane, scoring->sets.items[set].nodes)
            record(scoring, set, lane, score);
}

void ks_scoring_give_cached(KsScoring *scoring, KsScores *scores)
{
    for (size_t set = 0; set < scoring->sets.count; set++)
        ks_scoring_give(scoring, set, ks_scores_of(scores, scoring->sets.items[set].block));
}

void ks_scoring_zero_raw(KsScoring *scoring)
{
    memset(scoring->raw, 0, scoring->sets.count * sizeof *scoring->raw);
}

KsRange ks_scoring_raw_range(const KsScoring *scoring)
{
    KsRange range = {INT32_MAX, INT32_MIN};
    for (size_t set = 0; set < scoring->sets.count; set++)
        scoring->kernels->widen(scoring->raw[set], scoring->sets.items[set].nodes, &range);
    return range;
}

void ks_scoring_give_normalised(KsScoring *scoring, bool reversed)
{
    int32_t highest = MAX(ks_scoring_raw_range(scoring).high, 1);
    for (size_t set = 0; set < scoring->sets.count; set++) {
        int16_t scores[KS_BLOCK];
        scoring->kernels->percent(scoring->raw[set], scoring->sets.items[set].nodes, highest, scores);
        for (size_t lane = 0; reversed && lane < KS_BLOCK; lane++)
            scores[lane] = (int16_t)(100 - scores[lane]);
        ks_scoring_give(scoring, set, scores);
    }
}

static KsNode *pick_best(const KsScoring *scoring, KsCycle *cycle, KsStream *ties)
{
    KsPeers *tied = scoring->peers, *end = tied;
    int32_t best = 0;
    for (uint32_t set = 0; set < scoring->sets.count; set++) {
        uint64_t nodes = scoring->sets.items[set].nodes;
        int32_t highest = scoring->kernels->highest(scoring->totals[set], nodes);
        if (highest > best)
            end = tied;
        if (highest >= best)
            *end++ = (KsPeers){nodes, set, best = highest};
    }
    uint32_t count = 0;
    for (KsPeers *peers = tied; peers < end; peers++) {
        peers->nodes &= ~scoring->kernels->at_most(scoring->totals[peers->set], best - 1);
        count += ks_count_bits(peers->nodes);
    }
    uint32_t chosen = ties ? ks_stream_below(ties, count) : 0;
    for (; chosen >= ks_count_bits(tied->nodes); tied++)
        chosen -= ks_count_bits(tied->nodes);
    for (; chosen; chosen--)
        tied->nodes &= tied->nodes - 1;
    return ks_cycle_node(cycle, scoring->sets.items[tied->set].block, (size_t)__builtin_ctzll(tied->nodes));
}

KsNode *ks_scoring_choose(KsScoring *scoring, KsCycle *cycle, KsNodeSets sets, KsStream *ties, KsNodeVerdict *verdicts)
{
    if (sets.count == 1 && ks_count_bits(sets.items[0].nodes) == 1)
        return ks_cycle_node(cycle, sets.items[0].block, (size_t)__builtin_ctzll(sets.items[0].nodes));
    if (scoring->capacity < sets.count) {
        scoring->capacity = sets.count * 2;
        scoring->raw = g_renew(KsBlockValues, scoring->raw, scoring->capacity);
        scoring->peers = g_renew(KsPeers, scoring->peers, scoring->capacity * KS_BLOCK);
        scoring->totals = g_renew(KsBlockValues, scoring->totals, scoring->capacity);
    }
    scoring->sets = sets;
    scoring->kernels = cycle->cache->kernels;
    scoring->verdicts = verdicts;
    memset(scoring->totals, 0, sets.count * sizeof *scoring->totals);
    for (KsPluginId id = 0; id < KS_PLUGIN_COUNT; id++) {
        scoring->plugin = id;
        scoring->weight = cycle->profile->weights[id];
        if (scoring->weight > 0 && ks_plugins[id] && ks_plugins[id]->score)
            ks_plugins[id]->score(cycle, scoring);
    }
    return pick_best(scoring, cycle, ties);
}
