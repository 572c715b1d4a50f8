#include "runners/rdma/verbs.h"

#ifdef NSR_HAVE_VERBS
#include "runners/clock.h"
#include "runners/rdma/samples.h"
#include "runners/rdma/wire.h"

#include <assert.h>
#include <stdlib.h>

#define WARMUP_ROUNDS 100
#define WARMUP_SECONDS 0.05

/* For traffic that only a time limits. */
#define MAX_SAMPLES 1000000

/* How often to look at the last byte between polls of the completion queue, which shows only failures. */
#define LOOKS_PER_TURN 16

/* One end of one exchange. A plain write gives the receiver no completion, so it carries the round's mark
 * in its last byte, and the receiver watches that. */
typedef struct {
    NsrEndpoint *endpoint;
    NsrChain chain;
    NsrOp op;
    volatile unsigned char *sent_mark, *arrived_mark; /* NULL unless the op is a plain write */
    unsigned char covered;                            /* the byte of the pattern that sent_mark replaced */
    bool finished;
} Side;

static unsigned char mark_of(long round)
{
    return (unsigned char)(1 + round % 255);
}

static int prepare(Side *side, NsrEndpoint *endpoint, const NsrTraffic *traffic, NsrFault *fault)
{
    const NsrBuffer *buffer = &endpoint->region->buffer;

    assert(traffic->size > 0 && traffic->size <= endpoint->region->size && endpoint->spec.queue_pairs == 1);
    side->endpoint = endpoint;
    side->op = traffic->op == NSR_OP_WRITE && buffer->memory != NSR_MEMORY_HOST ? NSR_OP_WRITE_IMMEDIATE
                                                                                : traffic->op;
    endpoint->expected_size = traffic->size;
    endpoint->lanes[0].messages = endpoint->lanes[0].completed = 0;
    nsr_chain_build(&side->chain, endpoint, 0, side->op, traffic->size, true);
    if (traffic->validate && nsr_wire_spoil(endpoint, traffic->size, fault) != 0)
        return -1;
    if (side->op == NSR_OP_WRITE) {
        side->sent_mark = (unsigned char *)buffer->data + traffic->size - 1;
        side->arrived_mark = side->sent_mark + endpoint->lanes[0].sink;
        side->covered = *side->sent_mark;
        *side->arrived_mark = 0;
    }
    return nsr_wire_meet(endpoint, &(NsrWait){.what = "the start of a ping-pong"}, fault);
}

static void restore_source(const Side *side)
{
    if (side->sent_mark)
        *side->sent_mark = side->covered;
}

static int finish(const Side *side, const NsrTraffic *traffic, bool received, NsrFault *fault)
{
    NsrWait wait = {.what = "the end of a ping-pong", .dozes = true};

    if (nsr_wire_meet(side->endpoint, &wait, fault) != 0)
        return -1;
    if (!traffic->validate || !received)
        return 0;
    return nsr_wire_verify(side->endpoint, traffic->size - (side->arrived_mark != NULL), fault);
}

static int send_round(Side *side, long round, NsrFault *fault)
{
    if (side->sent_mark)
        *side->sent_mark = mark_of(round);
    return nsr_chain_post(&side->chain, side->endpoint, 1, side->op == NSR_OP_READ, fault);
}

static bool has_arrived(const Side *side, long round)
{
    const NsrLane *lane = side->chain.lane;

    if (!side->arrived_mark)
        return (side->op == NSR_OP_READ ? lane->completed : lane->messages) > round;
    for (int look = 0; look < LOOKS_PER_TURN; look++)
        if (*side->arrived_mark == mark_of(round))
            return true;
    return false;
}

/* A client says that it has finished with a signal, which is left for finish() to take. */
static int receive_round(Side *side, long round, NsrFault *fault)
{
    NsrWait wait = {.what = "a message"};

    while (!has_arrived(side, round)) {
        side->finished = side->chain.lane->signals > 0 && side->op != NSR_OP_READ;
        if (side->finished)
            break;
        if (nsr_wire_turn(side->endpoint, &wait, fault) < 0)
            return -1;
    }
    return 0;
}

static bool is_warm(const NsrTraffic *traffic, long rounds, double seconds)
{
    if (traffic->warmup == NSR_AUTOMATIC)
        return rounds >= WARMUP_ROUNDS || seconds > WARMUP_SECONDS;
    return rounds >= traffic->warmup;
}

/* The server of reads sees none of them. */
static int reassure_server(const Side *side, double now, double *last, NsrFault *fault)
{
    if (side->op != NSR_OP_READ || now - *last < side->endpoint->spec.patience / 4)
        return 0;
    *last = now;
    return nsr_wire_reassure(side->endpoint, fault);
}

/* Returns how many round trips it timed, or -1. */
static long lead(Side *side, const NsrTraffic *traffic, double *samples, long capacity, NsrFault *fault)
{
    const double start = nsr_now();
    double before = start, reassured = start, spent = 0;
    long count = 0;

    for (long round = 0; count < capacity && (traffic->seconds == 0 || spent < traffic->seconds); round++) {
        if (send_round(side, round, fault) != 0 || receive_round(side, round, fault) != 0)
            return -1;

        const double now = nsr_now();
        if (is_warm(traffic, round, before - start))
            spent += samples[count++] = now - before;
        before = now;
        if (reassure_server(side, now, &reassured, fault) != 0)
            return -1;
    }
    return count;
}

int nsr_pingpong(NsrEndpoint *endpoint, const NsrTraffic *traffic, NsrLatency *latency, NsrFault *fault)
{
    const long capacity = traffic->count > 0 ? traffic->count : MAX_SAMPLES;
    double *samples = nsr_alloc((size_t)capacity, sizeof *samples);
    Side side = {0};
    const long count =
        prepare(&side, endpoint, traffic, fault) == 0 ? lead(&side, traffic, samples, capacity, fault) : -1;
    const int status = count > 0 ? finish(&side, traffic, true, fault) : -1;

    restore_source(&side);
    if (status == 0) {
        const double legs = traffic->op == NSR_OP_READ ? 1 : 2;
        const NsrLatency trips = nsr_samples_summarise(samples, (size_t)count);

        *latency = (NsrLatency){trips.median / legs, trips.p99 / legs};
    }
    free(samples);
    return status;
}

static int answer(Side *sides, size_t count, NsrFault *fault)
{
    for (long round = 0;; round++) {
        size_t active = 0;

        for (size_t i = 0; i < count; i++) {
            if (!sides[i].finished && receive_round(&sides[i], round, fault) != 0)
                return -1;
            active += !sides[i].finished;
        }
        if (active == 0)
            return 0;
        for (size_t i = 0; i < count; i++)
            if (!sides[i].finished && send_round(&sides[i], round, fault) != 0)
                return -1;
    }
}

int nsr_pingpong_serve(NsrEndpoint *const *clients, size_t count, const NsrTraffic *traffic, NsrFault *fault)
{
    const bool answers = traffic->op != NSR_OP_READ;
    Side *sides = nsr_alloc(count, sizeof *sides);
    int status = 0;

    for (size_t i = 0; i < count && status == 0; i++)
        status = prepare(&sides[i], clients[i], traffic, fault);
    if (status == 0 && answers)
        status = answer(sides, count, fault);
    for (size_t i = 0; i < count && status == 0; i++)
        status = finish(&sides[i], traffic, answers, fault);
    restore_source(&sides[0]);
    free(sides);
    return status;
}
#endif
