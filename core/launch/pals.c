/* HPE's Parallel Application Launch Service. */
#include "launch/launcher.h"
#include "util/words.h"

static void add_options(GPtrArray *argv, const NsLaunch *launch)
{
    ns_launch_add_count(argv, "-n", launch->tasks);
    ns_launch_add_count(argv, "--ppn", ns_launch_per_node(launch));
    if (launch->hosts) {
        ns_words_add(argv, "--hosts");
        g_ptr_array_add(argv, ns_hostlist_join(launch->hosts));
    }
    ns_launch_add_count(argv, "-d", launch->cpus_per_task);
    if (launch->bind)
        ns_words_extend(
            argv, (const char *[]){"--cpu-bind", launch->bind == NS_BIND_CORES ? "depth" : "none", NULL});
    ns_launch_add_each(argv, "--env", launch->env);
}

const NsLauncher ns_launcher_pals = {
    .name = "pals",
    .program = "mpiexec",
    /* It may say no more than "mpiexec version 1.2.3 revision ...". */
    .version_signs = {"PALS", " revision "},
    .local_rank = "$PALS_LOCAL_RANKID",
    .even_only = TRUE,
    .add_options = add_options,
};
