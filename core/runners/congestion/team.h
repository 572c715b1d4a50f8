/* team.h: the nodes' roles, and this rank's communicators. Needs MPI. */
#pragma once
#include "runners/congestion/placement.h"
#include "runners/congestion/settings.h"
#include "runners/job.h"

#include <mpi.h>

/* Where every node sits. Nodes are in the order of their names, so that a seed means the same whichever way
 * the launcher numbered the ranks. */
typedef struct {
    int nodes;
    int mine;
    const char **hosts;
    NsrSeat *seats;
    int team_nodes[NSR_ROLES];
} NsrSeating;

/* Returns -1 if the nodes do not suit the options; rank 0 then emits the error. Clear the seating either way.
 */
int nsr_seating_init(NsrSeating *seating, const NsrJob *job, const NsrSettings *settings);
void nsr_seating_clear(NsrSeating *seating);

typedef struct {
    int paired;   /* ranks that share their local rank with another node of the role */
    int unpaired; /* the others, which have no traffic */
    int slices;   /* of the paired ranks */
} NsrHeadcount;

NsrHeadcount nsr_seating_count(const NsrSeating *seating, int role);

typedef struct {
    int role;
    MPI_Comm all;   /* every rank of the role */
    MPI_Comm slice; /* those with this local rank: one to a node, so that all traffic crosses the network */
    int rank, size; /* in the slice. A rank that is alone there has no traffic */
    MPI_Win window; /* over the slice; MPI_WIN_NULL unless opened */
} NsrTeam;

/* These are collective over all ranks. */
void nsr_team_join(NsrTeam *team, const NsrSeating *seating, int local_rank);
void nsr_team_leave(NsrTeam *team);

/* Opens a window with `bytes` on this rank; a slice that wants none passes 0. Returns false on every rank if
 * MPI could not on some. */
bool nsr_team_open_window(NsrTeam *team, size_t bytes);
