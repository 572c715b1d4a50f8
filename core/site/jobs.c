#include "site/jobs.h"

#include "runners/sysfs/file.h"

#include <glib.h>
#include <string.h>

/* Returns the digits that follow the first marker to have any, or NULL. */
static char *number_after(const char *text, const char *marker)
{
    for (const char *at = text; (at = strstr(at, marker));) {
        at += strlen(marker);

        const size_t length = strspn(at, "0123456789");
        if (length > 0)
            return g_strndup(at, length);
    }
    return NULL;
}

static char *job_of_cgroups(const char *pid)
{
    static const struct {
        const char *scheduler, *marker;
    } layouts[] = {{"slurm", "/job_"}, {"pbs", "/jobid/"}, {"pbs", "/pbspro/"}, {"lsf", "/job."}};
    g_autofree char *groups = NULL;
    char *job = NULL;

    if (!g_file_get_contents(nsr_sysfs_path("proc/%s/cgroup", pid).text, &groups, NULL, NULL))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(layouts) && !job; i++)
        if (strstr(groups, layouts[i].scheduler))
            job = number_after(groups, layouts[i].marker);
    return job;
}

/* Slurm may run without cgroups, but each step has a "slurmstepd: [JOB.STEP]". Only its command line is read,
 * since reading that of a stuck process blocks. */
static char *job_of_process(const char *pid)
{
    char text[128];

    if (!nsr_sysfs_text(text, sizeof text, "proc/%s/comm", pid) || strcmp(text, "slurmstepd") != 0)
        return job_of_cgroups(pid);
    nsr_sysfs_text(text, sizeof text, "proc/%s/cmdline", pid);
    return number_after(text, "slurmstepd: [");
}

static gboolean is_own(const char *job)
{
    static const char *const variables[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"};

    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *own = g_getenv(variables[i]);

        if (own && g_str_has_prefix(own, job) && !g_ascii_isdigit(own[strlen(job)]))
            return TRUE;
    }
    return FALSE;
}

char *ns_running_job(void)
{
    NsrListing processes = nsr_sysfs_list("proc");
    char *job = NULL;

    for (size_t i = 0; i < processes.count && !job; i++) {
        const char *pid = processes.entries[i]->d_name;

        job = g_ascii_isdigit(pid[0]) ? job_of_process(pid) : NULL;
        if (job && is_own(job))
            g_clear_pointer(&job, g_free);
    }
    nsr_listing_free(&processes);
    return job;
}
