/* Hydra, the launcher of MPICH, MVAPICH and Intel MPI. */
#include "launch/launcher.h"
#include "util/words.h"

static void add_options(GPtrArray *argv, const NsLaunch *launch)
{
    ns_launch_add_count(argv, "-n", launch->tasks);
    ns_launch_add_slots(argv, "-hosts", launch);
    if (launch->bind || launch->cpus_per_task > 1) {
        ns_words_add(argv, "-bind-to");
        if (launch->bind == NS_BIND_NONE)
            ns_words_add(argv, "none");
        else
            ns_words_addf(argv, "core:%u", MAX(launch->cpus_per_task, 1));
    }
    for (const char *const *setting = launch->env; setting && *setting; setting++) {
        g_auto(GStrv) pair = g_strsplit(*setting, "=", 2);

        ns_words_extend(argv, (const char *[]){"-genv", pair[0], pair[1], NULL});
    }
}

const NsLauncher ns_launcher_hydra = {
    .name = "hydra",
    .program = "mpiexec",
    .version_signs = {"HYDRA", "Intel(R) MPI"},
    .local_rank = "$MPI_LOCALRANKID",
    .status_can_lie = TRUE,
    .add_options = add_options,
};
