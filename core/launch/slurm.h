/* slurm.h: asking Slurm what there is, holding an allocation, and keeping track of it. */
#pragma once
#include "launch/pool.h"

#define NS_SLURM_QUERY_SECONDS 30

/* Unsets the user's SQUEUE_, SINFO_ and SCANCEL_ variables, which would filter netsuite's own commands. */
void ns_slurm_clear_filters(void);

/* Inside an allocation: returns its hosts and sets the pool's slots and job, or sets the pool's problem. */
NsHostlist *ns_slurm_enclosing_hosts(NsPool *pool);

/* Outside one: works out from sinfo which nodes, or how many, to ask for. */
void ns_slurm_survey(NsPool *pool, const NsPoolRequest *request);

/* Takes one exclusive allocation under that name, and waits for it. `seconds` is what the plan may need; the
 * user's time or the partition's limit wins over it. say() gets salloc's own lines. */
gboolean ns_slurm_acquire(NsPool *pool, const NsPoolRequest *request, const char *job_name, double seconds,
                          void (*say)(const char *line, void *data), void *data, GError **error);

/* Cancels the caller's job of that name, if there is one. */
void ns_slurm_release(const char *job_name);

/* Points srun at the job, and clears the variables by which an allocation would shape every step, but for
 * those in `kept`. */
void ns_slurm_prepare_steps(const NsPool *pool, const char *const *kept);

/* After a step went wrong: returns why the job is over, or NULL if it lives or Slurm did not answer. Hosts
 * that the job has lost are added to `lost`. The caller frees the result. */
char *ns_slurm_job_trouble(const NsPool *pool, const char *srun_said, NsHostlist *lost);

/* Returns an srun command whose step has that name. Free it with g_strfreev(). */
char **ns_slurm_name_step(const char *const *srun, const char *step_name);

/* Kills what is left of the steps of that name, and waits a while for them to go. */
void ns_slurm_end_step(const NsPool *pool, const char *step_name);

/* Returns the cluster's name, or NULL. The caller frees it. */
char *ns_slurm_cluster(void);

/* Returns what `scontrol show topology` prints, or NULL. The caller frees it. */
char *ns_slurm_topology(void);
