/* rdma-loopback, and the measurement that node-check shares with it. */
#include "runners/rdma/loopback.h"

#ifdef NSR_HAVE_VERBS
#include "runners/clock.h"
#include "runners/rdma/builtins.h"
#include "runners/rdma/clocks.h"
#include "runners/rdma/mesh.h"
#include "runners/rdma/traffic.h"
#include "runners/watchdog.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const NsrLoopback *loopback;
    NsrLoop *loop;
    pthread_barrier_t *together;
    pthread_t thread;
} Worker;

static void watch_until(double deadline, const char *step, const NsrRail *rail)
{
    if (deadline > 0)
        nsr_watch(deadline - nsr_now(), "%s %s", step, rail->port.name);
    else
        nsr_watch_end();
}

static NsrEndpoint *connect_to_itself(const NsrLoopback *loopback, NsrLoop *loop)
{
    NsrEndpointSpec spec = loopback->endpoint;

    spec.loopback = true;
    watch_until(loopback->setup_deadline, "registering memory and connecting on", loop->rail);
    if (nsr_rail_open(loop->rail, loopback->job, loopback->traffic.size, spec.queue_pairs, &loop->fault) != 0)
        return NULL;
    if (loopback->describes)
        nsr_rail_describe(loop->rail, loop->rail->port.name);
    return nsr_endpoint_create(loop->rail->region, &spec, &loop->fault);
}

/* A thread has no deadline while it waits for the others, so that the watchdog names the one that hangs. */
static void wait_for_others(const Worker *worker)
{
    nsr_watch_end();
    pthread_barrier_wait(worker->together);
}

static void *work(void *data)
{
    const Worker *worker = data;
    const NsrLoopback *loopback = worker->loopback;
    NsrLoop *loop = worker->loop;
    NsrEndpoint *endpoint = connect_to_itself(loopback, loop);
    NsrTransfer transfer = {0};

    wait_for_others(worker);
    watch_until(loopback->deadline, "the loopback on", loop->rail);
    if (!endpoint)
        loop->outcome = NSR_LOOP_NOT_CONNECTED;
    else if (nsr_stream(endpoint, &loopback->traffic, NSR_BOTH, &transfer, &loop->fault) != 0)
        loop->outcome = NSR_LOOP_BROKE;
    else
        loop->outcome = NSR_LOOP_MEASURED;
    loop->gigabits = nsr_gigabits(&transfer);

    wait_for_others(worker);
    watch_until(loopback->deadline, "closing", loop->rail);
    nsr_endpoint_destroy(endpoint);
    nsr_rail_close(loop->rail);
    nsr_watch_end();
    return NULL;
}

/* One at a time, since a driver may keep every thread waiting for the one GPU that hangs. */
static void start_gpus(const NsrLoopback *loopback, const NsrLoop *loops, size_t count)
{
    for (size_t i = 0; i < count && loops[i].rail->memory != NSR_MEMORY_HOST; i++) {
        const NsrRail *rail = loops[i].rail;

        nsr_watch(loopback->setup_deadline - nsr_now(), "starting GPU %d (%s) for %s", rail->gpu,
                  rail->gpu_bus_id, rail->port.name);
        nsr_gpu_use(rail->memory, rail->gpu);
    }
    nsr_watch_end();
}

void nsr_loopback_measure(const NsrLoopback *loopback, NsrLoop *loops, size_t count)
{
    Worker *workers = nsr_alloc(count, sizeof *workers);
    pthread_barrier_t together;

    start_gpus(loopback, loops, count);
    pthread_barrier_init(&together, NULL, (unsigned)count);
    for (size_t i = 0; i < count; i++) {
        workers[i] = (Worker){.loopback = loopback, .loop = &loops[i], .together = &together};

        const int error = pthread_create(&workers[i].thread, NULL, work, &workers[i]);
        if (error) {
            nsr_fail(NSR_RESOURCES, "cannot start a thread for %s: %s", loops[i].rail->port.name,
                     strerror(error));
            nsr_group_abort(loopback->job->group);
        }
    }
    for (size_t i = 0; i < count; i++)
        pthread_join(workers[i].thread, NULL);
    pthread_barrier_destroy(&together);
    free(workers);
}

static int measure_size(const NsrJob *job, const NsrRails *rails, size_t index)
{
    const size_t size = job->sizes[index];
    NsrLoopback loopback = {
        .job = job,
        .endpoint = nsr_stream_endpoint_of(job),
        .traffic = nsr_traffic_of(job, (NsrOp)nsr_job_choice(job, "op"), size, 0),
        .setup_deadline = nsr_now() + NSR_SETUP_SECONDS,
        .describes = index == 0,
    };
    NsrLoop *loops = nsr_alloc(rails->count, sizeof *loops);
    int status = 0;

    loopback.endpoint.patience = nsr_job_number(job, "patience");
    for (size_t i = 0; i < rails->count; i++)
        loops[i].rail = &rails->at[i];
    nsr_loopback_measure(&loopback, loops, rails->count);
    for (const NsrLoop *loop = loops; loop < loops + rails->count; loop++)
        if ((loop->outcome == NSR_LOOP_MEASURED
                 ? nsr_metric("bandwidth", (long long)size, loop->rail->port.name, loop->gigabits)
                 : nsr_fault_report(&loop->fault)) != 0)
            status = -1;
    free(loops);
    return status;
}

static int measure_sizes(const NsrJob *job, const NsrRails *rails)
{
    const bool locks = nsr_job_flag(job, "lock_clocks");

    nsr_watch(NSR_SETUP_SECONDS, "locking the GPU clocks");
    int status = locks ? nsr_clocks_lock() : 0;
    for (size_t i = 0; i < job->size_count && status == 0; i++)
        status = measure_size(job, rails, i);
    nsr_watch(NSR_SETUP_SECONDS, "restoring the GPU clocks");
    return locks && nsr_clocks_restore() != 0 ? -1 : status;
}

int nsr_rdma_loopback(NsrJob *job)
{
    NsrRails rails = {0};
    char **names = nsr_job_list(job, nsr_job_has(job, "device") ? "device" : "only_devices", NULL);

    nsr_watch(NSR_SETUP_SECONDS, "finding the HCAs and GPUs");
    const bool done = nsr_rails_list_active(job, names, true, &rails) == 0 &&
                      nsr_rails_place(job, &rails, job->memory) == 0 && measure_sizes(job, &rails) == 0;
    free(rails.at);
    free(names);
    return done ? 0 : -1;
}
#endif
