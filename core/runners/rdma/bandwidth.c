/* rdma-bandwidth. */
#include "runners/rdma/builtins.h"

#ifdef NSR_HAVE_VERBS
#include "runners/rdma/mesh.h"
#include "runners/rdma/traffic.h"

static int measure_size(const NsrMesh *mesh, size_t size)
{
    const NsrJob *job = mesh->job;
    const NsrTraffic traffic = nsr_traffic_of(job, (NsrOp)nsr_job_choice(job, "op"), size, 0);
    const NsrRole one_way = job->group->rank == 0 ? NSR_ACTIVE : NSR_PASSIVE;
    NsrTransfer transfer;
    NsrFault fault;
    double rates[2];

    if (nsr_stream(mesh->endpoints[0], &traffic, nsr_job_flag(job, "bidirectional") ? NSR_BOTH : one_way,
                   &transfer, &fault) != 0)
        return nsr_fault_report(&fault);
    nsr_group_allgather(job->group, &(double){nsr_gigabits(&transfer)}, sizeof rates[0], rates);
    return job->group->rank == 0 ? nsr_metric("bandwidth", (long long)size, mesh->label, rates[0] + rates[1])
                                 : 0;
}

static int measure(const NsrMesh *mesh, void *unused)
{
    (void)unused;
    for (size_t i = 0; i < mesh->job->size_count; i++)
        if (measure_size(mesh, mesh->job->sizes[i]) != 0)
            return -1;
    return 0;
}

int nsr_rdma_bandwidth(NsrJob *job)
{
    const int peer = 1 - job->group->rank;

    return nsr_mesh_run(job, &(NsrMeshPlan){&peer, 1, nsr_stream_endpoint_of(job), measure, NULL});
}
#endif
