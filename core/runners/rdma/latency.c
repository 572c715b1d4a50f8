/* rdma-latency and rdma-pingpong: rank 0 serves, and every other rank is a client. */
#include "runners/rdma/builtins.h"

#ifdef NSR_HAVE_VERBS
#include "runners/rdma/mesh.h"
#include "runners/rdma/traffic.h"

#include <stdlib.h>

enum { DEFAULT_ITERATIONS = 10000, MAX_ITERATIONS = 100000000, DEPTH = 8 };

static int measure_size(const NsrMesh *mesh, NsrOp op, size_t size)
{
    const bool serves = mesh->job->group->rank == 0;
    const NsrTraffic traffic = nsr_traffic_of(mesh->job, op, size, DEFAULT_ITERATIONS);
    NsrLatency own = {0};
    NsrFault fault;

    if ((serves ? nsr_pingpong_serve(mesh->endpoints, mesh->count, &traffic, &fault)
                : nsr_pingpong(mesh->endpoints[0], &traffic, &own, &fault)) != 0)
        return nsr_fault_report(&fault);

    const double median = nsr_mesh_highest(mesh, own.median), p99 = nsr_mesh_highest(mesh, own.p99);
    if (serves && (nsr_metric("latency", (long long)size, mesh->label, median * 1e6) != 0 ||
                   nsr_metric("latency_p99", (long long)size, mesh->label, p99 * 1e6) != 0))
        return -1;
    return 0;
}

static int measure(const NsrMesh *mesh, void *op)
{
    for (size_t i = 0; i < mesh->job->size_count; i++)
        if (measure_size(mesh, *(const NsrOp *)op, mesh->job->sizes[i]) != 0)
            return -1;
    return 0;
}

static int run(const NsrJob *job, NsrOp op)
{
    const bool serves = job->group->rank == 0;
    const size_t count = serves ? (size_t)job->group->size - 1 : 1;

    if (nsr_job_iterations(job, 0) > MAX_ITERATIONS)
        return nsr_fail(NSR_RESOURCES, "%s keeps every sample, and so takes at most %d iterations",
                        job->builtin->name, MAX_ITERATIONS);

    int *peers = nsr_alloc(count, sizeof *peers);
    for (size_t i = 0; serves && i < count; i++)
        peers[i] = (int)i + 1;
    const int status = nsr_mesh_run(job, &(NsrMeshPlan){peers, count, {.depth = DEPTH}, measure, &op});
    free(peers);
    return status;
}

int nsr_rdma_latency(NsrJob *job)
{
    const NsrOp op = (NsrOp)nsr_job_choice(job, "op");

    if (op == NSR_OP_WRITE && job->memory != NSR_MEMORY_HOST && job->group->rank == 0)
        nsr_note("the writes carry an immediate, since the CPU cannot watch GPU memory");
    return run(job, op);
}

int nsr_rdma_pingpong(NsrJob *job)
{
    return run(job, nsr_job_choice(job, "op") == 0 ? NSR_OP_SEND : NSR_OP_WRITE_IMMEDIATE);
}
#endif
