#include "runners/rdma/verbs.h"

#ifdef NSR_HAVE_VERBS
#include "runners/rdma/wire.h"

#include "runners/clock.h"

#include <arpa/inet.h>
#include <sched.h>
#include <sys/param.h>

/* What the immediate of an arriving message says. A plain send is data too. */
typedef enum { KIND_DATA, KIND_SIGNAL, KIND_REASSURANCE } Kind;

/* A wait looks at the clock once in this many turns. Once it has been idle for longer than any healthy round
 * trip it also offers its CPU, which the peer or a software device may need. */
#define TURNS_PER_LOOK 64
#define SPIN_SECONDS 50e-6

/* A long wait sleeps between turns, for a share of its length that is too small to show in a figure. */
#define NAP_AFTER_SECONDS 5e-3
#define NAP_SHARE 0.01
#define LONGEST_NAP_SECONDS 1e-3
#define DOZE_SECONDS 5e-3

/* A work request's id holds its lane, how many requests its completion retires, and how many were data. */
static uint64_t request_id(size_t lane, unsigned retires, unsigned data)
{
    return (uint64_t)lane << 48 | (uint64_t)retires << 24 | data;
}

static size_t lane_index(const NsrEndpoint *endpoint, const NsrLane *lane)
{
    return (size_t)(lane - endpoint->lanes);
}

int nsr_wire_replenish(const NsrEndpoint *endpoint, NsrLane *lane, NsrFault *fault)
{
    const NsrRegion *region = endpoint->region;
    struct ibv_sge sink = {(uintptr_t)region->buffer.data + lane->sink, (uint32_t)region->size,
                           region->registration->lkey};
    struct ibv_recv_wr requests[NSR_CHAIN], *refused = NULL;

    for (size_t i = 0; i < NSR_CHAIN; i++)
        requests[i] =
            (struct ibv_recv_wr){request_id(lane_index(endpoint, lane), 0, 0),
                                 i + 1 < NSR_CHAIN ? &requests[i + 1] : NULL, &sink, region->size > 0};
    for (; lane->spent_receives >= NSR_CHAIN; lane->spent_receives -= NSR_CHAIN) {
        const int error = ibv_post_recv(lane->receiver, requests, &refused);

        if (error)
            return nsr_wire_refused(region->hca, "post a receive", error, fault);
    }
    return 0;
}

/* Posts the count requests from first to last. The queue would fill if none ever gave a completion. */
static int post(const NsrEndpoint *endpoint, NsrLane *lane, struct ibv_send_wr *first,
                struct ibv_send_wr *last, bool report, unsigned data, NsrFault *fault)
{
    const unsigned count = (unsigned)(last - first) + 1;
    struct ibv_send_wr *refused = NULL;

    lane->in_flight += count;
    lane->unreported += count;
    last->send_flags &= ~(unsigned)IBV_SEND_SIGNALED;
    if (report || lane->unreported >= NSR_CHAIN) {
        last->send_flags |= IBV_SEND_SIGNALED;
        last->wr_id = request_id(lane_index(endpoint, lane), lane->unreported, data);
        lane->unreported = 0;
    }

    const int error = ibv_post_send(lane->sender, first, &refused);
    return error ? nsr_wire_refused(endpoint->region->hca, "post a message", error, fault) : 0;
}

static int make_room(NsrEndpoint *endpoint, const NsrLane *lane, unsigned count, NsrFault *fault)
{
    NsrWait wait = {.what = "an acknowledgement"};

    while (lane->in_flight + count > endpoint->spec.depth + NSR_SPARE_SENDS)
        if (nsr_wire_turn(endpoint, &wait, fault) < 0)
            return -1;
    return 0;
}

static struct ibv_send_wr request_to(const NsrEndpoint *endpoint, size_t lane, enum ibv_wr_opcode opcode,
                                     Kind kind)
{
    const NsrAddress *peer = &endpoint->peer;

    return (struct ibv_send_wr){
        .opcode = opcode,
        .imm_data = htonl(kind),
        .wr.rdma = {opcode == IBV_WR_RDMA_READ ? peer->source : peer->first_sink + lane * peer->stride,
                    peer->key},
    };
}

void nsr_chain_build(NsrChain *chain, NsrEndpoint *endpoint, unsigned lane, NsrOp op, size_t size,
                     bool may_inline)
{
    static const enum ibv_wr_opcode opcodes[] = {
        [NSR_OP_WRITE] = IBV_WR_RDMA_WRITE,
        [NSR_OP_READ] = IBV_WR_RDMA_READ,
        [NSR_OP_SEND] = IBV_WR_SEND,
        [NSR_OP_WRITE_IMMEDIATE] = IBV_WR_RDMA_WRITE_WITH_IMM,
    };
    const NsrRegion *region = endpoint->region;
    const bool inlined = may_inline && op != NSR_OP_READ && region->buffer.memory == NSR_MEMORY_HOST &&
                         size <= endpoint->max_inline;

    chain->lane = &endpoint->lanes[lane];
    chain->piece =
        (struct ibv_sge){(uintptr_t)region->buffer.data + (op == NSR_OP_READ ? chain->lane->sink : 0),
                         (uint32_t)size, region->registration->lkey};
    for (size_t i = 0; i < NSR_CHAIN; i++) {
        struct ibv_send_wr *request = &chain->requests[i];

        *request = request_to(endpoint, lane, opcodes[op], KIND_DATA);
        request->next = i + 1 < NSR_CHAIN ? request + 1 : NULL;
        request->sg_list = &chain->piece;
        request->num_sge = 1;
        request->send_flags = inlined ? IBV_SEND_INLINE : 0;
    }
}

int nsr_chain_post(NsrChain *chain, NsrEndpoint *endpoint, unsigned count, bool report, NsrFault *fault)
{
    struct ibv_send_wr *end = chain->requests + NSR_CHAIN;

    if (make_room(endpoint, chain->lane, count, fault) != 0)
        return -1;
    return post(endpoint, chain->lane, end - count, end - 1, report, report ? count : 0, fault);
}

static int post_empty(NsrEndpoint *endpoint, unsigned index, enum ibv_wr_opcode opcode, Kind kind,
                      bool report, NsrFault *fault)
{
    struct ibv_send_wr request = request_to(endpoint, index, opcode, kind);
    NsrLane *lane = &endpoint->lanes[index];

    if (make_room(endpoint, lane, 1, fault) != 0)
        return -1;
    return post(endpoint, lane, &request, &request, report, 0, fault);
}

int nsr_wire_reassure(NsrEndpoint *endpoint, NsrFault *fault)
{
    return post_empty(endpoint, 0, IBV_WR_RDMA_WRITE_WITH_IMM, KIND_REASSURANCE, true, fault);
}

static int blame_completion(const NsrEndpoint *endpoint, enum ibv_wc_status status, NsrFault *fault)
{
    const NsrHca *hca = endpoint->region->hca;
    struct ibv_port_attr port;
    const char *meaning = "";

    if (ibv_query_port(hca->context, (uint8_t)hca->port.number, &port) == 0 && port.state != IBV_PORT_ACTIVE)
        meaning = ": its own port went down";
    else if (status == IBV_WC_RETRY_EXC_ERR)
        meaning = ": the peer is gone, or the path to it is cut";
    return nsr_fault_set(fault, NSR_CRASH, "%s lost its connection to %s (%s)%s", hca->port.name,
                         endpoint->peer_name, ibv_wc_status_str(status), meaning);
}

static int take_arrival(NsrEndpoint *endpoint, NsrLane *lane, const struct ibv_wc *completion,
                        NsrFault *fault)
{
    const uint32_t kind = completion->wc_flags & IBV_WC_WITH_IMM ? ntohl(completion->imm_data) : KIND_DATA;

    if (kind == KIND_DATA && completion->byte_len != endpoint->expected_size)
        return nsr_fault_set(fault, NSR_VALIDATION, "%s got %u bytes from %s in place of %zu",
                             endpoint->region->hca->port.name, completion->byte_len, endpoint->peer_name,
                             endpoint->expected_size);
    lane->messages += kind == KIND_DATA;
    lane->signals += kind == KIND_SIGNAL;
    return ++lane->spent_receives < NSR_CHAIN ? 0 : nsr_wire_replenish(endpoint, lane, fault);
}

/* Handles the completions that are there, and returns how many, or -1. */
static int take_completions(NsrEndpoint *endpoint, NsrFault *fault)
{
    struct ibv_wc completions[NSR_CHAIN];
    const int count = ibv_poll_cq(endpoint->queue, NSR_CHAIN, completions);

    if (count < 0)
        return nsr_fault_set(fault, NSR_CRASH, "the completion queue of %s failed",
                             endpoint->region->hca->port.name);
    for (const struct ibv_wc *completion = completions; completion < completions + count; completion++) {
        if (completion->status != IBV_WC_SUCCESS)
            return blame_completion(endpoint, completion->status, fault);

        NsrLane *lane = &endpoint->lanes[completion->wr_id >> 48];
        lane->in_flight -= (unsigned)(completion->wr_id >> 24) & 0xffffff;
        lane->completed += (long)(completion->wr_id & 0xffffff);
        if ((completion->opcode & IBV_WC_RECV) && take_arrival(endpoint, lane, completion, fault) != 0)
            return -1;
    }
    return count;
}

static void give_way(const NsrWait *wait, double idle)
{
    if (wait->dozes && idle > SPIN_SECONDS)
        nsr_sleep(DOZE_SECONDS);
    else if (idle > NAP_AFTER_SECONDS)
        nsr_sleep(MIN(idle * NAP_SHARE, LONGEST_NAP_SECONDS));
    else if (idle > SPIN_SECONDS)
        sched_yield();
}

int nsr_wire_turn(NsrEndpoint *endpoint, NsrWait *wait, NsrFault *fault)
{
    const int count = take_completions(endpoint, fault);

    if (count != 0) {
        wait->idle_turns = 0;
        wait->idle_since = 0;
        return count;
    }
    if (++wait->idle_turns % TURNS_PER_LOOK != 0)
        return 0;

    const double now = nsr_now(), patience = wait->patience > 0 ? wait->patience : endpoint->spec.patience;
    if (wait->idle_since == 0)
        wait->idle_since = now;
    if (now - wait->idle_since > patience)
        return nsr_fault_set(fault, NSR_TIMEOUT, "%s waited %.3g s in vain for %s from %s",
                             endpoint->region->hca->port.name, patience, wait->what, endpoint->peer_name);
    give_way(wait, now - wait->idle_since);
    return 0;
}

/* A signal goes down every lane, so that it arrives after all the data before it. */
int nsr_endpoint_signal(NsrEndpoint *endpoint, NsrFault *fault)
{
    for (unsigned i = 0; i < endpoint->spec.queue_pairs; i++)
        if (post_empty(endpoint, i, IBV_WR_RDMA_WRITE_WITH_IMM, KIND_SIGNAL, false, fault) != 0)
            return -1;
    return 0;
}

static bool take_signal(NsrEndpoint *endpoint)
{
    for (unsigned i = 0; i < endpoint->spec.queue_pairs; i++)
        if (endpoint->lanes[i].signals == 0)
            return false;
    for (unsigned i = 0; i < endpoint->spec.queue_pairs; i++)
        endpoint->lanes[i].signals--;
    return true;
}

static int await(NsrEndpoint *endpoint, NsrWait *wait, NsrFault *fault)
{
    while (!take_signal(endpoint))
        if (nsr_wire_turn(endpoint, wait, fault) < 0)
            return -1;
    return 0;
}

int nsr_endpoint_await(NsrEndpoint *endpoint, NsrFault *fault)
{
    return await(endpoint, &(NsrWait){.what = "a signal"}, fault);
}

int nsr_endpoint_try_await(NsrEndpoint *endpoint, NsrFault *fault)
{
    int count = 0;

    while ((count = take_completions(endpoint, fault)) > 0)
        continue;
    return count < 0 ? -1 : take_signal(endpoint);
}

int nsr_endpoint_flush(NsrEndpoint *endpoint, NsrFault *fault)
{
    NsrWait wait = {.what = "an acknowledgement"};

    for (unsigned i = 0; i < endpoint->spec.queue_pairs; i++) {
        const NsrLane *lane = &endpoint->lanes[i];

        if (lane->unreported > 0 && post_empty(endpoint, i, IBV_WR_RDMA_WRITE, KIND_DATA, true, fault) != 0)
            return -1;
        while (lane->in_flight > 0)
            if (nsr_wire_turn(endpoint, &wait, fault) < 0)
                return -1;
    }
    return 0;
}

int nsr_wire_meet(NsrEndpoint *endpoint, NsrWait *wait, NsrFault *fault)
{
    for (unsigned i = 0; i < endpoint->spec.queue_pairs; i++)
        if (post_empty(endpoint, i, IBV_WR_RDMA_WRITE_WITH_IMM, KIND_SIGNAL, true, fault) != 0)
            return -1;
    return await(endpoint, wait, fault) == 0 ? nsr_endpoint_flush(endpoint, fault) : -1;
}
#endif
