#include "scheduler/histogram.h"

#include <string.h>

enum { MOST_KEPT_ROWS = 16 };

typedef struct {
    KsReason reason;
    size_t count;
    KsSym text; /* Once it has been needed. */
} Row;

typedef struct {
    char text[24];
} Digits;

typedef struct {
    Digits count;
    KsSym text;
} Entry;

static void add(KsHistogram *histogram, const KsReason *reason, size_t count)
{
    Row *rows = (Row *)histogram->rows->data;
    for (size_t i = 0; i < histogram->rows->len; i++)
        if (ks_reasons_equal(&rows[i].reason, reason)) {
            rows[i].count += count;
            return;
        }
    g_array_append_vals(histogram->rows, &(Row){*reason, count, NULL}, 1);
}

void ks_histogram_add(KsHistogram *histogram, KsReason reason, size_t count)
{
    add(histogram, &reason, count);
}

static void take(KsRefusals *refusals, const KsReason *reason, uint64_t nodes)
{
    KsHistogram *histogram = (KsHistogram *)refusals;
    histogram->plugins |= KS_BIT(refusals->plugin);
    add(histogram, reason, ks_count_bits(nodes));
}

void ks_histogram_init(KsHistogram *histogram)
{
    *histogram = (KsHistogram){.refusals = {.take = take, .counts_only = true},
                               .rows = g_array_new(false, false, sizeof(Row)),
                               .entries = g_array_new(false, false, sizeof(Entry))};
}

void ks_histogram_clear(KsHistogram *histogram)
{
    g_array_unref(histogram->rows);
    g_array_unref(histogram->entries);
}

void ks_histogram_reset(KsHistogram *histogram)
{
    histogram->plugins = 0;
    if (histogram->rows->len > MOST_KEPT_ROWS)
        g_array_set_size(histogram->rows, 0);
    for (size_t i = 0; i < histogram->rows->len; i++)
        g_array_index(histogram->rows, Row, i).count = 0;
}

/* A busy scheduler writes a million messages in a day, and printf() would take most of their time. */
static Digits digits_of(size_t number)
{
    Digits digits = {0};
    size_t length = 1;
    for (size_t rest = number; rest >= 10; rest /= 10)
        length++;
    for (; length; number /= 10)
        digits.text[--length] = (char)('0' + number % 10);
    return digits;
}

/* As whole texts, counts and all, so "10 x" comes before "2 x". */
static int compare_entries(const void *a, const void *b)
{
    const Entry *one = a, *other = b;
    int by_count = strcmp(one->count.text, other->count.text);
    return by_count ? by_count : strcmp(one->text, other->text);
}

/* Reasons that read the same make one entry. */
static void list_entries(KsHistogram *histogram, KsCluster *cluster)
{
    Row *rows = (Row *)histogram->rows->data;
    size_t count = histogram->rows->len;
    for (size_t i = 0; i < count; i++)
        if (!rows[i].text)
            rows[i].text = ks_reason_text(cluster, rows[i].reason);
    g_array_set_size(histogram->entries, 0);
    for (size_t i = 0; i < count; i++) {
        for (size_t same = i + 1; same < count && rows[i].count; same++)
            if (rows[same].text == rows[i].text) {
                rows[i].count += rows[same].count;
                rows[same].count = 0;
            }
        if (rows[i].count)
            g_array_append_vals(histogram->entries, &(Entry){digits_of(rows[i].count), rows[i].text}, 1);
    }
    g_array_sort(histogram->entries, compare_entries);
}

void ks_histogram_write(KsHistogram *histogram, KsCluster *cluster, GString *out)
{
    list_entries(histogram, cluster);
    g_string_append(out, "0/");
    g_string_append(out, digits_of(cluster->table.count).text);
    g_string_append(out, " nodes are available:");
    for (size_t i = 0; i < histogram->entries->len; i++) {
        const Entry *entry = &g_array_index(histogram->entries, Entry, i);
        g_string_append_c(out, ' ');
        g_string_append(out, entry->count.text);
        g_string_append_c(out, ' ');
        g_string_append(out, entry->text);
        g_string_append_c(out, i + 1 < histogram->entries->len ? ',' : '.');
    }
}
