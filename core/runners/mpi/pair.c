/* The builtins between two ranks: latency and bandwidth. */
#include "runners/mpi/builtins.h"

#ifdef NSR_HAVE_MPI
#include "runners/clock.h"
#include "runners/mpi/sweep.h"

#include <mpi.h>
#include <stdlib.h>

enum { TAG_DATA = 1, TAG_DONE, CHECKED_WINDOW_BYTES = 16 << 20 };

static int peer_of(const NsrSweep *sweep)
{
    return 1 - sweep->group->rank;
}

static int prepare_ping(const NsrSweep *sweep)
{
    return nsr_sweep_prepare_message(sweep, 0, peer_of(sweep), 0);
}

static int check_ping(const NsrSweep *sweep)
{
    return nsr_sweep_check_message(sweep, 0, peer_of(sweep), 0);
}

static double ping_pong(const NsrSweep *sweep, long count)
{
    const int size = (int)sweep->size, peer = peer_of(sweep);
    const bool first = sweep->group->rank == 0;
    const double start = nsr_now();

    for (long i = 0; i < count; i++) {
        if (first)
            MPI_Send(sweep->send.data, size, MPI_CHAR, peer, TAG_DATA, MPI_COMM_WORLD);
        MPI_Recv(sweep->receive.data, size, MPI_CHAR, peer, TAG_DATA, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (!first)
            MPI_Send(sweep->send.data, size, MPI_CHAR, peer, TAG_DATA, MPI_COMM_WORLD);
    }
    return nsr_now() - start;
}

static double one_way_microseconds(const NsrSweep *sweep, double seconds)
{
    (void)sweep;
    return seconds * 1e6 / 2;
}

int nsr_mpi_latency(NsrJob *job)
{
    static const NsrMethod method = {
        .small = {.iterations = 10000, .warmup = 100},
        .large = {.iterations = 1000, .warmup = 10},
        .prepare = prepare_ping,
        .check = check_ping,
        .iterate = ping_pong,
        .figure = one_way_microseconds,
    };

    return nsr_sweep_run(job, &method);
}

/* Timed messages all use one slot, as OSU's do, where each hides the one before. So a round that checks data
 * gives every message a slot of its own, and shortens the window to bound the memory. */
static size_t checked_window(const NsrSweep *sweep)
{
    const size_t window = (size_t)nsr_job_integer(sweep->job, "window");
    const size_t fitting = CHECKED_WINDOW_BYTES / sweep->size;

    if (!sweep->job->validate || fitting == 0)
        return 1;
    return fitting < window ? fitting : window;
}

static int for_each_slot(const NsrSweep *sweep, int (*act)(const NsrSweep *, size_t, int, size_t))
{
    const size_t slots = sweep->round ? checked_window(sweep) : 1;

    for (size_t slot = 0; slot < slots; slot++)
        if (act(sweep, slot, peer_of(sweep), slot) != 0)
            return -1;
    return 0;
}

static int prepare_window(const NsrSweep *sweep)
{
    return for_each_slot(sweep, nsr_sweep_prepare_message);
}

static int check_window(const NsrSweep *sweep)
{
    return sweep->group->rank == 0 ? 0 : for_each_slot(sweep, nsr_sweep_check_message);
}

static void send_window(const NsrSweep *sweep, int window, size_t stride, MPI_Request *requests)
{
    char done = 0;

    for (int i = 0; i < window; i++)
        MPI_Isend((char *)sweep->send.data + (size_t)i * stride, (int)sweep->size, MPI_CHAR, 1, TAG_DATA,
                  MPI_COMM_WORLD, &requests[i]);
    MPI_Waitall(window, requests, MPI_STATUSES_IGNORE);
    MPI_Recv(&done, 1, MPI_CHAR, 1, TAG_DONE, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void receive_window(const NsrSweep *sweep, int window, size_t stride, MPI_Request *requests)
{
    const char done = 1;

    for (int i = 0; i < window; i++)
        MPI_Irecv((char *)sweep->receive.data + (size_t)i * stride, (int)sweep->size, MPI_CHAR, 0, TAG_DATA,
                  MPI_COMM_WORLD, &requests[i]);
    MPI_Waitall(window, requests, MPI_STATUSES_IGNORE);
    MPI_Send(&done, 1, MPI_CHAR, 0, TAG_DONE, MPI_COMM_WORLD);
}

static double stream(const NsrSweep *sweep, long count)
{
    const int window = sweep->round ? (int)checked_window(sweep) : (int)nsr_job_integer(sweep->job, "window");
    const size_t stride = sweep->round ? sweep->size : 0;
    MPI_Request *requests = nsr_alloc((size_t)window, sizeof *requests);
    const double start = nsr_now();

    for (long i = 0; i < count; i++)
        (sweep->group->rank == 0 ? send_window : receive_window)(sweep, window, stride, requests);

    const double seconds = nsr_now() - start;
    free(requests);
    return seconds;
}

static double megabytes_a_second(const NsrSweep *sweep, double seconds)
{
    return (double)sweep->size * (double)nsr_job_integer(sweep->job, "window") / 1e6 / seconds;
}

int nsr_mpi_bandwidth(NsrJob *job)
{
    static const NsrMethod method = {
        .small = {.iterations = 100, .warmup = 10},
        .large = {.iterations = 20, .warmup = 2},
        .capacity = checked_window,
        .prepare = prepare_window,
        .check = check_window,
        .iterate = stream,
        .figure = megabytes_a_second,
    };

    return nsr_sweep_run(job, &method);
}
#endif
