/* What was read, assumed or warned of, in each format. */
#pragma once

#include "base/notes.h"
#include "report/json.h"

/* "assumed". */
const char *ks_note_kind_name(KsNoteKind kind);
size_t ks_notes_count(KsNoteList notes, KsNoteKind kind);

/* The first few, for standard error, which is flushed. */
void ks_print_warnings(KsOutput *err, KsNoteList notes);
/* One short paragraph, or nothing. */
void ks_print_assumptions(KsOutput *out, KsNoteList notes);
/* Writes the members "warnings" and "notes". */
void ks_json_notes(KsJson *json, KsNoteList notes);
