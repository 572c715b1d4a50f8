#include "command.h"
#include "history/history.h"
#include "judge/judge.h"
#include "options.h"
#include "plan/limits.h"
#include "run_options.h"
#include "store/store.h"
#include "util/array.h"
#include "util/error.h"

static char *other_suite;

static const GOptionEntry own_options[] = {
    {"suite", 0, 0, G_OPTION_ARG_FILENAME, &other_suite, "Judge the run again under this suite's limits",
     "SUITE"},
    {0},
};

/* The other suite may ask for history where the run did not, or with another tolerance. */
static void add_baselines(NsRun *run, gboolean learn)
{
    g_autofree char *results = g_path_get_dirname(run->folder);
    g_autoptr(NsHistory) history = ns_history_open(results, run, learn);

    NS_EACH (NsResult, result, run->results) {
        const NsAttempt *last = ns_result_last(result);

        if (last && last->status == NS_PASS && ns_result_has_limit_of(result, NS_LIMIT_HISTORY))
            ns_history_attach(history, result);
    }
}

static gboolean replace_limits(NsRun *run, const json_t *state, const NsSiteFile *site, GError **error)
{
    const NsSuiteOptions options = ns_option_suite(site);

    if (!other_suite)
        return !(options.sets || options.limits) ||
               ns_fail(error, NS_ERROR_INPUT, "--set and --limits go with --suite");

    g_autoptr(NsSuite) suite = ns_suite_load(other_suite, &options, error);
    if (!suite || !ns_limits_replace(run, suite, error))
        return FALSE;
    add_baselines(run, ns_json_get_flag(json_object_get(state, "request"), "learn"));
    return TRUE;
}

static int report(char **arguments, GError **error)
{
    const NsSiteFile *site = ns_option_site(error);

    if (!site || !ns_reports_check(FALSE, error))
        return NS_EXIT_USAGE;

    g_autofree char *results = ns_option_results(site);
    g_autofree char *folder = ns_store_find(results, arguments[0], error);
    g_autoptr(json_t) state = NULL;
    g_autoptr(NsRun) run = folder ? ns_store_load_state(folder, &state, error) : NULL;
    if (!run || !replace_limits(run, state, site, error))
        return NS_EXIT_ERROR;
    ns_judge_run(run);
    return ns_conclude(run, error);
}

const NsCommand ns_command_report = {
    .name = "report",
    .arguments = "[RUN]",
    .max_arguments = 1,
    .summary = "Show a stored run in any format",
    .description =
        "RUN is an id, a run's folder, or `last` (the default). The exit status is the run's verdict.\n"
        "--suite judges the stored figures under other limits, and changes nothing on disk.",
    .example = "netsuite report --output html=report.html\nnetsuite report --suite stricter.yaml",
    .options = (const GOptionEntry *const[]){ns_report_options, own_options, ns_vars_options,
                                             ns_limits_options, ns_results_options, ns_site_options, NULL},
    .run = report,
};
