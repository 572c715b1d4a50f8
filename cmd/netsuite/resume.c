#include "command.h"
#include "options.h"
#include "progress.h"
#include "run_options.h"
#include "store/store.h"

static int resume(char **arguments, GError **error)
{
    const NsSiteFile *site = ns_option_site(error);

    if (!site || !ns_reports_check(FALSE, error))
        return NS_EXIT_USAGE;

    const NsRequest changes = ns_option_request(site);
    g_autofree char *folder = ns_store_find(changes.results, arguments[0], error);
    g_autoptr(NsRun) run = folder ? ns_run_resume(folder, &changes, &ns_progress, error) : NULL;
    ns_progress_end();
    return run ? ns_conclude(run, error) : NS_EXIT_ERROR;
}

const NsCommand ns_command_resume = {
    .name = "resume",
    .arguments = "[RUN]",
    .max_arguments = 1,
    .summary = "Finish a run that was interrupted",
    .description =
        "RUN is an id, a run's folder, or `last` (the default). It goes on with the suite, site and options\n"
        "that the run started with, and repeats no finished case. The scheduler's options may be changed.",
    .example = "netsuite resume --time 2h",
    .options = (const GOptionEntry *const[]){ns_scheduler_options, ns_vars_options, ns_report_options,
                                             ns_results_options, ns_site_options, NULL},
    .run = resume,
};
