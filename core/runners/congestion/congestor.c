/* Each pattern carries its own news of stopping, so that no collective interrupts the load and it ends within
 * an iteration, however slow the fabric. */
#include "runners/record.h"

#ifdef NSR_HAVE_MPI
#include "runners/clock.h"
#include "runners/congestion/congestor.h"

#include <math.h>
#include <stdlib.h>

enum { ROOT };
enum { TAG_MORE, TAG_LAST };

#define POLL_SECONDS 1e-3

struct NsrLoad {
    const NsrTeam *team;
    int message;
    NsrBuffer send, receive;

    /* Of the current run. */
    double start, seconds, next_poll;
    MPI_Request *request;
    NsrTimeline *timeline;
    bool stop;
};

/* Records what has arrived, and looks whether it is time to stop. */
static void delivered(NsrLoad *load, int messages)
{
    double time = nsr_now() - load->start;

    nsr_timeline_add(load->timeline, time, (double)messages * load->message);
    if (!load->stop && time >= load->seconds && time >= load->next_poll) {
        int complete = 0;

        MPI_Test(load->request, &complete, MPI_STATUS_IGNORE);
        load->stop = complete;
        load->next_poll = time + POLL_SECONDS;
    }
}

/* Every rank hears from every other in an iteration, so all see the same last tag. */
static void alltoall(NsrLoad *load)
{
    int rank = load->team->rank, size = load->team->size;
    bool power_of_two = (size & (size - 1)) == 0;

    for (bool last = false; !last;) {
        int tag = load->stop ? TAG_LAST : TAG_MORE;

        last = load->stop;
        for (int step = 1; step < size; step++) {
            int to = power_of_two ? rank ^ step : (rank + step) % size;
            int from = power_of_two ? to : (rank + size - step) % size;
            MPI_Status status;

            MPI_Sendrecv(load->send.data, load->message, MPI_BYTE, to, tag, load->receive.data, load->message,
                         MPI_BYTE, from, MPI_ANY_TAG, load->team->slice, &status);
            last |= status.MPI_TAG == TAG_LAST;
            delivered(load, 1);
        }
    }
}

static void incast_receive(NsrLoad *load)
{
    int count = load->team->size - 1;
    int *senders = nsr_alloc((size_t)count, sizeof *senders);
    MPI_Request *requests = nsr_alloc((size_t)count, sizeof(MPI_Request));
    MPI_Status *statuses = nsr_alloc((size_t)count, sizeof *statuses);

    for (int i = 0; i < count; i++)
        senders[i] = i + 1;
    while (count > 0) {
        for (int i = 0; i < count; i++)
            MPI_Irecv((char *)load->receive.data + (size_t)i * (size_t)load->message, load->message, MPI_BYTE,
                      senders[i], MPI_ANY_TAG, load->team->slice, &requests[i]);
        MPI_Waitall(count, requests, statuses);
        delivered(load, count);
        for (int i = count - 1; i >= 0; i--)
            if (statuses[i].MPI_TAG == TAG_LAST)
                senders[i] = senders[--count];
    }
    free(statuses);
    free(requests);
    free(senders);
}

/* Returns the messages of a block: GPCNeT's 512, and fewer where the root would hold too many. */
static int incast_block(const NsrLoad *load)
{
    return (int)fmax(1, 512 * fmin(1, 4096.0 / load->message) * fmin(1, 32.0 / load->team->size));
}

/* Eager sends would pile up at the root without end. A block therefore ends with a synchronous send, which is
 * awaited a block later, so that the pipe stays full. */
static void incast_send(NsrLoad *load)
{
    MPI_Comm slice = load->team->slice;
    MPI_Request matched = MPI_REQUEST_NULL;
    int block = incast_block(load);

    for (long long sent = 1; !load->stop; sent++) {
        if (sent % block != 0) {
            MPI_Send(load->send.data, load->message, MPI_BYTE, ROOT, TAG_MORE, slice);
        } else {
            MPI_Wait(&matched, MPI_STATUS_IGNORE);
            MPI_Issend(load->send.data, load->message, MPI_BYTE, ROOT, TAG_MORE, slice, &matched);
        }
        delivered(load, 0);
    }
    MPI_Send(load->send.data, load->message, MPI_BYTE, ROOT, TAG_LAST, slice);
    MPI_Wait(&matched, MPI_STATUS_IGNORE);
}

static void incast(NsrLoad *load)
{
    if (load->team->rank == ROOT)
        incast_receive(load);
    else
        incast_send(load);
}

static void access_root(NsrLoad *load, bool put)
{
    MPI_Win window = load->team->window;
    int bytes = load->message;

    if (load->team->rank == ROOT)
        return;
    MPI_Win_lock(MPI_LOCK_SHARED, ROOT, 0, window);
    while (!load->stop) {
        if (put)
            MPI_Put(load->send.data, bytes, MPI_BYTE, ROOT, (MPI_Aint)load->team->rank * bytes, bytes,
                    MPI_BYTE, window);
        else
            MPI_Get(load->receive.data, bytes, MPI_BYTE, ROOT, 0, bytes, MPI_BYTE, window);
        MPI_Win_flush(ROOT, window);
        delivered(load, 1);
    }
    MPI_Win_unlock(ROOT, window);
}

static void put_incast(NsrLoad *load)
{
    access_root(load, true);
}

static void get_broadcast(NsrLoad *load)
{
    access_root(load, false);
}

const NsrCongestor nsr_congestors[NSR_CONGESTORS] = {
    [NSR_CONGESTOR_alltoall] = {"Alltoall", alltoall, .rooted = false},
    [NSR_CONGESTOR_incast] = {"Two-sided Incast", incast, .rooted = true},
    [NSR_CONGESTOR_put_incast] = {"Put Incast", put_incast, .rooted = true, .one_sided = true},
    [NSR_CONGESTOR_get_broadcast] = {"Get Bcast", get_broadcast, .rooted = true, .one_sided = true},
};

/* The root of an incast keeps a place for each sender. */
static size_t landing_bytes(const NsrJob *job, const NsrTeam *team, int incast_role)
{
    size_t message = (size_t)nsr_job_integer(job, "congestor_size");

    return team->role == incast_role && team->rank == ROOT ? message * (size_t)team->size : message;
}

size_t nsr_load_window_bytes(const NsrJob *job, const NsrTeam *team)
{
    return landing_bytes(job, team, NSR_CONGESTOR_put_incast);
}

NsrLoad *nsr_load_new(const NsrJob *job, const NsrTeam *team)
{
    NsrLoad *load = nsr_alloc(1, sizeof *load);

    *load = (NsrLoad){.team = team, .message = (int)nsr_job_integer(job, "congestor_size")};
    if (nsr_buffer_alloc(&load->send, NSR_MEMORY_HOST, 0, (size_t)load->message) == 0 &&
        nsr_buffer_alloc(&load->receive, NSR_MEMORY_HOST, 0,
                         landing_bytes(job, team, NSR_CONGESTOR_incast)) == 0)
        return load;
    nsr_load_free(load);
    return NULL;
}

void nsr_load_free(NsrLoad *load)
{
    if (!load)
        return;
    nsr_buffer_free(&load->receive);
    nsr_buffer_free(&load->send);
    free(load);
}

void nsr_load_run(NsrLoad *load, double seconds, MPI_Request *request, NsrTimeline *timeline)
{
    load->start = nsr_now();
    load->seconds = seconds;
    load->next_poll = 0;
    load->request = request;
    load->timeline = timeline;
    load->stop = false;
    if (load->team->size > 1)
        nsr_congestors[load->team->role].run(load);
}
#endif
