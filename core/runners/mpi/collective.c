/* The builtins on all ranks: allreduce, alltoall and barrier. */
#include "runners/mpi/builtins.h"

#ifdef NSR_HAVE_MPI
#include "runners/clock.h"
#include "runners/mpi/sweep.h"
#include "runners/pattern.h"

#include <mpi.h>
#include <stdlib.h>

#define COLLECTIVE_METHOD                                                                                    \
    .small = {.iterations = 1000, .warmup = 100}, .large = {.iterations = 100, .warmup = 10},                \
    .figure = mean_microseconds

static double mean_microseconds(const NsrSweep *sweep, double seconds)
{
    double sum = 0;

    MPI_Reduce(&seconds, &sum, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    return sum * 1e6 / sweep->group->size;
}

/* An untimed barrier after each call keeps one from overlapping the next. */
static double time_calls(const NsrSweep *sweep, long count, void (*call)(const NsrSweep *))
{
    double seconds = 0;

    for (long i = 0; i < count; i++) {
        const double start = nsr_now();

        call(sweep);
        seconds += nsr_now() - start;
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return seconds;
}

static size_t integer_count(const NsrSweep *sweep)
{
    return sweep->size / sizeof(int);
}

/* What sets a rank's integers apart from the others'. It is never 0, so a sum that lacks a rank is wrong. */
static int offset_of(int rank)
{
    return 1 + rank % 251;
}

/* Returns what the integers of some ranks add up to, given their number and the sum of their offsets. Each
 * is small enough for the sum of four million ranks to fit. The caller frees them. */
static int *integers_of(const NsrSweep *sweep, int ranks, int offsets)
{
    int *values = nsr_alloc(integer_count(sweep), sizeof *values);

    nsr_pattern_fill(values, integer_count(sweep) * sizeof *values, sweep->size << 8 | sweep->round);
    for (size_t i = 0; i < integer_count(sweep); i++)
        values[i] = (values[i] & 0xff) * ranks + offsets;
    return values;
}

static int write_integers(const NsrSweep *sweep, const NsrBuffer *buffer, int ranks, int offsets)
{
    int *values = integers_of(sweep, ranks, offsets);
    const int status = nsr_buffer_write(buffer, 0, values, integer_count(sweep) * sizeof *values);

    free(values);
    return status;
}

static int prepare_sum(const NsrSweep *sweep)
{
    if (write_integers(sweep, &sweep->send, 1, offset_of(sweep->group->rank)) != 0)
        return -1;
    return write_integers(sweep, &sweep->receive, 0, -1);
}

static int check_sum(const NsrSweep *sweep)
{
    const NsrGroup *group = sweep->group;
    const size_t count = integer_count(sweep);
    int offsets = 0;

    for (int rank = 0; rank < group->size; rank++)
        offsets += offset_of(rank);

    int *expected = integers_of(sweep, group->size, offsets);
    int *found = nsr_alloc(count, sizeof *found);
    int status = nsr_buffer_read(&sweep->receive, 0, found, count * sizeof *found);

    for (size_t i = 0; i < count && status == 0; i++)
        if (found[i] != expected[i])
            status =
                nsr_fail(NSR_VALIDATION, "integer %zu of a %zu-byte sum on rank %d on %s is %d and not %d", i,
                         sweep->size, group->rank, nsr_host(), found[i], expected[i]);
    free(found);
    free(expected);
    return status;
}

static void call_allreduce(const NsrSweep *sweep)
{
    MPI_Allreduce(sweep->send.data, sweep->receive.data, (int)integer_count(sweep), MPI_INT, MPI_SUM,
                  MPI_COMM_WORLD);
}

static double time_allreduce(const NsrSweep *sweep, long count)
{
    return time_calls(sweep, count, call_allreduce);
}

int nsr_mpi_allreduce(NsrJob *job)
{
    static const NsrMethod method = {
        COLLECTIVE_METHOD,
        .prepare = prepare_sum,
        .check = check_sum,
        .iterate = time_allreduce,
    };

    return nsr_sweep_run(job, &method);
}

static size_t one_for_each_rank(const NsrSweep *sweep)
{
    return (size_t)sweep->group->size;
}

static int for_each_peer(const NsrSweep *sweep, int (*act)(const NsrSweep *, size_t, int, size_t))
{
    for (int peer = 0; peer < sweep->group->size; peer++)
        if (act(sweep, (size_t)peer, peer, 0) != 0)
            return -1;
    return 0;
}

static int prepare_exchange(const NsrSweep *sweep)
{
    return for_each_peer(sweep, nsr_sweep_prepare_message);
}

static int check_exchange(const NsrSweep *sweep)
{
    return for_each_peer(sweep, nsr_sweep_check_message);
}

static void call_alltoall(const NsrSweep *sweep)
{
    const int size = (int)sweep->size;

    MPI_Alltoall(sweep->send.data, size, MPI_CHAR, sweep->receive.data, size, MPI_CHAR, MPI_COMM_WORLD);
}

static double time_alltoall(const NsrSweep *sweep, long count)
{
    return time_calls(sweep, count, call_alltoall);
}

int nsr_mpi_alltoall(NsrJob *job)
{
    static const NsrMethod method = {
        COLLECTIVE_METHOD,       .capacity = one_for_each_rank, .prepare = prepare_exchange,
        .check = check_exchange, .iterate = time_alltoall,
    };

    return nsr_sweep_run(job, &method);
}

static double time_barrier(const NsrSweep *sweep, long count)
{
    const double start = nsr_now();

    (void)sweep;
    for (long i = 0; i < count; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    return nsr_now() - start;
}

int nsr_mpi_barrier(NsrJob *job)
{
    static const NsrMethod method = {COLLECTIVE_METHOD, .iterate = time_barrier};

    return nsr_sweep_run(job, &method);
}
#endif
