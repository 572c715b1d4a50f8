#include "run_options.h"

#include "history/history.h"
#include "launch/launcher.h"
#include "options.h"
#include "progress.h"
#include "util/words.h"

static NsRequest request;
static char **sets, **only, *limits, *results, *cache;

#define TEXT G_OPTION_ARG_FILENAME /* takes the bytes as they are, whatever the locale */

const GOptionEntry ns_vars_options[] = {
    {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &sets, "Give one of the suite's vars a value; may be repeated",
     "NAME=VALUE"},
    {0},
};

const GOptionEntry ns_limits_options[] = {
    {"limits", 0, 0, G_OPTION_ARG_FILENAME, &limits,
     "Add the limits of a file that `netsuite baseline` wrote", "FILE"},
    {0},
};

const GOptionEntry ns_coverage_options[] = {
    {"single-node", 0, 0, G_OPTION_ARG_NONE, &request.single_node,
     "Use one node, and so measure shared memory", NULL},
    {"allow-missing", 0, 0, G_OPTION_ARG_INT, &request.allow_missing, "Accept that up to N nodes go untested",
     "N"},
    {0},
};

const GOptionEntry ns_nodes_options[] = {
    {"launcher", 0, 0, TEXT, &request.launcher, NS_LAUNCHER_LIST " (default: detected)", "NAME"},
    {"nodes", 0, 0, TEXT, &request.nodes, "How many nodes to use, or all", "N"},
    {"hosts", 0, 0, TEXT, &request.hosts, "Which nodes to use, like n[1-4],gpu7", "LIST"},
    {"slots", 0, 0, G_OPTION_ARG_INT, &request.slots, "How many tasks fit on a node (default: detected)",
     "N"},
    {0},
};

const GOptionEntry ns_scheduler_options[] = {
    {"partition", 0, 0, TEXT, &request.scheduler.partition, "The scheduler's partition", "NAME"},
    {"account", 0, 0, TEXT, &request.scheduler.account, "The account to charge", "NAME"},
    {"qos", 0, 0, TEXT, &request.scheduler.qos, "The quality of service", "NAME"},
    {"reservation", 0, 0, TEXT, &request.scheduler.reservation, "The reservation to run in", "NAME"},
    {"exclude", 0, 0, TEXT, &request.scheduler.exclude, "Nodes to leave out", "LIST"},
    {"time", 0, 0, TEXT, &request.scheduler.time,
     "The allocation's time limit, like 90m or 1:30:00 (default: what the plan may need)", "TIME"},
    {0},
};

static const GOptionEntry case_options[] = {
    {"only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &only,
     "Only the cases with this test name, tag or part of an id; * and ? are wildcards; may be repeated",
     "PATTERN"},
    {"disruptive", 0, 0, G_OPTION_ARG_NONE, &request.disruptive, "Also run the tests that disturb other jobs",
     NULL},
    {"jobs", 'j', 0, G_OPTION_ARG_INT, &request.jobs, "Run up to N cases at once, on disjoint nodes", "N"},
    {"learn", 0, 0, G_OPTION_ARG_NONE, &request.learn,
     "Start a history: `baseline: history` needs no earlier run", NULL},
    {0},
};

const GOptionEntry *const ns_all_run_options[] = {ns_nodes_options,
                                                  ns_coverage_options,
                                                  ns_vars_options,
                                                  ns_limits_options,
                                                  case_options,
                                                  ns_scheduler_options,
                                                  ns_report_options,
                                                  ns_results_options,
                                                  ns_cache_options,
                                                  ns_site_options,
                                                  NULL};

NsRequest ns_option_request(const NsSiteFile *site)
{
    if (!results) {
        results = ns_option_results(site);
        cache = ns_option_cache(site);
    }
    request.sets = NS_WORDS(sets);
    request.only = NS_WORDS(only);
    request.results = results;
    request.cache = cache;
    return request;
}

NsSuiteOptions ns_option_suite(const NsSiteFile *site)
{
    return (NsSuiteOptions){.site = site, .sets = NS_WORDS(sets), .limits = limits};
}

int ns_run_and_report(const NsSuite *suite, const NsSiteFile *site, GError **error)
{
    const NsRequest asked = ns_option_request(site);

    if (!ns_reports_check(FALSE, error))
        return NS_EXIT_USAGE;

    g_autoptr(NsRun) run = ns_run_start(suite, site, &asked, &ns_progress, error);
    ns_progress_end();
    return run ? ns_conclude(run, error) : NS_EXIT_ERROR;
}

int ns_conclude(NsRun *run, GError **error)
{
    if (ns_reports_want_trends())
        ns_history_add_trends(run);
    ns_reports_write(run, FALSE, error);
    return ns_run_exit_status(run);
}
