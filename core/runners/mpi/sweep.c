#include "runners/mpi/sweep.h"

#ifdef NSR_HAVE_MPI
#include "runners/mpi/device.h"

enum { LARGEST_SMALL = 8192, SMALL_CHECKS = 16, LARGE_CHECKS = 2 };

static uint64_t seed_of(const NsrSweep *sweep, int from, int to, size_t tag)
{
    const uint64_t parts[] = {sweep->size, sweep->round, (uint64_t)from, (uint64_t)to, tag};
    uint64_t seed = 0;

    for (size_t i = 0; i < sizeof parts / sizeof parts[0]; i++)
        seed = seed * 0x100000001b3 + parts[i];
    return seed;
}

int nsr_sweep_prepare_message(const NsrSweep *sweep, size_t slot, int peer, size_t tag)
{
    const int rank = sweep->group->rank;
    const size_t offset = slot * sweep->size;

    if (nsr_buffer_fill(&sweep->send, offset, sweep->size, seed_of(sweep, rank, peer, tag)) != 0)
        return -1;
    return nsr_buffer_spoil(&sweep->receive, offset, sweep->size, seed_of(sweep, peer, rank, tag));
}

int nsr_sweep_check_message(const NsrSweep *sweep, size_t slot, int peer, size_t tag)
{
    const NsrGroup *group = sweep->group;
    const uint64_t seed = seed_of(sweep, peer, group->rank, tag);
    size_t good = 0;

    if (nsr_buffer_verify(&sweep->receive, slot * sweep->size, sweep->size, seed, &good) != 0)
        return -1;
    if (good == sweep->size)
        return 0;
    return nsr_fail(NSR_VALIDATION,
                    "byte %zu of a %zu-byte message from rank %d on %s to rank %d on %s is wrong", good,
                    sweep->size, peer, nsr_group_host(group, peer), group->rank, nsr_host());
}

static int check_rounds(NsrSweep *sweep, const NsrMethod *method, unsigned rounds)
{
    if (method->check(sweep) != 0)
        return -1;
    while (sweep->round < rounds) {
        sweep->round++;
        if (method->prepare(sweep) != 0)
            return -1;
        method->iterate(sweep, 1);
        if (method->check(sweep) != 0)
            return -1;
    }
    return 0;
}

static int measure(NsrSweep *sweep, const NsrMethod *method)
{
    const NsrJob *job = sweep->job;
    const bool small = sweep->size <= LARGEST_SMALL;
    const NsrEffort *effort = small ? &method->small : &method->large;
    const long iterations = nsr_job_iterations(job, effort->iterations);

    sweep->round = 0;
    if (method->prepare && method->prepare(sweep) != 0)
        return -1;
    nsr_group_barrier(sweep->group);
    method->iterate(sweep, nsr_job_warmup(job, effort->warmup));

    const double figure = method->figure(sweep, method->iterate(sweep, iterations) / (double)iterations);
    nsr_group_barrier(sweep->group);
    if (job->validate && method->prepare &&
        check_rounds(sweep, method, small ? SMALL_CHECKS : LARGE_CHECKS) != 0)
        return -1;

    /* A figure is printed only once every rank has found its data right. */
    nsr_group_barrier(sweep->group);
    if (sweep->group->rank != 0)
        return 0;
    return nsr_metric(job->builtin->main_metric, job->size_count ? (long long)sweep->size : NSR_NO_SIZE, NULL,
                      figure);
}

static size_t bytes_needed(NsrSweep *sweep, const NsrMethod *method)
{
    size_t most = 0;

    for (size_t i = 0; i < sweep->job->size_count; i++) {
        sweep->size = sweep->job->sizes[i];

        const size_t bytes = sweep->size * (method->capacity ? method->capacity(sweep) : 1);
        most = bytes > most ? bytes : most;
    }
    return most;
}

int nsr_sweep_run(const NsrJob *job, const NsrMethod *method)
{
    NsrSweep sweep = {.job = job, .group = job->group};

    if (job->size_count == 0)
        return measure(&sweep, method);

    const size_t bytes = bytes_needed(&sweep, method);
    const int gpu = nsr_mpi_take_gpu(job->group, job->memory, nsr_job_flag(job, "ask_mpi"));
    int status = gpu < 0 ? -1 : nsr_buffer_alloc(&sweep.send, job->memory, gpu, bytes);

    if (status == 0)
        status = nsr_buffer_alloc(&sweep.receive, job->memory, gpu, bytes);
    for (size_t i = 0; i < job->size_count && status == 0; i++) {
        sweep.size = job->sizes[i];
        status = measure(&sweep, method);
    }
    nsr_buffer_free(&sweep.receive);
    nsr_buffer_free(&sweep.send);
    return status;
}
#endif
