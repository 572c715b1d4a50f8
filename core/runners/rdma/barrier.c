/* rdma-barrier. */
#include "runners/rdma/builtins.h"

#ifdef NSR_HAVE_VERBS
#include "runners/clock.h"
#include "runners/rdma/mesh.h"
#include "runners/rdma/schedule.h"

#include <string.h>

enum { DEFAULT_ITERATIONS = 1000, DEFAULT_WARMUP = 20, DEFAULT_RADIX = 4, DEPTH = 8 };

/* Takes the steps from *next on. Unless it may block, it stops at the first signal that has not come. */
static int advance(const NsrMesh *mesh, const NsrSchedule *schedule, size_t *next, bool may_block)
{
    NsrFault fault;

    for (; *next < schedule->step_count; ++*next) {
        const NsrStep *step = &schedule->steps[*next];
        NsrEndpoint *endpoint = mesh->endpoints[step->peer];
        const bool tries = step->waits && !may_block;
        const int status = tries         ? nsr_endpoint_try_await(endpoint, &fault)
                           : step->waits ? nsr_endpoint_await(endpoint, &fault)
                                         : nsr_endpoint_signal(endpoint, &fault);

        if (status < 0)
            return nsr_fault_report(&fault);
        if (tries && status == 0)
            break;
    }
    return 0;
}

static int repeat(const NsrMesh *mesh, const NsrSchedule *schedule, long count)
{
    for (long i = 0; i < count; i++)
        if (advance(mesh, schedule, &(size_t){0}, true) != 0)
            return -1;
    return 0;
}

static int flush(const NsrMesh *mesh)
{
    NsrFault fault;

    for (size_t i = 0; i < mesh->count; i++)
        if (nsr_endpoint_flush(mesh->endpoints[i], &fault) != 0)
            return nsr_fault_report(&fault);
    return 0;
}

/* One rank stays outside while the others go as far as they can: until a round in which every signal had been
 * delivered and no rank could take a step. None may have left by then. No clock is involved. */
static int hold_back(const NsrMesh *mesh, const NsrSchedule *schedule, int laggard)
{
    const int rank = mesh->job->group->rank;
    size_t next = 0, before = 0;

    do {
        before = next;
        if (rank != laggard && (advance(mesh, schedule, &next, false) != 0 || flush(mesh) != 0))
            return -1;
        if (next == schedule->step_count)
            return nsr_fail(NSR_VALIDATION, "rank %d left the barrier on %s before rank %d had entered", rank,
                            mesh->label, laggard);
    } while (nsr_mesh_highest(mesh, next > before) > 0);
    if (advance(mesh, schedule, &next, true) != 0)
        return -1;
    nsr_group_barrier(mesh->job->group);
    return 0;
}

static int prove(const NsrMesh *mesh, const NsrSchedule *schedule)
{
    const NsrGroup *group = mesh->job->group;

    for (int laggard = 0; laggard < group->size; laggard++)
        if (hold_back(mesh, schedule, laggard) != 0)
            return -1;
    if (group->rank == 0)
        nsr_note("proved on %s: each of %d ranks was held back in turn, and no other left without it",
                 mesh->label, group->size);
    return 0;
}

static int measure(const NsrMesh *mesh, void *schedule)
{
    const NsrJob *job = mesh->job;
    const long iterations = nsr_job_iterations(job, DEFAULT_ITERATIONS);

    if ((nsr_job_flag(job, "prove") && prove(mesh, schedule) != 0) ||
        repeat(mesh, schedule, nsr_job_warmup(job, DEFAULT_WARMUP)) != 0)
        return -1;

    const double start = nsr_now();
    if (repeat(mesh, schedule, iterations) != 0)
        return -1;
    const double own = (nsr_now() - start) / (double)iterations;
    if (flush(mesh) != 0)
        return -1;

    const double slowest = nsr_mesh_highest(mesh, own);
    return job->group->rank == 0 ? nsr_metric("latency", NSR_NO_SIZE, mesh->label, slowest * 1e6) : 0;
}

int nsr_rdma_barrier(NsrJob *job)
{
    const char *algorithm = nsr_job_text(job, "algorithm");
    const bool k_nomial = algorithm && strcmp(algorithm, "k-nomial") == 0;
    const int given = (int)nsr_job_integer(job, "radix");
    const int radix = given ? given : k_nomial ? DEFAULT_RADIX : 2;
    NsrSchedule schedule = nsr_schedule_new(job->group->rank, job->group->size, radix);
    const int status = nsr_mesh_run(
        job, &(NsrMeshPlan){schedule.peers, schedule.peer_count, {.depth = DEPTH}, measure, &schedule});
    nsr_schedule_free(&schedule);
    return status;
}
#endif
