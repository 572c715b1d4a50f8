#include "command.h"
#include "options.h"
#include "run_options.h"

static int plan(char **arguments, GError **error)
{
    const NsSiteFile *site = ns_option_site(error);
    const NsSuiteOptions options = ns_option_suite(site);
    g_autoptr(NsSuite) suite = site ? ns_suite_load(arguments[0], &options, error) : NULL;

    if (!suite || !ns_reports_check(TRUE, error))
        return NS_EXIT_USAGE;

    const NsRequest request = ns_option_request(site);
    g_autoptr(NsRun) cases = ns_run_plan(suite, site, &request, error);
    return cases && ns_reports_write(cases, TRUE, error) ? NS_EXIT_PASS : NS_EXIT_ERROR;
}

const NsCommand ns_command_plan = {
    .name = "plan",
    .arguments = "SUITE",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "Show a suite's cases and their command lines",
    .description =
        "It takes the options of `run`, and builds and launches nothing. With --launcher, and --nodes or\n"
        "--hosts, it needs no cluster.",
    .example = "netsuite plan osu --launcher srun --nodes 16 --slots 8",
    .options = ns_all_run_options,
    .run = plan,
};
