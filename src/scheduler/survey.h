/* What all the filters together make of a template's pods, kept block by block.
 *
 * A pod that fits nowhere is tried again on every node each time that anything happens, by the scheduler and by the
 * autoscaler, though only a few blocks have changed. What a filter needs to know of other nodes is its outlook, and a
 * survey is kept for each. Nominated pods are not in it. */
#pragma once

#include "scheduler/histogram.h"

typedef struct KsSurvey KsSurvey;

typedef struct {
    uint64_t passing, resolvable;
} KsSurveyed;

void ks_surveys_init(KsShelf *shelf);
/* For the cycle's pod, which must have nothing of its own, such as a claim. NULL if some filter has no outlook. */
KsSurvey *ks_survey(KsShelf *shelf, KsCycle *cycle);
KsSurveyed ks_survey_block(KsSurvey *survey, KsCycle *cycle, size_t block);
/* Adds the reasons of every block, each of which must have been read. False if there were too many to keep. */
bool ks_survey_count(const KsSurvey *survey, KsHistogram *histogram);
