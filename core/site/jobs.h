/* jobs.h: whether batch jobs are running on this node, found from /proc without asking any scheduler. */
#pragma once

/* Returns the id of a Slurm, PBS or LSF job that has a process here, or NULL. The job that netsuite itself
 * runs in, as a prolog does, is not counted. The caller frees the id. */
char *ns_running_job(void);
