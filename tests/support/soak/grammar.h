/* Random text from patterns. In a pattern:
 *
 *     <a|b|c>     is one of these, each as likely as the others
 *     <?30 text>  is the text 30 times in a hundred, and otherwise nothing
 *     $name       is the pattern of that name, drawn afresh each time
 *
 * The same seed gives the same text on every machine. */
#pragma once

#include "base/list.h"

typedef struct KsGrammar KsGrammar;

typedef struct {
    const char *name, *pattern;
} KsPattern;

KsGrammar *ks_grammar_new(uint32_t seed);
void ks_grammar_free(KsGrammar *grammar);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsGrammar, ks_grammar_free)

/* The table ends with a row of zeros. */
void ks_grammar_learn(KsGrammar *grammar, const KsPattern *patterns);
void ks_grammar_define(KsGrammar *grammar, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Draws once, and gives the outcome a name. */
void ks_grammar_fix(KsGrammar *grammar, const char *name, const char *pattern);
/* Adds one outcome of the pattern to the choices of that name. */
void ks_grammar_offer(KsGrammar *grammar, const char *name, const char *pattern);
bool ks_grammar_knows(const KsGrammar *grammar, const char *name);

void ks_grammar_write(KsGrammar *grammar, GString *out, const char *pattern);
/* Both ends are allowed. */
int ks_grammar_between(KsGrammar *grammar, int low, int high);
bool ks_grammar_chance(KsGrammar *grammar, int percent);
