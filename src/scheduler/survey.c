#include "scheduler/survey.h"

enum { MOST_REASONS = 8, SHELF_BLOCKS = 1 << 18 };

typedef struct {
    uint64_t seen;
    KsSurveyed nodes;
    uint8_t counts[MOST_REASONS];
} Block;

struct KsSurvey {
    KsShelved shelved;
    size_t block_count, reason_count;
    bool overflowed;
    Block *blocks;
    int64_t totals[MOST_REASONS];
    KsReason reasons[MOST_REASONS];
    KsPluginId plugins[MOST_REASONS];
};

typedef struct {
    KsRefusals refusals;
    KsSurvey *survey;
    Block *block;
} Taker;

static void free_survey(void *survey)
{
    g_free(((KsSurvey *)survey)->blocks);
    g_free(survey);
}

void ks_surveys_init(KsShelf *shelf)
{
    ks_shelf_init(shelf, sizeof(KsSurvey), free_survey);
}

KsSurvey *ks_survey(KsShelf *shelf, KsCycle *cycle)
{
    uint64_t outlook = ks_cycle_outlook(cycle);
    if (outlook == KS_NO_OUTLOOK)
        return NULL;
    bool fresh;
    KsShelfKey key = {.key = {cycle->pod->template, outlook, cycle->pod->owner}};
    KsSurvey *survey = ks_shelf_get(cycle->cache, shelf, &key, ks_shelf_limit(cycle->cache, SHELF_BLOCKS), &fresh);
    if (fresh)
        *survey = (KsSurvey){.shelved = survey->shelved, .blocks = survey->blocks};
    if (survey->block_count < cycle->table->block_count)
        survey->blocks = g_renew(Block, survey->blocks, cycle->table->block_count);
    while (survey->block_count < cycle->table->block_count)
        survey->blocks[survey->block_count++] = (Block){0};
    return survey;
}

static void take(KsRefusals *refusals, const KsReason *reason, uint64_t nodes)
{
    const Taker *taker = (Taker *)refusals;
    KsSurvey *survey = taker->survey;
    size_t row = 0;
    while (row < survey->reason_count && !ks_reasons_equal(&survey->reasons[row], reason))
        row++;
    if (row == MOST_REASONS) {
        survey->overflowed = true;
        return;
    }
    if (row == survey->reason_count) {
        survey->reasons[survey->reason_count++] = *reason;
        survey->plugins[row] = refusals->plugin;
    }
    uint32_t count = ks_count_bits(nodes);
    taker->block->counts[row] += count;
    survey->totals[row] += count;
}

KsSurveyed ks_survey_block(KsSurvey *survey, KsCycle *cycle, size_t block)
{
    const KsBlock *nodes = &cycle->table->blocks[block];
    Block *kept = &survey->blocks[block];
    if (kept->seen == nodes->full_log.changes)
        return kept->nodes;
    for (size_t row = 0; row < MOST_REASONS; row++)
        survey->totals[row] -= kept->counts[row];
    *kept = (Block){.seen = nodes->full_log.changes};
    Taker taker = {{.take = take, .counts_only = true}, survey, kept};
    kept->nodes.passing = ks_cycle_filter(cycle, block, nodes->present, &taker.refusals);
    kept->nodes.resolvable = nodes->present & ~taker.refusals.unresolvable;
    return kept->nodes;
}

bool ks_survey_count(const KsSurvey *survey, KsHistogram *histogram)
{
    for (size_t row = 0; row < survey->reason_count && !survey->overflowed; row++)
        if (survey->totals[row]) {
            ks_histogram_add(histogram, survey->reasons[row], (size_t)survey->totals[row]);
            histogram->plugins |= KS_BIT(survey->plugins[row]);
        }
    return !survey->overflowed;
}
