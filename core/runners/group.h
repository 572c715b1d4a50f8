/* group.h: how the ranks of a job meet. The back end is MPI in a build with NSR_HAVE_MPI, where the group
 * is MPI_COMM_WORLD, and otherwise threads of one process.
 *
 * Every rank makes the same collective calls in the same order. They return only on success. A rank that
 * cannot go on just returns -1 from its builtin, which ends the others wherever they wait.
 */
#pragma once
#include "runners/record.h"

typedef struct NsrGroupOps NsrGroupOps;

typedef struct {
    int rank, size;
    int node, node_count;        /* nodes are numbered in the order of their lowest ranks */
    int local_rank;              /* among the ranks of this node */
    int *node_of;                /* by rank */
    char (*hosts)[NSR_HOST_MAX]; /* by node */

    const NsrGroupOps *ops;
    void *shared; /* the back end's */
} NsrGroup;

static inline const char *nsr_group_host(const NsrGroup *group, int rank)
{
    return group->hosts[group->node_of[rank]];
}

void nsr_group_barrier(const NsrGroup *group);

/* all receives size bytes from each rank, in rank order. It must not overlap mine. */
void nsr_group_allgather(const NsrGroup *group, const void *mine, size_t size, void *all);
void nsr_group_broadcast(const NsrGroup *group, void *data, size_t size, int root);

/* Ends every rank, with status 1. */
_Noreturn void nsr_group_abort(const NsrGroup *group);

/* Each of these calls body once on every rank and returns when all have. A body that returns nonzero aborts
 * the group. nsr_group_run_mpi exists only with NSR_HAVE_MPI. */
typedef int NsrRankBody(const NsrGroup *group, void *data);
void nsr_group_run_threads(int ranks, NsrRankBody *body, void *data);
void nsr_group_run_mpi(NsrRankBody *body, void *data, bool locate); /* else only rank and size are known */

/* For back ends. */
struct NsrGroupOps {
    void (*barrier)(const NsrGroup *group);
    void (*allgather)(const NsrGroup *group, const void *mine, size_t size, void *all);
    void (*broadcast)(const NsrGroup *group, void *data, size_t size, int root);
    void (*abort)(void); /* may be NULL if exiting is enough */
};

/* Given rank, size, ops and shared, finds where the ranks are and runs body. */
void nsr_group_enter(NsrGroup *group, NsrRankBody *body, void *data);
