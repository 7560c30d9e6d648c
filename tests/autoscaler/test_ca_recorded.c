/* Replays what Cluster Autoscaler 1.30.7 decided on random clusters. Each line is a scenario and the outcome. */
#include "support/simulate.h"

#include <json.h>
#include <string.h>
#include <zlib.h>

typedef json_object *OutcomeFn(const KsResult *result);

static char **read_lines(const char *path)
{
    gzFile file = gzopen(path, "rb");
    assert_non_null(file);
    g_autoptr(GString) text = g_string_new(NULL);
    char buffer[1 << 16];
    for (int size; (size = gzread(file, buffer, sizeof buffer)) > 0;)
        g_string_append_len(text, buffer, size);
    assert_int_equal(gzclose(file), Z_OK);
    return g_strsplit(g_strchomp(text->str), "\n", -1);
}

static bool agrees(const char *line, OutcomeFn *outcome_of)
{
    json_object *recorded = json_tokener_parse(line), *expected = json_object_object_get(recorded, "expected");
    g_autoptr(KsSim) sim = ks_simulate(json_object_get_string(json_object_object_get(recorded, "scenario")), NULL);
    json_object *outcome = outcome_of(sim->result);
    bool same = json_object_equal(outcome, expected);
    if (!same)
        print_error("%s: %s, but the real one gave %s\n", sim->scenario->name, json_object_get_string(outcome),
                    json_object_get_string(expected));
    json_object_put(outcome);
    json_object_put(recorded);
    return same;
}

static void replay(const char *path, OutcomeFn *outcome_of, size_t cases)
{
    g_auto(GStrv) lines = read_lines(path);
    size_t agreed = 0;
    for (char **line = lines; *line; line++)
        agreed += agrees(*line, outcome_of);
    assert_int_equal(g_strv_length(lines), cases);
    assert_int_equal(agreed, cases);
}

/* How many nodes each group got. Only the group `system` starts with any. */
static json_object *first_scale_up(const KsResult *result)
{
    json_object *counts = json_object_new_object();
    KsTime first = KS_NEVER;
    KS_EACH (node, result->nodes) {
        if (g_str_equal(node->group, "system") || node->created > first)
            continue;
        first = node->created;
        int before = json_object_get_int(json_object_object_get(counts, node->group));
        json_object_object_add(counts, node->group, json_object_new_int(before + 1));
    }
    return counts;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(json_object_get_string(*(json_object *const *)a), json_object_get_string(*(json_object *const *)b));
}

static json_object *removed_nodes(const KsResult *result)
{
    json_object *names = json_object_new_array();
    KS_EACH (node, result->nodes)
        if (node->removed != KS_NEVER)
            json_object_array_add(names, json_object_new_string(node->name));
    json_object_array_sort(names, by_name);
    return names;
}

static void the_same_groups_grow_by_the_same_numbers(void **state G_GNUC_UNUSED)
{
    replay(KS_SOURCE_DIR "/tests/recorded/scale-ups.jsonl.gz", first_scale_up, 100);
}

static void the_same_nodes_go(void **state G_GNUC_UNUSED)
{
    replay(KS_SOURCE_DIR "/tests/recorded/scale-downs.jsonl.gz", removed_nodes, 80);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_same_groups_grow_by_the_same_numbers),
        cmocka_unit_test(the_same_nodes_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
