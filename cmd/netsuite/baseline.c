#include "command.h"
#include "history/history.h"
#include "history_options.h"
#include "options.h"
#include "report/history.h"
#include "store/store.h"
#include "util/array.h"
#include "util/error.h"
#include "util/text.h"
#include "util/words.h"

#include <math.h>
#include <string.h>

static char *reason;

static const GOptionEntry own_options[] = {
    {"reason", 0, 0, G_OPTION_ARG_FILENAME, &reason, "With accept: why, for `netsuite history` to show",
     "TEXT"},
    {0},
};

typedef struct {
    const char *results;
    gboolean json;
    NsSurveyScope scope;
    double tolerance;
    GPtrArray *notes;
} Request;

static void note_unmeasured(const NsRun *run, const Request *request)
{
    guint count = 0;

    NS_EACH (const NsResult, result, run->results)
        count += result->status != NS_SKIP && !ns_result_measured(result) &&
                 ns_case_selected(result->spec.id, request->scope.patterns);
    if (count)
        ns_words_addf(request->notes, "nothing was accepted from %u case%s without a sound measurement",
                      count, ns_plural(count));
}

static gboolean accept_run(char **arguments, const Request *request, GError **error)
{
    if (g_strv_length(arguments) > 1 || request->scope.suite || !isnan(request->tolerance))
        return ns_fail(error, NS_ERROR_INPUT,
                       "usage: netsuite baseline accept [RUN] [--only PATTERN] [--reason TEXT]");

    g_autoptr(NsRun) run = ns_history_command_load(request->results, arguments[0], error);
    g_autoptr(GArray) accepted = run ? ns_history_accept(run, request->scope.patterns, reason, error) : NULL;
    const NsReportStyle style = ns_style_for(stdout);
    if (!accepted)
        return FALSE;
    note_unmeasured(run, request);
    if (request->json)
        ns_history_print_json(stdout, ns_acceptance_encode(run, accepted), request->notes);
    else
        ns_acceptance_print(stdout, run, accepted, &style);
    return TRUE;
}

static GPtrArray *choose_runs(char **arguments, const Request *request, GError **error)
{
    g_autoptr(GPtrArray) folders =
        *arguments ? ns_words_new() : ns_survey_latest(request->results, &request->scope, request->notes);

    for (char **argument = arguments; *argument; argument++) {
        char *folder = ns_store_find(request->results, *argument, error);

        if (!folder)
            return NULL;
        g_ptr_array_add(folders, folder);
    }
    return folders->len || ns_history_command_no_runs(request->results, &request->scope, error)
               ? g_steal_pointer(&folders)
               : NULL;
}

static gboolean write_limits(char **arguments, const Request *request, GError **error)
{
    if (reason)
        return ns_fail(error, NS_ERROR_INPUT, "--reason belongs to `netsuite baseline accept`");
    if (*arguments && request->scope.suite)
        return ns_fail(error, NS_ERROR_INPUT, "give either runs or --suite, which chooses them");

    g_autoptr(GPtrArray) folders = choose_runs(arguments, request, error);
    g_autoptr(NsDrawnLimits) drawn =
        folders ? ns_limits_draw(folders, request->scope.patterns, request->tolerance, error) : NULL;
    if (!drawn)
        return FALSE;
    if (drawn->left_out->len)
        ns_words_addf(request->notes, "no limit for %u case%s that passed in none of the runs",
                      drawn->left_out->len, ns_plural(drawn->left_out->len));
    if (request->json)
        ns_history_print_json(stdout, ns_drawn_limits_encode(drawn), request->notes);
    else
        ns_drawn_limits_print(stdout, drawn);
    return TRUE;
}

static int baseline(char **arguments, GError **error)
{
    g_autoptr(GPtrArray) notes = ns_words_new();
    Request request = {.notes = notes};
    g_autofree char *results = ns_history_command_start(&request.json, error);

    if (!results || !ns_option_scope(&request.scope, error) ||
        !ns_option_tolerance(&request.tolerance, error))
        return NS_EXIT_USAGE;
    request.results = results;

    const gboolean done = g_strcmp0(arguments[0], "accept") == 0 ? accept_run(arguments + 1, &request, error)
                                                                 : write_limits(arguments, &request, error);
    ns_history_command_warn(notes);
    return done ? NS_EXIT_PASS : NS_EXIT_USAGE;
}

const NsCommand ns_command_baseline = {
    .name = "baseline",
    .arguments = "[RUN...] | accept [RUN]",
    .max_arguments = G_MAXUINT,
    .summary = "Write limits from good runs, or accept a change as the new normal",
    .description =
        "Prints limits as YAML for `run --limits`, drawn from the cases that passed in the given runs, or\n"
        "else in the latest runs of the suite that ran last.\n"
        "With `accept`, the run's figures become what `baseline: history` expects from now on.",
    .example = "netsuite baseline --suite nightly > limits.yaml\n"
               "netsuite baseline accept last --reason 'new switch firmware'",
    .options = (const GOptionEntry *const[]){ns_scope_options, ns_tolerance_options, own_options,
                                             ns_format_options, ns_results_options, ns_site_options, NULL},
    .run = baseline,
};
