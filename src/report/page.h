/* A report as one HTML file, which needs no other and no network. Its words are the terminal's, set as HTML. */
#pragma once

#include "report/replay.h"
#include "run/result.h"
#include "study/findings.h"

/* Fails now for what would make the report fail after the runs. */
bool ks_page_check(const char *path, GError **error);

/* Needs KS_GATHER_REASONS, KS_GATHER_RECORDS and KS_GATHER_TIMELINE. */
bool ks_write_run_page(const char *path, const KsResult *result, const KsReplay *replay, GError **error);
/* `replay` is NULL if the input is not at hand. */
bool ks_write_study_page(const char *path, const KsFindings *findings, const KsReplay *replay, GError **error);
