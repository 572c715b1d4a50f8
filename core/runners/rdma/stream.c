#include "runners/rdma/verbs.h"

#ifdef NSR_HAVE_VERBS
#include "runners/clock.h"
#include "runners/rdma/wire.h"

#include <assert.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

/* A full queue of large messages would take minutes to drain on a slow link. So a stream starts with this
 * many bytes in flight, and then keeps no more than will arrive within the horizon at the rate seen so far.
 */
#define FIRST_BYTES (1 << 20)
#define HORIZON_SECONDS 0.25

/* Only small messages gain from sharing a doorbell and a completion. */
#define CHAIN_BYTES (64 << 10)

#define WARMUP_BYTES (64 << 10)
#define WARMUP_MESSAGES 2

typedef struct {
    NsrEndpoint *endpoint;
    const NsrTraffic *traffic;
    long quota;     /* messages for each lane; it follows the rate if there is a time limit */
    long window;    /* the most in flight on each */
    unsigned batch; /* messages to a chain */
    long longest_chain;
    double start, reassured;
    long posted[NSR_MAX_QUEUE_PAIRS];
    NsrChain chains[];
} Pump;

static long total_completed(const NsrEndpoint *endpoint)
{
    long total = 0;

    for (unsigned i = 0; i < endpoint->spec.queue_pairs; i++)
        total += endpoint->lanes[i].completed;
    return total;
}

/* expected is what a lane can send in the whole time allowed. */
static void set_limits(Pump *pump, double window, double expected)
{
    const NsrTraffic *traffic = pump->traffic;
    const long count = traffic->count > 0 ? traffic->count : LONG_MAX;

    pump->window = (long)MAX(1, MIN(window, pump->endpoint->spec.depth));
    pump->quota = traffic->seconds > 0 && expected < (double)count ? MAX(1, (long)expected) : count;
    /* Several chains are in flight, so that the HCA has work while one is replaced. */
    pump->batch = (unsigned)MAX(1, MIN(pump->window / 4, pump->longest_chain));
}

static double first_messages(const Pump *pump)
{
    return (double)FIRST_BYTES / (double)(pump->traffic->size * pump->endpoint->spec.queue_pairs);
}

static int follow_rate(Pump *pump, double now, NsrFault *fault)
{
    NsrEndpoint *endpoint = pump->endpoint;
    const long completed = total_completed(endpoint);
    const double rate = (double)completed / endpoint->spec.queue_pairs / (now - pump->start);

    if (completed > 0)
        set_limits(pump, MAX(rate * HORIZON_SECONDS, 2), rate * pump->traffic->seconds);
    if (now - pump->reassured < endpoint->spec.patience / 4)
        return 0;
    pump->reassured = now;
    return nsr_wire_reassure(endpoint, fault);
}

/* Returns 1 while messages are in flight, 0 when there are no more, or -1. */
static int top_up(Pump *pump, NsrFault *fault)
{
    NsrEndpoint *endpoint = pump->endpoint;
    bool busy = false;

    for (unsigned i = 0; i < endpoint->spec.queue_pairs; i++) {
        long count = 0;

        while ((count = MIN(pump->batch, pump->quota - pump->posted[i])) > 0 &&
               pump->posted[i] - endpoint->lanes[i].completed + count <= pump->window) {
            if (nsr_chain_post(&pump->chains[i], endpoint, (unsigned)count, true, fault) != 0)
                return -1;
            pump->posted[i] += count;
        }
        busy |= pump->posted[i] > endpoint->lanes[i].completed;
    }
    return busy;
}

static int run_pump(Pump *pump, NsrTransfer *transfer, NsrFault *fault)
{
    NsrWait wait = {.what = "an acknowledgement"};
    double now = pump->start = pump->reassured = nsr_now();
    int busy = 0;

    while ((busy = top_up(pump, fault)) > 0) {
        const long before = total_completed(pump->endpoint);

        while (total_completed(pump->endpoint) == before)
            if (nsr_wire_turn(pump->endpoint, &wait, fault) < 0)
                return -1;
        now = nsr_now();
        if (follow_rate(pump, now, fault) != 0)
            return -1;
    }
    transfer->bytes = (double)total_completed(pump->endpoint) * (double)pump->traffic->size;
    transfer->seconds = now - pump->start;
    return busy;
}

static int send_all(NsrEndpoint *endpoint, const NsrTraffic *traffic, NsrTransfer *transfer, NsrFault *fault)
{
    const unsigned lanes = endpoint->spec.queue_pairs;
    Pump *pump = nsr_alloc(1, sizeof *pump + lanes * sizeof pump->chains[0]);

    pump->endpoint = endpoint;
    pump->traffic = traffic;
    pump->longest_chain = (long)MIN(CHAIN_BYTES / traffic->size, NSR_CHAIN);
    set_limits(pump, first_messages(pump), first_messages(pump));
    for (unsigned i = 0; i < lanes; i++) {
        endpoint->lanes[i].completed = 0;
        nsr_chain_build(&pump->chains[i], endpoint, i, traffic->op, traffic->size, false);
    }

    const int status = run_pump(pump, transfer, fault);
    free(pump);
    return status;
}

static int run_phase(NsrEndpoint *endpoint, const NsrTraffic *traffic, NsrRole role, NsrTransfer *transfer,
                     NsrFault *fault)
{
    /* A reassurance may queue behind a message, so it can take twice as long as an acknowledgement. */
    NsrWait to_start = {.what = "the start of a stream"};
    NsrWait to_end = {.what = "more of a stream", .patience = 2 * endpoint->spec.patience};

    *transfer = (NsrTransfer){0};
    to_end.dozes = traffic->op != NSR_OP_SEND;
    endpoint->expected_size = traffic->size;
    if (nsr_wire_meet(endpoint, &to_start, fault) != 0 ||
        (role != NSR_PASSIVE && send_all(endpoint, traffic, transfer, fault) != 0))
        return -1;
    return nsr_wire_meet(endpoint, &to_end, fault);
}

static NsrTraffic warmup_for(const NsrTraffic *traffic)
{
    if (traffic->warmup == NSR_AUTOMATIC)
        return (NsrTraffic){
            .op = traffic->op, .size = MIN(traffic->size, WARMUP_BYTES), .count = WARMUP_MESSAGES};
    return (NsrTraffic){.op = traffic->op, .size = traffic->size, .count = traffic->warmup};
}

int nsr_stream(NsrEndpoint *endpoint, const NsrTraffic *traffic, NsrRole role, NsrTransfer *transfer,
               NsrFault *fault)
{
    const NsrTraffic warmup = warmup_for(traffic);
    const NsrRole sender = traffic->op == NSR_OP_READ ? NSR_PASSIVE : NSR_ACTIVE;
    const bool checks = traffic->validate && role != sender;

    assert(traffic->size > 0 && traffic->size <= endpoint->region->size);
    assert(traffic->count > 0 || traffic->seconds > 0);
    if ((warmup.count > 0 && run_phase(endpoint, &warmup, role, transfer, fault) != 0) ||
        (checks && nsr_wire_spoil(endpoint, traffic->size, fault) != 0) ||
        run_phase(endpoint, traffic, role, transfer, fault) != 0)
        return -1;
    return checks ? nsr_wire_verify(endpoint, traffic->size, fault) : 0;
}
#endif
