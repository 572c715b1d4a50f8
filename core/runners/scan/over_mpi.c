/* A meeting over MPI: round trips, then timed bursts in each direction. */
#include "runners/clock.h"
#include "runners/pattern.h"

#ifdef NSR_HAVE_MPI
#include "runners/scan/meeting.h"
#include "runners/scan/protocol.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    WINDOW = 8, /* messages in flight */
    FIRST_BYTES = 64 << 10,
    WANTED_BYTES = 1 << 20,
    LEAST_MESSAGES = 64,
    GROWTH = 4,
    BATCHES = 4, /* of round trips, for each burst that was ordered */
    MOST_TRIPS = 50,
};
/* A burst counts if it lasts this share of its time; shorter ones only find the size. */
#define LONG_ENOUGH 0.7
/* Bytes a second below which polling gains nothing, and only takes the CPU from the network stack. */
#define SLOW_LINK 1e8

typedef struct {
    const NsrJob *job;
    size_t size;
    double duration;
    NsrBuffer source, sinks;
} Link;

/* The sender announces each burst, and ends with one of no messages. */
typedef struct {
    long count;
    size_t size;
    double rate; /* of the burst before; at the end, the best */
} Burst;

static void close_link(void *state)
{
    Link *link = state;

    nsr_buffer_free(&link->source);
    nsr_buffer_free(&link->sinks);
    free(link);
}

static void *open_link(const NsrJob *job, int *rails)
{
    Link *link = nsr_alloc(1, sizeof *link);

    link->job = job;
    link->size = (size_t)nsr_job_integer(job, "size");
    link->duration = nsr_job_number(job, "duration");
    if (nsr_buffer_alloc(&link->source, NSR_MEMORY_HOST, 0, link->size) != 0 ||
        nsr_buffer_alloc(&link->sinks, NSR_MEMORY_HOST, 0, WINDOW * link->size) != 0) {
        close_link(link);
        return NULL;
    }
    nsr_pattern_fill(link->source.data, link->size, (uint64_t)job->group->rank);
    *rails = 1;
    return link;
}

static char *sink(const Link *link, long message)
{
    return (char *)link->sinks.data + (size_t)(message % WINDOW) * link->size;
}

static bool move_messages(const Link *link, NsrTalk *talk, const Burst *burst, bool sending)
{
    MPI_Request requests[WINDOW];

    talk->eager = burst->rate > SLOW_LINK;
    for (long i = 0; i < burst->count + WINDOW && !talk->failed; i++) {
        MPI_Request *request = &requests[i % WINDOW];

        if ((i >= WINDOW && !nsr_talk_wait(talk, request)) || i >= burst->count)
            continue;
        nsr_talk_check(talk, sending ? MPI_Isend(link->source.data, (int)burst->size, MPI_BYTE, talk->peer,
                                                 talk->tag + 1, MPI_COMM_WORLD, request)
                                     : MPI_Irecv(sink(link, i), (int)burst->size, MPI_BYTE, talk->peer,
                                                 talk->tag + 1, MPI_COMM_WORLD, request));
    }
    return !talk->failed;
}

/* Returns the seconds from the first message until the receiver has the last. */
static double time_burst(const Link *link, NsrTalk *talk, const Burst *burst)
{
    char signal = 0;

    nsr_talk_send(talk, burst, sizeof *burst);
    nsr_talk_receive(talk, &signal, 1);

    const double start = nsr_now();
    move_messages(link, talk, burst, true);
    nsr_talk_receive(talk, &signal, 1);
    return nsr_now() - start;
}

/* A shaped link that has rested lets its first bytes through at once. On a slow one they would be much of a
 * burst, so there it lasts longer. */
static double burst_seconds(const Link *link, double rate)
{
    return MAX(link->duration, MIN(WANTED_BYTES / rate, NSR_SCAN_MOST_BURSTS * link->duration));
}

/* Grows the bursts until they last long enough, so that a link of any speed takes about the same time. */
static double send_bursts(const Link *link, NsrTalk *talk, int ordered)
{
    NsrBursts timed = {0};
    double bytes = FIRST_BYTES, rate = 0;

    for (bool more = true; more && !talk->failed;) {
        const size_t size = (size_t)MIN((double)link->size, bytes / LEAST_MESSAGES);
        const Burst burst = {(long)(bytes / (double)size), size, rate};
        const double seconds = time_burst(link, talk, &burst);

        rate = (double)burst.count * (double)size / seconds;
        bytes = MAX(bytes, MIN(GROWTH * bytes, rate * burst_seconds(link, rate)));
        more = seconds < LONG_ENOUGH * burst_seconds(link, rate) ||
               nsr_bursts_add(&timed, link->job, ordered, rate, seconds);
    }
    nsr_talk_send(talk, &(Burst){.rate = timed.best}, sizeof(Burst));
    return timed.best;
}

/* Returns the sender's best rate. Checks the last window of each burst, outside its timing. */
static double receive_bursts(const Link *link, NsrTalk *talk, bool *intact)
{
    Burst burst = {0};

    while (nsr_talk_receive(talk, &burst, sizeof burst) && burst.count > 0) {
        const long checked = link->job->validate ? MIN(burst.count, WINDOW) : 0;

        for (long i = 0; i < checked; i++)
            nsr_pattern_spoil(sink(link, i), burst.size, (uint64_t)talk->peer);
        if (!nsr_talk_send(talk, "", 1) || !move_messages(link, talk, &burst, false) ||
            !nsr_talk_send(talk, "", 1))
            break;
        for (long i = 0; i < checked; i++)
            *intact &= nsr_pattern_verify(sink(link, i), burst.size, (uint64_t)talk->peer) == burst.size;
    }
    return burst.rate;
}

static double time_round_trip(NsrTalk *talk, char more)
{
    const double start = nsr_now();
    char echo = 0;

    nsr_talk_swap(talk, &more, &echo, 1);
    return nsr_now() - start;
}

/* Returns half of the quickest round trip, which other work on the nodes disturbs least. The pauses between
 * the batches let a busy node's scheduler deal the CPUs anew. */
static double time_round_trips(const Link *link, NsrTalk *talk, int bursts)
{
    double quickest = time_round_trip(talk, true); /* which opens the connection */

    for (int batch = 0; batch < BATCHES * bursts; batch++) {
        double spent = 0;

        for (int trip = 0; trip < MOST_TRIPS && spent < link->duration / (2 * BATCHES); trip++) {
            const double seconds = time_round_trip(talk, true);

            quickest = MIN(quickest, seconds);
            spent += seconds;
        }
        nsr_nap(link->duration);
    }
    time_round_trip(talk, false);
    return quickest / 2;
}

static void answer_round_trips(NsrTalk *talk)
{
    char more = 1;

    while (more && nsr_talk_receive(talk, &more, 1))
        nsr_talk_send(talk, &more, 1);
}

static bool meet(void *state, const NsrOrder *order)
{
    Link *link = state;
    NsrTalk talk = nsr_meeting_talk(link->job, order);
    NsrFigures figures = {.latency = 0};
    bool intact = true, intact_there = true;

    talk.eager = true;
    if (order->first)
        figures.latency = time_round_trips(link, &talk, order->bursts);
    else
        answer_round_trips(&talk);
    for (int turn = 0; turn < 2; turn++)
        figures.bandwidth[turn] = order->first == (turn == 0) ? send_bursts(link, &talk, order->bursts)
                                                              : receive_bursts(link, &talk, &intact);
    nsr_talk_swap(&talk, &intact, &intact_there, sizeof intact);

    if (talk.failed || !intact || !intact_there)
        snprintf(figures.fault, sizeof figures.fault, "%s",
                 talk.failed ? nsr_talk_fault(&talk) : "wrong data arrived");
    if (order->first || talk.failed)
        nsr_meeting_report(order, NULL, NULL, &figures);
    /* The old sinks stay with the messages that may yet arrive. */
    if (talk.failed && nsr_buffer_alloc(&link->sinks, NSR_MEMORY_HOST, 0, WINDOW * link->size) != 0)
        nsr_group_abort(link->job->group);
    return !talk.failed;
}

const NsrTransport nsr_scan_over_mpi = {.open = open_link, .meet = meet, .close = close_link, .slack = 1};
#endif
