/* The MPI back end of group.h. */
#include "runners/group.h"

#ifdef NSR_HAVE_MPI
#include "runners/clock.h"

#include <assert.h>
#include <limits.h>
#include <mpi.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define LINGER_SECONDS 0.4
enum { MAX_LINGERINGS = 6 };

static void barrier(const NsrGroup *group)
{
    (void)group;
    MPI_Barrier(MPI_COMM_WORLD);
}

static void allgather(const NsrGroup *group, const void *mine, size_t size, void *all)
{
    (void)group;
    assert(size <= INT_MAX);
    MPI_Allgather(mine, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, MPI_COMM_WORLD);
}

static void broadcast(const NsrGroup *group, void *data, size_t size, int root)
{
    (void)group;
    assert(size <= INT_MAX);
    MPI_Bcast(data, (int)size, MPI_BYTE, root, MPI_COMM_WORLD);
}

/* Slurm drops the output that it has not passed on when a step is aborted, and that holds the error's cause.
 * A lone rank needs no abort. Of several, nothing tells when its line has reached srun, so it lingers. */
static void abort_world(void)
{
    int ranks = 0, unread = 0;

    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks == 1)
        _exit(EXIT_FAILURE);
    for (int turn = 0; getenv("SLURM_STEP_ID") && turn < MAX_LINGERINGS; turn++) {
        nsr_sleep(LINGER_SECONDS);
        if (ioctl(STDOUT_FILENO, FIONREAD, &unread) != 0 || unread == 0)
            break;
    }

    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

/* Every communicator inherits this, so no MPI call in the runner needs its result checked. */
// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature.
static void report_error(MPI_Comm *communicator, int *code, ...)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;

    (void)communicator;
    MPI_Error_string(*code, text, &length);
    nsr_fail(NSR_CRASH, "an MPI call failed: %s", text);
    abort_world();
}

void nsr_group_run_mpi(NsrRankBody *body, void *data, bool locate)
{
    static const NsrGroupOps ops = {barrier, allgather, broadcast, abort_world};
    NsrGroup group = {.ops = &ops};
    MPI_Errhandler handler;

    MPI_Init(NULL, NULL);
    MPI_Comm_create_errhandler(report_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Errhandler_free(&handler);
    MPI_Comm_rank(MPI_COMM_WORLD, &group.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &group.size);
    if (locate)
        nsr_group_enter(&group, body, data);
    else if (body(&group, data) != 0)
        nsr_group_abort(&group);
    MPI_Finalize();
}
#endif
