/* pool.h: the nodes that a run works on: an enclosing job's, the user's list, or an allocation of its own. */
#pragma once
#include "launch/launcher.h"
#include "model/run.h"
#include "plan/plan.h"

typedef struct {
    const NsHostlist *hosts;    /* --hosts, or NULL */
    const NsHostlist *excluded; /* scheduler.exclude as a list, or NULL */
    guint nodes;                /* --nodes, or 0 */
    gboolean all;               /* --nodes all */
    NsDemand demand;            /* decides when the user names none of those */
    guint slots;                /* --slots, or 0 */
    gboolean offline;           /* ask no scheduler: stand-ins will do for the hosts */
    NsSchedulerOptions scheduler;
    const char *const *scheduler_args;
} NsPoolRequest;

typedef enum {
    NS_HOSTS_KNOWN,
    NS_HOSTS_PENDING,   /* stand-ins, until the allocation is granted */
    NS_HOSTS_ANONYMOUS, /* stand-ins for good: the launcher picks the nodes */
} NsHostsState;

typedef struct {
    NsHostlist *hosts; /* never empty; stand-ins if there is a problem */
    NsHostsState state;
    guint slots;            /* tasks that fit on a node; 0 if unknown */
    gboolean slots_binding; /* the launcher refuses more */
    GArray *untested;       /* NsUntested: asked for, and not among the hosts */
    GError *problem;        /* why these nodes cannot be had, or NULL */
    gboolean only_here;     /* no job and no hosts were given, so it is this machine */

    /* Slurm's. */
    gboolean needs_allocation;
    double longest_job; /* the partition's limit in seconds; 0 for none */
    char *job_id;
    char *job_name; /* of the allocation that netsuite asked for, or NULL */
} NsPool;

/* Tells whether netsuite runs inside a Slurm, PBS or LSF job. */
gboolean ns_pool_enclosed(void);

/* Finds out what there is. What is wrong with the cluster, or with asking so much of it, becomes `problem`.
 */
NsPool *ns_pool_survey(const NsLauncher *launcher, const NsPoolRequest *request);

/* Gives an allocation of its own back. Accepts NULL. */
void ns_pool_free(NsPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsPool, ns_pool_free)

/* For the sources of hosts. */
void ns_pool_add_untested(NsPool *pool, const char *host, const char *reason);
void ns_pool_use_stand_ins(NsPool *pool, guint count, NsHostsState state);
