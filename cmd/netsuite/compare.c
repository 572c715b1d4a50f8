#include "command.h"
#include "history_options.h"
#include "options.h"
#include "report/history.h"
#include "util/array.h"
#include "util/words.h"

static gboolean all;

static const GOptionEntry own_options[] = {
    {"all", 0, 0, G_OPTION_ARG_NONE, &all, "Also list the figures that stayed the same", NULL},
    {0},
};

static void add_notes(GPtrArray *notes, const NsRun *run)
{
    NS_EACH (const char, note, run->notes)
        ns_words_addf(notes, "run %s: %s", run->id, note);
}

static int compare(char **arguments, GError **error)
{
    gboolean json = FALSE;
    double tolerance = 0;
    g_autofree char *results = ns_history_command_start(&json, error);

    if (!results || !ns_option_tolerance(&tolerance, error))
        return NS_EXIT_USAGE;

    g_autoptr(NsRun) before = ns_history_command_load(results, arguments[0], error);
    g_autoptr(NsRun) after = before ? ns_history_command_load(results, arguments[1], error) : NULL;
    if (!after)
        return NS_EXIT_USAGE;

    g_autoptr(NsComparison) comparison = ns_compare(before, after, tolerance);
    g_autoptr(GPtrArray) notes = ns_words_new();
    const NsReportStyle style = ns_style_for(stdout);
    add_notes(notes, before);
    add_notes(notes, after);
    if (json)
        ns_history_print_json(stdout, ns_comparison_encode(comparison), notes);
    else
        ns_comparison_print(stdout, comparison, all, &style);
    ns_history_command_warn(notes);
    return ns_comparison_exit_status(comparison);
}

const NsCommand ns_command_compare = {
    .name = "compare",
    .arguments = "BEFORE [AFTER]",
    .min_arguments = 1,
    .max_arguments = 2,
    .summary = "Show what changed between two runs, worst first",
    .description =
        "Each run is an id, a folder or `last`, which is also AFTER's default. The exit status is 1 if a\n"
        "figure is worse or a case that passed fails; otherwise 3 if a case became an error or no figure\n"
        "could be compared.",
    .example = "netsuite compare 20270104-021500-3fa9 last",
    .options = (const GOptionEntry *const[]){ns_tolerance_options, own_options, ns_format_options,
                                             ns_results_options, ns_site_options, NULL},
    .run = compare,
};
