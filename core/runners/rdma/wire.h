/* wire.h: the inside of the verbs layer, shared by its files. */
#pragma once
#include "runners/rdma/verbs.h"

#include <infiniband/verbs.h>

struct NsrHca {
    NsrPort port;
    NsrRoute route;
    uint16_t pkey_index;
    uint8_t service_level, traffic_class;
    struct ibv_context *context;
    struct ibv_pd *domain;
    struct ibv_device_attr limits;
};

/* The buffer holds the source and then the sinks, a stride apart. The source holds the seed's pattern. */
struct NsrRegion {
    NsrHca *hca;
    NsrBuffer buffer;
    struct ibv_mr *registration;
    const char *method;
    size_t size, stride;
    unsigned sinks;
    uint64_t seed;
};

/* One queue pair and its accounts. */
typedef struct {
    struct ibv_qp *sender, *receiver; /* the same, except in loopback */
    size_t sink;                      /* an offset in the region */
    unsigned in_flight;               /* work requests posted and not known to be complete */
    unsigned unreported;              /* those of them since the last that will give a completion */
    unsigned spent_receives;
    long completed;         /* data messages sent */
    long messages, signals; /* arrived, and not yet taken */
} NsrLane;

/* Work requests go to the HCA in chains of up to this many, which costs one doorbell. */
#define NSR_CHAIN 16

/* The send queue is this much longer than the depth, so that signals and unreported messages fit. */
#define NSR_SPARE_SENDS (2 * NSR_CHAIN)

struct NsrEndpoint {
    NsrRegion *region;
    NsrEndpointSpec spec;
    struct ibv_cq *queue;
    unsigned receives, max_inline;
    uint32_t first_packet;
    NsrAddress peer;
    char peer_name[NSR_HOST_MAX + 96];
    size_t expected_size; /* of the messages that may arrive */
    NsrLane lanes[NSR_MAX_QUEUE_PAIRS];
};

/* Fills the fault for a verbs call that failed with this errno, and points at `ulimit -l` if that can be why.
 */
int nsr_wire_refused(const NsrHca *hca, const char *action, int error, NsrFault *fault);

/* Posts again the receives that a lane has used up. */
int nsr_wire_replenish(const NsrEndpoint *endpoint, NsrLane *lane, NsrFault *fault);

/* A chain of equal messages, built once so that posting does no more than ring the doorbell. */
typedef struct {
    struct ibv_send_wr requests[NSR_CHAIN];
    struct ibv_sge piece;
    NsrLane *lane;
} NsrChain;

void nsr_chain_build(NsrChain *chain, NsrEndpoint *endpoint, unsigned lane, NsrOp op, size_t size,
                     bool may_inline);

/* Posts count messages. If report is set the last gives a completion, and adds them to lane->completed. */
int nsr_chain_post(NsrChain *chain, NsrEndpoint *endpoint, unsigned count, bool report, NsrFault *fault);

/* Tells the peer that a long stream is still moving. */
int nsr_wire_reassure(NsrEndpoint *endpoint, NsrFault *fault);

/* One turn of a loop that waits: polls, and fails once nothing has happened for too long. */
typedef struct {
    const char *what; /* "a signal" */
    double patience;  /* 0 for the endpoint's */
    bool dozes;       /* nothing that is timed depends on this side, so it leaves the CPU to others */
    unsigned idle_turns;
    double idle_since;
} NsrWait;

int nsr_wire_turn(NsrEndpoint *endpoint, NsrWait *wait, NsrFault *fault);

/* Signals the peer and awaits its signal. Afterwards all that either side sent has arrived, and neither
 * needs the other any more. */
int nsr_wire_meet(NsrEndpoint *endpoint, NsrWait *wait, NsrFault *fault);

/* Makes the sinks differ from what the peer will send, and later checks that they hold it. */
int nsr_wire_spoil(const NsrEndpoint *endpoint, size_t size, NsrFault *fault);
int nsr_wire_verify(const NsrEndpoint *endpoint, size_t size, NsrFault *fault);
