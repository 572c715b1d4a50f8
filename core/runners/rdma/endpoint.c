#include "runners/rdma/verbs.h"

#ifdef NSR_HAVE_VERBS
#include "runners/clock.h"
#include "runners/rdma/wire.h"

#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    DEFAULT_DEPTH = 128,
    DEFAULT_PATIENCE = 10,
    ACK_TIMEOUT = 14, /* 67 ms */
    RETRIES = 6,      /* Soft-RoCE takes 7 to mean for ever */
    RNR_TIMER = 12,   /* 0.64 ms */
    RNR_FOR_EVER = 7,
    HOP_LIMIT = 64,
    PACKET_NUMBER_MASK = 0xffffff,
    FULL_MEMBER = 0x8000,
};

static unsigned send_queue_length(const NsrEndpoint *endpoint)
{
    return endpoint->spec.depth + NSR_SPARE_SENDS;
}

/* Four receives for each send, as perftest has, or as many as the HCA's queues hold. */
static int create_queue(NsrEndpoint *endpoint, NsrFault *fault)
{
    const NsrHca *hca = endpoint->region->hca;
    const unsigned lanes = endpoint->spec.queue_pairs, sends = send_queue_length(endpoint);
    const unsigned share = (unsigned)hca->limits.max_cqe / lanes, longest = (unsigned)hca->limits.max_qp_wr;

    if (sends > longest || 2 * sends > share)
        return nsr_fault_set(fault, NSR_RESOURCES,
                             "the queues of %s are too short for depth %u with queue_pairs %u; lower either",
                             hca->port.name, endpoint->spec.depth, lanes);
    endpoint->receives = MIN(MAX(4 * endpoint->spec.depth, 2 * NSR_CHAIN), MIN(share - sends, longest));
    endpoint->queue = ibv_create_cq(hca->context, (int)(lanes * (sends + endpoint->receives)), NULL, NULL, 0);
    return endpoint->queue ? 0 : nsr_wire_refused(hca, "create a completion queue", errno, fault);
}

/* No call tells how much an HCA can inline, so try perftest's amount and then less. */
static int create_queue_pair(NsrEndpoint *endpoint, struct ibv_qp **pair, NsrFault *fault)
{
    static const unsigned inline_sizes[] = {236, 96, 32, 0};
    const NsrHca *hca = endpoint->region->hca;

    for (size_t i = 0; !*pair && i < sizeof inline_sizes / sizeof inline_sizes[0]; i++) {
        struct ibv_qp_init_attr shape = {
            .send_cq = endpoint->queue,
            .recv_cq = endpoint->queue,
            .cap = {send_queue_length(endpoint), endpoint->receives, 1, 1, inline_sizes[i]},
            .qp_type = IBV_QPT_RC,
        };

        endpoint->max_inline = inline_sizes[i];
        *pair = ibv_create_qp(hca->domain, &shape);
    }
    if (!*pair)
        return nsr_wire_refused(hca, "create a queue pair", errno, fault);

    struct ibv_qp_attr initial = {
        .qp_state = IBV_QPS_INIT,
        .pkey_index = hca->pkey_index,
        .port_num = (uint8_t)hca->port.number,
        .qp_access_flags = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ,
    };
    const int error =
        ibv_modify_qp(*pair, &initial, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
    return error ? nsr_wire_refused(hca, "initialise a queue pair", error, fault) : 0;
}

static int create_lane(NsrEndpoint *endpoint, unsigned index, NsrFault *fault)
{
    NsrLane *lane = &endpoint->lanes[index];

    lane->sink = endpoint->region->stride * (1 + endpoint->spec.first_sink + index);
    lane->spent_receives = endpoint->receives;
    if (create_queue_pair(endpoint, &lane->sender, fault) != 0)
        return -1;
    if (!endpoint->spec.loopback)
        lane->receiver = lane->sender;
    else if (create_queue_pair(endpoint, &lane->receiver, fault) != 0)
        return -1;
    return nsr_wire_replenish(endpoint, lane, fault);
}

static struct ibv_ah_attr path_to(const NsrHca *hca, const NsrRoute *to)
{
    struct ibv_ah_attr path = {
        .dlid = to->lid, .sl = hca->service_level, .port_num = (uint8_t)hca->port.number};
    const size_t prefix = sizeof to->gid / 2;

    /* A LID is enough only within one InfiniBand subnet. */
    if (to->ethernet || to->needs_grh || hca->route.needs_grh || hca->route.gid_index != 0 ||
        memcmp(to->gid, hca->route.gid, prefix) != 0) {
        path.is_global = 1;
        path.grh.sgid_index = hca->route.gid_index;
        path.grh.traffic_class = hca->traffic_class;
        path.grh.hop_limit = HOP_LIMIT;
        memcpy(path.grh.dgid.raw, to->gid, sizeof to->gid);
    }
    return path;
}

static enum ibv_mtu mtu_code(unsigned bytes)
{
    enum ibv_mtu code = IBV_MTU_256;

    while (code < IBV_MTU_4096 && 128U << (code + 1) <= bytes)
        code++;
    return code;
}

static int connect_queue_pair(const NsrEndpoint *endpoint, struct ibv_qp *pair, uint32_t number,
                              NsrFault *fault)
{
    const NsrHca *hca = endpoint->region->hca;
    const NsrAddress *peer = &endpoint->peer;
    struct ibv_qp_attr receiving = {
        .qp_state = IBV_QPS_RTR,
        .path_mtu = mtu_code(MIN(hca->route.mtu, peer->route.mtu)),
        .dest_qp_num = number,
        .rq_psn = peer->first_packet,
        .max_dest_rd_atomic = hca->route.reads,
        .min_rnr_timer = RNR_TIMER,
        .ah_attr = path_to(hca, &peer->route),
    };
    struct ibv_qp_attr sending = {
        .qp_state = IBV_QPS_RTS,
        .sq_psn = endpoint->first_packet,
        .timeout = ACK_TIMEOUT,
        .retry_cnt = RETRIES,
        .rnr_retry = RNR_FOR_EVER,
        .max_rd_atomic = (uint8_t)MIN(hca->limits.max_qp_init_rd_atom, peer->route.reads),
    };
    int error = ibv_modify_qp(pair, &receiving,
                              IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                                  IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);

    if (error == 0)
        error = ibv_modify_qp(pair, &sending,
                              IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
                                  IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC);
    if (error == 0)
        return 0;
    return nsr_fault_set(fault, NSR_RESOURCES, "%s finds no path to %s from GID index %u: %s", hca->port.name,
                         endpoint->peer_name, hca->route.gid_index, strerror(error));
}

/* Catches what would otherwise show only as a peer that does not answer. */
static int check_compatible(const NsrEndpoint *endpoint, NsrFault *fault)
{
    const NsrHca *hca = endpoint->region->hca;
    const NsrRoute *own = &hca->route, *peer = &endpoint->peer.route;

    if (own->ethernet != peer->ethernet)
        return nsr_fault_set(fault, NSR_RESOURCES, "of %s and %s, one is InfiniBand and the other Ethernet",
                             hca->port.name, endpoint->peer_name);
    if ((own->pkey | FULL_MEMBER) != (peer->pkey | FULL_MEMBER) || !((own->pkey | peer->pkey) & FULL_MEMBER))
        return nsr_fault_set(
            fault, NSR_RESOURCES,
            "%s (pkey 0x%04x) cannot talk to %s (pkey 0x%04x): they need one partition, with "
            "one of them a full member; set pkey",
            hca->port.name, own->pkey, endpoint->peer_name, peer->pkey);
    return 0;
}

int nsr_endpoint_connect(NsrEndpoint *endpoint, const NsrAddress *peer, const char *peer_name,
                         NsrFault *fault)
{
    assert(peer->queue_pairs == endpoint->spec.queue_pairs);
    endpoint->peer = *peer;
    snprintf(endpoint->peer_name, sizeof endpoint->peer_name, "%s", peer_name);
    if (check_compatible(endpoint, fault) != 0)
        return -1;
    for (unsigned i = 0; i < endpoint->spec.queue_pairs; i++) {
        const NsrLane *lane = &endpoint->lanes[i];

        if (connect_queue_pair(endpoint, lane->sender, peer->numbers[i], fault) != 0 ||
            (endpoint->spec.loopback &&
             connect_queue_pair(endpoint, lane->receiver, lane->sender->qp_num, fault) != 0))
            return -1;
    }
    return 0;
}

NsrAddress nsr_endpoint_address(const NsrEndpoint *endpoint)
{
    const NsrRegion *region = endpoint->region;
    NsrAddress address;

    memset(&address, 0, sizeof address);
    address.route = region->hca->route;
    address.source = (uintptr_t)region->buffer.data;
    address.first_sink = address.source + endpoint->lanes[0].sink;
    address.stride = region->stride;
    address.seed = region->seed;
    address.key = region->registration->rkey;
    address.first_packet = endpoint->first_packet;
    address.queue_pairs = endpoint->spec.queue_pairs;
    for (unsigned i = 0; i < address.queue_pairs; i++)
        address.numbers[i] = endpoint->lanes[i].receiver->qp_num;
    return address;
}

static int build(NsrEndpoint *endpoint, NsrFault *fault)
{
    if (create_queue(endpoint, fault) != 0)
        return -1;
    for (unsigned i = 0; i < endpoint->spec.queue_pairs; i++)
        if (create_lane(endpoint, i, fault) != 0)
            return -1;
    if (!endpoint->spec.loopback)
        return 0;

    const NsrAddress own = nsr_endpoint_address(endpoint);
    return nsr_endpoint_connect(endpoint, &own, "itself", fault);
}

NsrEndpoint *nsr_endpoint_create(NsrRegion *region, const NsrEndpointSpec *spec, NsrFault *fault)
{
    NsrEndpoint *endpoint = nsr_alloc(1, sizeof *endpoint);

    endpoint->region = region;
    endpoint->spec = *spec;
    endpoint->spec.queue_pairs = MAX(spec->queue_pairs, 1);
    endpoint->spec.depth = spec->depth ? spec->depth : DEFAULT_DEPTH;
    endpoint->spec.patience = spec->patience > 0 ? spec->patience : DEFAULT_PATIENCE;
    /* It differs each time, so that a late packet for an earlier queue pair of the same number is not taken.
     */
    endpoint->first_packet = (uint32_t)((uint64_t)(nsr_now() * 1e9) & PACKET_NUMBER_MASK);
    assert(endpoint->spec.queue_pairs <= NSR_MAX_QUEUE_PAIRS &&
           spec->first_sink + endpoint->spec.queue_pairs <= region->sinks);
    if (build(endpoint, fault) == 0)
        return endpoint;
    nsr_endpoint_destroy(endpoint);
    return NULL;
}

void nsr_endpoint_destroy(NsrEndpoint *endpoint)
{
    if (!endpoint)
        return;
    for (unsigned i = 0; i < endpoint->spec.queue_pairs; i++) {
        const NsrLane *lane = &endpoint->lanes[i];

        if (lane->sender)
            ibv_destroy_qp(lane->sender);
        if (lane->receiver && lane->receiver != lane->sender)
            ibv_destroy_qp(lane->receiver);
    }
    if (endpoint->queue)
        ibv_destroy_cq(endpoint->queue);
    free(endpoint);
}
#endif
