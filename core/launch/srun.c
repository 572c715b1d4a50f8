/* Slurm's srun. The job comes from SLURM_JOB_ID, so the same line also works outside the allocation. */
#include "launch/launcher.h"
#include "util/words.h"

static void add_text(GPtrArray *argv, const char *option, const char *value)
{
    if (value)
        ns_words_addf(argv, "%s=%s", option, value);
}

void ns_slurm_add_options(GPtrArray *argv, const NsSchedulerOptions *options, gboolean for_allocation)
{
    add_text(argv, "--partition", options->partition);
    add_text(argv, "--account", options->account);
    add_text(argv, "--qos", options->qos);
    add_text(argv, "--reservation", options->reservation);
    add_text(argv, "--exclude", for_allocation ? options->exclude : NULL);
}

static void add_options(GPtrArray *argv, const NsLaunch *launch)
{
    g_autofree char *hosts = launch->hosts ? ns_hostlist_format(launch->hosts) : NULL;

    ns_words_addf(argv, "--nodes=%u", launch->nodes);
    ns_words_addf(argv, "--ntasks=%u", launch->tasks);
    if (launch->tasks % launch->nodes == 0)
        ns_words_addf(argv, "--ntasks-per-node=%u", ns_launch_per_node(launch));
    add_text(argv, "--nodelist", hosts);
    /* The multi-pair benchmarks pair the first half of the ranks with the second. */
    if (launch->tasks > launch->nodes)
        ns_words_addf(argv, "--distribution=block%s", launch->tasks % launch->nodes ? ",NoPack" : "");
    if (launch->cpus_per_task)
        ns_words_addf(argv, "--cpus-per-task=%u", launch->cpus_per_task);
    if (launch->gpus_per_node)
        ns_words_addf(argv, "--gpus-per-node=%u", launch->gpus_per_node);
    add_text(argv, "--cpu-bind", launch->bind ? ns_bind_names[launch->bind] : NULL);
    add_text(argv, "--mpi", launch->mpi_plugin);
    ns_words_addf(argv, "--kill-on-bad-exit=%d", !launch->survives);
    if (launch->scheduler)
        ns_slurm_add_options(argv, launch->scheduler, FALSE);
}

const NsLauncher ns_launcher_srun = {
    .name = "srun",
    .program = "srun",
    .local_rank = "$SLURM_LOCALID",
    .uses_slurm = TRUE,
    .picks_nodes = TRUE,
    .inherits_env = TRUE,
    .add_options = add_options,
};
