#include "model/journal.h"

#include "model/cluster.h"

#include <string.h>

enum { SHORT_LIST = 8 };

static void free_index(void *index)
{
    g_hash_table_unref(index);
}

void ks_journal_init(KsJournal *journal)
{
    *journal = (KsJournal){g_ptr_array_new(), g_hash_table_new(NULL, NULL), g_ptr_array_new_with_free_func(free_index)};
}

void ks_journal_clear(KsJournal *journal)
{
    g_ptr_array_unref(journal->reports);
    g_hash_table_unref(journal->others);
    g_ptr_array_unref(journal->indexes);
}

static guint hash_report(const void *report)
{
    return g_direct_hash(((const KsReport *)report)->message);
}

static gboolean same_report(const void *a, const void *b)
{
    const KsReport *one = a, *other = b;
    return one->message == other->message && strcmp(one->reason, other->reason) == 0;
}

static KsReport *find(KsJournal *journal, KsReports *reports, const KsReport *wanted)
{
    if (reports->index)
        return g_hash_table_lookup(reports->index, wanted);
    size_t length = 0;
    for (KsReport *report = reports->newest; report; report = report->older, length++)
        if (same_report(report, wanted))
            return report;
    if (length >= SHORT_LIST) {
        reports->index = g_hash_table_new(hash_report, same_report);
        g_ptr_array_add(journal->indexes, reports->index);
        for (KsReport *report = reports->newest; report; report = report->older)
            g_hash_table_add(reports->index, report);
    }
    return NULL;
}

static KsReport *add(KsCluster *cluster, KsReports *reports, const KsReport *wanted)
{
    if (ks_warming(cluster))
        return NULL;
    KsReport *report = find(&cluster->journal, reports, wanted);
    if (!report) {
        report = ks_arena_copy(cluster->arena, wanted, sizeof *wanted);
        report->first = ks_now(cluster);
        report->older = reports->newest;
        reports->newest = report;
        g_ptr_array_add(cluster->journal.reports, report);
        if (reports->index)
            g_hash_table_add(reports->index, report);
    }
    ks_report_stop(cluster, report);
    ks_report_add(report, 1, ks_now(cluster));
    return report;
}

KsReport *ks_report_pod(KsCluster *cluster, KsPod *pod, KsSeverity severity, const char *reason, KsSym message)
{
    KsReport wanted = {"pod",   pod->template->spec->namespace,   pod->name, reason,
                       message, .warning = severity == KS_WARNING};
    return add(cluster, &pod->reports, &wanted);
}

KsReport *ks_report(KsCluster *cluster, const char *kind, KsSym namespace, KsSym name, KsSeverity severity,
                    const char *reason, KsSym message)
{
    KsSym object[] = {ks_intern(cluster->arena, kind), namespace, name};
    const void *key = KS_INTERN(cluster->arena, &object);
    KsReports *reports = g_hash_table_lookup(cluster->journal.others, key);
    if (!reports) {
        reports = KS_NEW(cluster->arena, KsReports);
        g_hash_table_insert(cluster->journal.others, (void *)key, reports);
    }
    return add(cluster, reports,
               &(KsReport){kind, namespace, name, reason, message, .warning = severity == KS_WARNING});
}

void ks_report_add(KsReport *report, uint64_t count, KsTime last)
{
    if (!report || !count)
        return;
    report->count += count;
    report->last = MAX(report->last, last);
}

void ks_report_repeat(KsCluster *cluster, KsReport *report, KsTime period)
{
    if (!report)
        return;
    ks_report_stop(cluster, report);
    report->repeats_from = ks_now(cluster);
    report->period = period;
}

void ks_report_stop(KsCluster *cluster, KsReport *report)
{
    if (report && report->period)
        *report = ks_report_settled(report, ks_now(cluster) - KS_MILLISECOND);
}

KsReport ks_report_settled(const KsReport *report, KsTime now)
{
    KsReport settled = *report;
    if (report->period && now > report->repeats_from) {
        KsTime repeats = (now - report->repeats_from) / report->period;
        ks_report_add(&settled, (uint64_t)repeats, report->repeats_from + repeats * report->period);
    }
    settled.period = 0;
    return settled;
}
