#include "command.h"
#include "options.h"
#include "run_options.h"

static int run(char **arguments, GError **error)
{
    const NsSiteFile *site = ns_option_site(error);
    const NsSuiteOptions options = ns_option_suite(site);
    g_autoptr(NsSuite) suite = site ? ns_suite_load(arguments[0], &options, error) : NULL;

    return suite ? ns_run_and_report(suite, site, error) : NS_EXIT_USAGE;
}

const NsCommand ns_command_run = {
    .name = "run",
    .arguments = "SUITE",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "Build, launch and judge a suite",
    .description =
        "SUITE is a file, or the name of a shipped suite. Inside a job, netsuite uses the job's nodes;\n"
        "outside one it takes a single allocation for the whole run. The exit status is 0 for a pass,\n"
        "1 if something measured is bad, 2 for a mistake in the input, and 3 if something was not measured.",
    .example = "netsuite run smoke\nnetsuite run suite.yaml --nodes 8 --output junit=results.xml",
    .options = ns_all_run_options,
    .run = run,
};
