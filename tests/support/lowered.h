/* For tests of the input layer: files in a folder of their own, loaded and lowered but not run. */
#pragma once

#include "input/input.h"
#include "support/simulate.h"

typedef struct {
    char *folder;
    GPtrArray *paths;
    KsInput *input;
    KsScenario *scenario; /* NULL if the input was refused. */
    GError *error;
} KsLowered;

KsLowered *ks_lowered_new(void);
/* Removes the folder. */
void ks_lowered_free(KsLowered *lowered);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsLowered, ks_lowered_free)

/* Returns the file's path, borrowed. */
const char *ks_lowered_write(KsLowered *lowered, const char *name, const char *text);
/* Writes s.yaml, and lowers it with each further argument as a --set. */
const KsScenario *ks_lowered_try(KsLowered *lowered, const char *text, ...) G_GNUC_NULL_TERMINATED;
/* The same for any input and variant. */
const KsScenario *ks_lowered_load(KsLowered *lowered, const KsInputOptions *options, const KsVariant *variant);

/* The error's message without the folder, or an empty text. */
const char *ks_lowered_refusal(KsLowered *lowered);
#define ks_assert_lowered(lowered) assert_string_equal(ks_lowered_refusal(lowered), "")
#define ks_assert_refused(lowered, words)               \
    if (!g_strrstr(ks_lowered_refusal(lowered), words)) \
    fail_msg("\"%s\" lacks \"%s\"", ks_lowered_refusal(lowered), words)

bool ks_scenario_noted(const KsScenario *scenario, KsNoteKind kind, const char *words);
