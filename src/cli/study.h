/* What the commands that make many runs share. */
#pragma once

#include "cli/simulation.h"
#include "study/plan.h"

/* -j */
extern const KsFlag ks_thread_flags[];
/* Reads -j. The workers show no progress until the caller gives them a bar. */
bool ks_call_workers(const KsCall *call, KsWorkers *workers, GError **error);

/* Makes a comparison or a sweep from a plan. */
typedef KsStudy *KsDesignFn(const KsCall *call, const KsPlan *plan, GError **error);
/* All of compare and sweep but the design. `runs` is the default of --runs. */
bool ks_call_study(KsCall *call, size_t runs, KsDesignFn *design, GError **error);

/* Fails, before any run, if --report was given and could not be written. */
bool ks_call_check_report(const KsCall *call, const KsStudy *study, GError **error);
/* Writes a finished study or shard into the --out folder and the --report, if there are any, and prints it in the
 * call's format. `plan` and `replay` are NULL if its input is not at hand. */
bool ks_call_conclude(KsCall *call, const KsStudy *study, const KsPlan *plan, const KsReplay *replay, GError **error);
