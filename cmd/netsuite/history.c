#include "report/history.h"
#include "command.h"
#include "history_options.h"
#include "options.h"
#include "util/array.h"
#include "util/error.h"
#include "util/words.h"

static gboolean has_trend(const GArray *surveys)
{
    NS_EACH_VALUE (const NsSurvey, survey, surveys)
        if (survey->trends->len)
            return TRUE;
    return FALSE;
}

static int show_history(G_GNUC_UNUSED char **arguments, GError **error)
{
    gboolean json = FALSE;
    NsSurveyScope scope = {0};
    g_autofree char *results = ns_history_command_start(&json, error);

    if (!results || !ns_option_scope(&scope, error))
        return NS_EXIT_USAGE;

    g_autoptr(GPtrArray) notes = ns_words_new();
    g_autoptr(GArray) surveys = ns_survey(results, &scope, notes);
    const NsReportStyle style = ns_style_for(stdout);
    if (!surveys->len)
        ns_history_command_no_runs(results, &scope, error);
    else if (scope.patterns && !has_trend(surveys))
        ns_fail(error, NS_ERROR_INPUT, "--only matches no case with a figure in the last %u runs",
                scope.runs);
    else if (json)
        ns_history_print_json(stdout, ns_surveys_encode(surveys), notes);
    else
        ns_surveys_print(stdout, surveys, &style);
    ns_history_command_warn(notes);
    return NS_EXIT_PASS;
}

const NsCommand ns_command_history = {
    .name = "history",
    .summary = "Show the latest runs and the trend of each figure",
    .description =
        "For each suite and site in the results folder, lists the latest runs, then each figure with a\n"
        "sparkline, its latest value and its usual one: the baseline, or else the median.",
    .example = "netsuite history\nnetsuite history --suite nightly --only allreduce --runs 60",
    .options = (const GOptionEntry *const[]){ns_scope_options, ns_format_options, ns_results_options,
                                             ns_site_options, NULL},
    .run = show_history,
};
