/* Scoring the feasible nodes, and choosing among the best. */
#pragma once

#include "scheduler/scheduler.h"
#include "scheduler/search.h"

typedef int32_t KsBlockValues[KS_BLOCK];

/* Nodes of one set that have the same raw score. */
typedef struct {
    uint64_t nodes;
    uint32_t set;
    int32_t raw;
} KsPeers;

typedef struct {
    KsNodeSets sets; /* The nodes to score. Rows below go with these. */
    const KsKernels *kernels;
    /* For a plugin's own use. Each has room for every node. */
    KsBlockValues *raw;
    KsPeers *peers;

    /* The rest is for scoring.c alone. */
    KsBlockValues *totals;
    size_t capacity;
    KsPluginId plugin;
    int32_t weight;
    KsNodeVerdict *verdicts;
} KsScoring;

void ks_scoring_clear(KsScoring *scoring);
/* Ties are drawn from the stream; with none, the first wins. `verdicts`, by slot, may be NULL. */
KsNode *ks_scoring_choose(KsScoring *scoring, KsCycle *cycle, KsNodeSets sets, KsStream *ties, KsNodeVerdict *verdicts);

/* For plugins. Scores run from 0 to 100. */
void ks_scoring_give(KsScoring *scoring, size_t set, const int16_t scores[KS_BLOCK]);
void ks_scoring_give_peers(KsScoring *scoring, KsPeers peers, int16_t score);
void ks_scoring_give_all(KsScoring *scoring, int16_t score);
void ks_scoring_give_cached(KsScoring *scoring, KsScores *scores);
void ks_scoring_zero_raw(KsScoring *scoring);
KsRange ks_scoring_raw_range(const KsScoring *scoring);
/* Each raw value as a percentage of the highest, or 100 less that. */
void ks_scoring_give_normalised(KsScoring *scoring, bool reversed);
