/* What real programs did, kept in tests/recorded/ as gzipped JSON with one case to a line. */
#pragma once

#include <json.h>
#include <stdbool.h>

/* Prints what differs, and returns whether ksim agrees with the case. */
typedef bool KsAgreesFn(json_object *recorded);

/* Fails the test unless the file has that many cases and ksim agrees with them all. */
void ks_replay(const char *file, size_t cases, KsAgreesFn *agrees);
/* For json_object_array_sort(). */
int ks_compare_json_strings(const void *a, const void *b);
/* Whether the two are equal. If not, prints both. Frees `got`. */
bool ks_same_json(json_object *recorded, json_object *got, json_object *wanted);
