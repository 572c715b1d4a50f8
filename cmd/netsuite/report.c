#include "command.h"
#include "judge/judge.h"
#include "options.h"
#include "store/store.h"

static int report(char **arguments, GError **error)
{
    const NsSiteFile *site = ns_option_site(error);

    if (!site || !ns_reports_check(FALSE, error))
        return NS_EXIT_USAGE;

    g_autofree char *results = ns_option_results(site);
    g_autofree char *folder = ns_store_find(results, arguments[0], error);
    g_autoptr(NsRun) run = folder ? ns_store_load(folder, error) : NULL;
    if (!run)
        return NS_EXIT_ERROR;
    ns_judge_run(run);
    ns_reports_write(run, FALSE, error);
    return ns_run_exit_status(run);
}

const NsCommand ns_command_report = {
    .name = "report",
    .arguments = "[RUN]",
    .max_arguments = 1,
    .summary = "Show a stored run in any format",
    .description =
        "RUN is an id, a run's folder, or `last` (the default). The exit status is the run's verdict.",
    .example = "netsuite report --output html=report.html",
    .options = (const GOptionEntry *const[]){ns_report_options, ns_results_options, ns_site_options, NULL},
    .run = report,
};
