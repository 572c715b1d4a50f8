/* Open MPI's mpirun. Releases 4 and 5 both take every option that is used here. */
#include "launch/launcher.h"
#include "util/words.h"

static void add_options(GPtrArray *argv, const NsLaunch *launch)
{
    /* PE= binds each task to its cores, and is refused together with --bind-to none. */
    const guint cores = launch->bind == NS_BIND_NONE ? 1 : MAX(launch->cpus_per_task, 1);

    if (launch->as_root)
        ns_words_add(argv, "--allow-run-as-root");
    ns_launch_add_count(argv, "-n", launch->tasks);
    ns_launch_add_slots(argv, "-H", launch);
    ns_words_add(argv, "--map-by");
    if (cores > 1)
        ns_words_addf(argv, "slot:PE=%u", cores);
    else
        ns_words_add(argv, "slot");
    if (launch->bind || cores > 1)
        ns_words_extend(argv,
                        (const char *[]){"--bind-to", launch->bind == NS_BIND_NONE ? "none" : "core", NULL});
    /* Over ssh, only OMPI_ variables reach the tasks by themselves. */
    ns_launch_add_each(argv, "-x", launch->forwarded);
    ns_launch_add_each(argv, "-x", launch->env);
}

const NsLauncher ns_launcher_mpirun = {
    .name = "mpirun",
    .program = "mpirun",
    .version_signs = {"Open MPI", "OpenRTE", "Spectrum MPI"},
    .local_rank = "$OMPI_COMM_WORLD_LOCAL_RANK",
    .add_options = add_options,
};
