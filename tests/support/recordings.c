#include "support/recordings.h"

#include "support/simulate.h"

#include <stdio.h>
#include <string.h>
#include <zlib.h>

static char **read_lines(const char *path)
{
    gzFile file = gzopen(path, "rb");
    assert_non_null(file);
    g_autoptr(GString) text = g_string_new(NULL);
    char buffer[1 << 16];
    for (int size; (size = gzread(file, buffer, sizeof buffer)) > 0;)
        g_string_append_len(text, buffer, size);
    assert_int_equal(gzclose(file), Z_OK);
    return g_strsplit_set(g_strchomp(text->str), "\n", -1);
}

void ks_replay(const char *file, size_t cases, KsAgreesFn *agrees)
{
    g_autofree char *path = g_build_filename(KS_SOURCE_DIR, "tests", "recorded", file, NULL);
    g_auto(GStrv) lines = read_lines(path);
    size_t agreed = 0;
    for (char **line = lines; *line; line++) {
        json_object *recorded = json_tokener_parse(*line);
        agreed += agrees(recorded);
        json_object_put(recorded);
    }
    assert_int_equal(g_strv_length(lines), cases);
    assert_int_equal(agreed, cases);
}

int ks_compare_json_strings(const void *a, const void *b)
{
    return strcmp(json_object_get_string(*(json_object *const *)a), json_object_get_string(*(json_object *const *)b));
}

bool ks_same_json(json_object *recorded, json_object *got, json_object *wanted)
{
    bool same = json_object_equal(got, wanted);
    if (!same) {
        (void)fprintf(stderr, "%s:\n  ksim: %s\n", json_object_get_string(json_object_object_get(recorded, "name")),
                      json_object_get_string(got));
        (void)fprintf(stderr, "  real: %s\n", json_object_get_string(wanted));
    }
    json_object_put(got);
    return same;
}
