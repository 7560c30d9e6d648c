/* Kubernetes events, as `kubectl get events` shows them: one for each object, reason and message, with a count. */
#pragma once

#include "base/arena.h"
#include "base/time.h"
#include "model/types.h"

typedef struct KsReport KsReport;

/* Where an object keeps its events. */
typedef struct {
    KsReport *newest;
    GHashTable *index; /* Once there are too many to search. */
} KsReports;

struct KsReport {
    const char *kind; /* Of the object: "pod", "node", "deployment". */
    KsSym namespace, name;
    const char *reason;
    KsSym message;
    bool warning;
    uint64_t count;
    KsTime first, last;
    KsTime repeats_from, period; /* While it repeats by itself, `period` is above 0. */
    KsReport *older;             /* Of the same object. */
};

/* Scheduled, Started and Killing are not kept here: a pod's own times give them. Nor is anything in the warm start. */
typedef struct {
    GPtrArray *reports; /* In order of their first time. */
    GHashTable *others; /* The KsReports of objects other than pods. */
    GPtrArray *indexes;
} KsJournal;

typedef enum { KS_NORMAL, KS_WARNING } KsSeverity;

/* `kind` and `reason` are string constants. Each returns the event, or NULL in the warm start. */
KsReport *ks_report_pod(KsCluster *cluster, KsPod *pod, KsSeverity severity, const char *reason, KsSym message);
KsReport *ks_report(KsCluster *cluster, const char *kind, KsSym namespace, KsSym name, KsSeverity severity,
                    const char *reason, KsSym message);

/* These three accept NULL. */
/* Counts repeats that a sleeping loop skipped. */
void ks_report_add(KsReport *report, uint64_t count, KsTime last);
/* From now on it repeats every `period`, until it is stopped or reported again, with nothing due on the clock. */
void ks_report_repeat(KsCluster *cluster, KsReport *report, KsTime period);
/* Counts the repeats before the present instant, and ends them. */
void ks_report_stop(KsCluster *cluster, KsReport *report);
/* As it stands at the end of the instant `now`, with its repeats counted. */
KsReport ks_report_settled(const KsReport *report, KsTime now);

void ks_journal_init(KsJournal *journal);
void ks_journal_clear(KsJournal *journal);
