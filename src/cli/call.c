#include "cli/call.h"

#include "base/text.h"
#include "report/number.h"

/* Where GOption puts one flag. */
typedef struct {
    const KsFlag *flag;
    gboolean on;
    GStrv texts;
} Value;

const KsFlag ks_format_flags[] = {
    {"output", "table|json|csv", "the format of standard output; the default is table", .letter = 'o'},
    {0},
};

const KsFlag ks_report_flags[] = {
    {"report", "FILE.html", .help = "write one page, with charts, to attach to a review"},
    {0},
};

static Value *find(const KsCall *call, const char *name)
{
    for (size_t i = 0; i < call->values->len; i++)
        if (g_str_equal(g_array_index(call->values, Value, i).flag->name, name))
            return &g_array_index(call->values, Value, i);
    return NULL;
}

static const KsFlag *find_letter(const KsCommand *command, char letter)
{
    KS_EACH_FLAG(flag, command)
    if (flag->letter == letter)
        return flag;
    return NULL;
}

static bool refuse_flag(const KsCall *call, const char *word, GError **error)
{
    g_autofree char *typed = g_strndup(word, strcspn(word, "="));
    g_autofree char *wanted = g_strconcat("--", typed + strspn(typed, "-"), NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(names, g_strdup("--help"));
    KS_EACH_FLAG(flag, call->command)
    g_ptr_array_add(names, g_strconcat("--", flag->name, NULL));
    KsNearest nearest = {.wanted = wanted};
    KS_EACH_PTR (char, name, names)
        ks_nearest_offer(&nearest, name);

    const char *command = call->command->name;
    g_autofree char *hint = g_str_equal(typed, "-f") ? g_strdup("; name the files with no flag before them")
                            : nearest.names[0]       ? ks_nearest_hint(&nearest)
                                                     : g_strdup_printf("; `ksim %s --help` lists them", command);
    return ks_fail(error, KS_ERROR_INPUT, "%s has no flag %s%s", command, ks_excerpt(typed).text, hint);
}

/* Spells every flag as --name=value. GOption would refuse -ojson, which kubectl takes, would read -seed as -s -e -e -d,
 * and would take the next flag for a value that was left out. Returns how many words it used, or 0. */
static size_t respell(const KsCall *call, char *const *words, GPtrArray *respelled, GError **error)
{
    const char *word = words[0];
    bool is_long = word[1] == '-';
    g_autofree char *name = g_strndup(word + 1 + is_long, strcspn(word + 1 + is_long, "="));
    const Value *named = find(call, name);
    const KsFlag *flag = named ? named->flag : is_long ? NULL : find_letter(call->command, word[1]);
    if (!flag)
        return refuse_flag(call, word, error);

    const char *rest = named ? word + strcspn(word, "=") : word + 2;
    if (!flag->value && *rest)
        return ks_fail(error, KS_ERROR_INPUT, "--%s takes no value", flag->name);
    const char *value = !flag->value ? "" : *rest ? rest + (*rest == '=') : words[1];
    if (flag->value && (!value || !*value || (!*rest && g_str_has_prefix(value, "--"))))
        return ks_fail(error, KS_ERROR_INPUT, "--%s needs a value: --%s %s", flag->name, flag->name, flag->value);
    g_ptr_array_add(respelled, g_strconcat("--", flag->name, flag->value ? "=" : "", value, NULL));
    return flag->value && !*rest ? 2 : 1;
}

static bool is_help(const char *word)
{
    return g_str_equal(word, "--help") || g_str_equal(word, "-h");
}

static GStrv respell_all(KsCall *call, char *const *words, GError **error)
{
    g_autoptr(GPtrArray) respelled = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(respelled, g_strdup("ksim"));
    for (bool in_flags = true; *words;) {
        in_flags &= !g_str_equal(*words, "--");
        size_t used = 1;
        if (!in_flags || **words != '-' || !(*words)[1])
            g_ptr_array_add(respelled, g_strdup(*words));
        else if (is_help(*words))
            call->wants_help = true;
        else if (!(used = respell(call, words, respelled, error)))
            return NULL;
        words += used;
    }
    g_ptr_array_add(respelled, NULL);
    return (GStrv)g_ptr_array_free(g_steal_pointer(&respelled), false);
}

/* Values are taken as file names, which are the only kind that GOption does not convert by the locale. */
static bool read_flags(KsCall *call, GStrv *words, GError **error)
{
    GOptionEntry *entries = g_new0(GOptionEntry, call->values->len + 2);
    entries[0] = (GOptionEntry){G_OPTION_REMAINING, .arg = G_OPTION_ARG_FILENAME_ARRAY, .arg_data = &call->remaining};
    for (size_t i = 0; i < call->values->len; i++) {
        Value *value = &g_array_index(call->values, Value, i);
        entries[i + 1] = (GOptionEntry){value->flag->name,
                                        .arg = value->flag->value ? G_OPTION_ARG_FILENAME_ARRAY : G_OPTION_ARG_NONE,
                                        .arg_data = value->flag->value ? (void *)&value->texts : &value->on};
    }
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, false);
    g_option_context_add_main_entries(context, entries, NULL);
    g_free(entries);
    g_autoptr(GError) cause = NULL;
    return g_option_context_parse_strv(context, words, &cause) || ks_fail(error, KS_ERROR_INPUT, "%s", cause->message);
}

static KsTexts texts_of(GStrv texts)
{
    return (KsTexts){(const char *const *)texts, texts ? g_strv_length(texts) : 0};
}

static bool check_counts(const KsCall *call, GError **error)
{
    const KsCommand *command = call->command;
    KS_EACH_FLAG(flag, command)
    {
        KsTexts texts = ks_call_values(call, flag->name);
        KS_EACH (text, texts)
            if (!flag->repeats && !g_str_equal(*text, texts.items[0]))
                return ks_fail(error, KS_ERROR_INPUT, "--%s is given twice, as \"%s\" and as \"%s\"; keep one",
                               flag->name, ks_excerpt(texts.items[0]).text, ks_excerpt(*text).text);
    }
    if (command->operands && call->operands.count == 0)
        return ks_fail(error, KS_ERROR_INPUT, "%s needs %s, as in `%s`", command->name, command->operands,
                       command->examples[0].command);
    size_t most = !command->operands ? 0 : strstr(command->operands, "...") ? SIZE_MAX : 1;
    if (call->operands.count > most)
        return ks_fail(error, KS_ERROR_INPUT, "\"%s\" is an argument too many; see `ksim %s --help`",
                       ks_excerpt(call->operands.items[most]).text, command->name);
    return true;
}

bool ks_call_parse(KsCall *call, char *const *arguments, GError **error)
{
    call->values = g_array_new(false, false, sizeof(Value));
    KS_EACH_FLAG(flag, call->command)
    g_array_append_vals(call->values, &(Value){.flag = flag}, 1);
    g_auto(GStrv) words = respell_all(call, arguments, error);
    if (!words || !read_flags(call, &words, error))
        return false;
    call->operands = texts_of(call->remaining);
    if (call->wants_help)
        return true;

    static const char *const formats[] = {[KS_TABLE] = "table", [KS_JSON] = "json", [KS_CSV] = "csv", NULL};
    size_t format = KS_TABLE;
    if (!check_counts(call, error) || !ks_call_choice(call, "output", formats, &format, error))
        return false;
    call->format = (KsFormat)format;
    return true;
}

void ks_call_clear(KsCall *call)
{
    for (size_t i = 0; call->values && i < call->values->len; i++)
        g_strfreev(g_array_index(call->values, Value, i).texts);
    g_clear_pointer(&call->values, g_array_unref);
    g_clear_pointer(&call->remaining, g_strfreev);
}

bool ks_call_has(const KsCall *call, const char *flag)
{
    const Value *value = find(call, flag);
    return value && (value->on || value->texts);
}

KsTexts ks_call_values(const KsCall *call, const char *flag)
{
    const Value *value = find(call, flag);
    return texts_of(value ? value->texts : NULL);
}

const char *ks_call_value(const KsCall *call, const char *flag)
{
    KsTexts texts = ks_call_values(call, flag);
    return texts.count > 0 ? texts.items[0] : NULL;
}

bool ks_call_count(const KsCall *call, const char *flag, size_t least, size_t most, size_t *count, GError **error)
{
    const char *text = ks_call_value(call, flag);
    guint64 number = *count;
    if (text && !g_ascii_string_to_unsigned(text, 10, least, most, &number, NULL))
        return ks_fail(error, KS_ERROR_INPUT, "--%s: expected a whole number from %s to %s, found \"%s\"", flag,
                       ks_count(least).text, ks_count(most).text, ks_excerpt(text).text);
    *count = number;
    return true;
}

bool ks_call_choice(const KsCall *call, const char *flag, const char *const *choices, size_t *index, GError **error)
{
    const char *text = ks_call_value(call, flag);
    if (!text)
        return true;
    KsNearest nearest = {.wanted = text};
    for (size_t i = 0; choices[i]; i++) {
        if (g_str_equal(choices[i], text)) {
            *index = i;
            return true;
        }
        ks_nearest_offer(&nearest, choices[i]);
    }
    g_autofree char *hint = ks_nearest_hint(&nearest);
    return ks_fail(error, KS_ERROR_INPUT, "--%s: unknown value \"%s\"%s", flag, ks_excerpt(text).text, hint);
}

bool ks_call_require(const KsCall *call, const char *flag, GError **error)
{
    return ks_call_has(call, flag) ||
           ks_fail(error, KS_ERROR_INPUT, "%s needs --%s %s, as in `%s`", call->command->name, flag,
                   find(call, flag)->flag->value, call->command->examples[0].command);
}
