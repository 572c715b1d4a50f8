/* traffic.h: from a job's options to the terms of the verbs layer. */
#pragma once
#include "runners/job.h"
#include "runners/rdma/verbs.h"

/* `iterations` if the test sets it; otherwise at most `count` messages (0 for any number) within `duration`.
 */
static inline NsrTraffic nsr_traffic_of(const NsrJob *job, NsrOp op, size_t size, long count)
{
    const long iterations = nsr_job_iterations(job, 0);

    return (NsrTraffic){
        .op = op,
        .size = size,
        .count = iterations ? iterations : count,
        .seconds = iterations ? 0 : nsr_job_number(job, "duration"),
        .warmup = nsr_job_warmup(job, NSR_AUTOMATIC),
        .validate = job->validate,
    };
}

static inline NsrEndpointSpec nsr_stream_endpoint_of(const NsrJob *job)
{
    return (NsrEndpointSpec){.queue_pairs = (unsigned)nsr_job_integer(job, "queue_pairs"),
                             .depth = (unsigned)nsr_job_integer(job, "depth")};
}

static inline double nsr_gigabits(const NsrTransfer *transfer)
{
    return transfer->seconds > 0 ? transfer->bytes * 8e-9 / transfer->seconds : 0;
}
