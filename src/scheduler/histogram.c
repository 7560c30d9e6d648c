#include "scheduler/histogram.h"

#include <string.h>

typedef struct {
    KsReason reason;
    size_t count;
} Row;

void ks_histogram_add(KsHistogram *histogram, KsReason reason, size_t count)
{
    for (size_t i = 0; i < histogram->rows->len; i++) {
        Row *row = &g_array_index(histogram->rows, Row, i);
        if (row->reason.kind == reason.kind && row->reason.subject == reason.subject &&
            row->reason.value == reason.value) {
            row->count += count;
            return;
        }
    }
    if (count)
        g_array_append_vals(histogram->rows, &(Row){reason, count}, 1);
}

static void take(KsRefusals *refusals, KsReason reason, uint64_t nodes)
{
    KsHistogram *histogram = (KsHistogram *)refusals;
    histogram->plugins |= KS_BIT(refusals->plugin);
    ks_histogram_add(histogram, reason, ks_count_bits(nodes));
}

void ks_histogram_init(KsHistogram *histogram)
{
    *histogram = (KsHistogram){{.take = take, .counts_only = true}, g_array_new(false, false, sizeof(Row)), 0};
}

void ks_histogram_clear(KsHistogram *histogram)
{
    g_array_unref(histogram->rows);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The entries are sorted as text, counts and all, so "10 x" comes before "2 x". */
void ks_histogram_write(const KsHistogram *histogram, KsCluster *cluster, GString *out)
{
    const Row *rows = (const Row *)histogram->rows->data;
    size_t count = histogram->rows->len;
    g_autofree KsSym *texts = g_new(KsSym, count);
    for (size_t i = 0; i < count; i++)
        texts[i] = ks_reason_text(cluster, rows[i].reason);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < count; i++) {
        KsSym text = texts[i];
        size_t nodes = 0;
        for (size_t same = i; text && same < count; same++)
            if (texts[same] == text) {
                nodes += rows[same].count;
                texts[same] = NULL;
            }
        if (text)
            g_ptr_array_add(entries, g_strdup_printf("%zu %s", nodes, text));
    }
    g_ptr_array_sort(entries, compare_texts);
    g_string_append_printf(out, "0/%zu nodes are available:", cluster->table.count);
    for (size_t i = 0; i < entries->len; i++) {
        g_string_append_c(out, ' ');
        g_string_append(out, entries->pdata[i]);
        g_string_append_c(out, i + 1 < entries->len ? ',' : '.');
    }
}
