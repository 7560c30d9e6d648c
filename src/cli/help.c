#include "cli/help.h"

#include "report/grid.h"

static const KsGridColumn term_and_meaning[] = {{0}, {.wraps = true}};

static void heading(KsOutput *out, const char *text)
{
    ks_say_nothing(out);
    ks_say(out, KS_BOLD, "%s", text);
}

/* A command is never wrapped, so that it can be pasted. */
static void print_example(KsOutput *out, const KsExample *example)
{
    ks_say(out, KS_FAINT, "  # %s", example->purpose);
    ks_output_spaces(out, 2);
    ks_output_text(out, example->command);
    ks_say_nothing(out);
}

void ks_help_overview(KsOutput *out)
{
    ks_say(out, KS_PLAIN,
           "ksim simulates Kubernetes scheduling: which pods wait, for how long, why, and what ends it.");
    ks_say_nothing(out);
    ks_say_labelled(out, KS_BOLD, "Usage:", "ksim COMMAND [ARGUMENT]... [FLAG]...");

    heading(out, "Commands:");
    g_autoptr(KsGrid) grid = KS_GRID_NEW(term_and_meaning);
    for (const KsCommand *const *command = ks_commands; *command; command++) {
        ks_grid_add(grid, KS_PLAIN, (*command)->name);
        ks_grid_add(grid, KS_PLAIN, (*command)->summary);
    }
    ks_grid_print(grid, out, 2);

    heading(out, "Examples:");
    for (size_t i = 0; i < 2; i++)
        print_example(out, &ks_cli_run.examples[i]);
    ks_say_nothing(out);
    ks_say(out, KS_PLAIN,
           "`ksim help COMMAND` gives a command's flags and examples, and `ksim --version` the version.");
    ks_say(out, KS_PLAIN, "Exit status: 0 done, 1 an `expect` failed, 2 bad usage or input, 3 the system failed.");
}

static void add_flag(KsGrid *grid, const KsFlag *flag)
{
    char letter[] = {'-', flag->letter, ',', '\0'};
    ks_grid_addf(grid, KS_PLAIN, "%3s --%s %s", flag->letter ? letter : "", flag->name, flag->value ? flag->value : "");
    ks_grid_addf(grid, KS_PLAIN, "%s%s", flag->help, flag->repeats ? " (repeatable)" : "");
}

void ks_help_command(KsOutput *out, const KsCommand *command)
{
    g_autoptr(GString) usage = g_string_new(command->name);
    const char *parts[] = {command->operands, command->usage, command->flags[0] ? "[FLAG]..." : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i])
            g_string_append_printf(usage, " %s", parts[i]);
    ks_say_labelled(out, KS_BOLD, "Usage:", "ksim %s", usage->str);
    ks_say_nothing(out);
    ks_say(out, KS_PLAIN, "%s", command->description);
    if (g_strcmp0(command->operands, "INPUT...") == 0) {
        ks_say_nothing(out);
        ks_say(out, KS_PLAIN,
               "INPUT is at most one scenario, and any number of Kubernetes manifests, `kubectl get -o yaml|json` "
               "dumps, directories of them, or - for standard input.");
    }

    heading(out, "Flags:");
    g_autoptr(KsGrid) grid = KS_GRID_NEW(term_and_meaning);
    KS_EACH_FLAG(flag, command)
    add_flag(grid, flag);
    add_flag(grid, &(KsFlag){"help", .help = "show this help", .letter = 'h'});
    ks_grid_print(grid, out, 2);

    heading(out, "Examples:");
    for (size_t i = 0; i < G_N_ELEMENTS(command->examples) && command->examples[i].command; i++)
        print_example(out, &command->examples[i]);
}
