/* verbs.h: reliable connections over InfiniBand and RoCE. It exists only with NSR_HAVE_VERBS.
 *
 *     hca = nsr_hca_open(port, ...);                  once for each port (sysfs/port.h lists them)
 *     region = nsr_region_create(hca, ...);           once; endpoints that take turns may share it
 *     endpoint = nsr_endpoint_create(region, ...);    for each peer
 *     exchange nsr_endpoint_address(endpoint) with the peer
 *     nsr_endpoint_connect(endpoint, &theirs, ...);
 *     nsr_stream() and nsr_pingpong(), on both sides in the same order
 *
 * Only the two sides take part, and every wait has a deadline. A call that fails returns -1 or NULL and fills
 * the fault; after that an endpoint can only be destroyed. The functions that release accept NULL.
 */
#pragma once
#include "runners/buffer.h"
#include "runners/rdma/fault.h"
#include "runners/sysfs/port.h"

#define NSR_MAX_QUEUE_PAIRS 32
#define NSR_AUTOMATIC (-1)

typedef struct NsrHca NsrHca;
typedef struct NsrRegion NsrRegion;
typedef struct NsrEndpoint NsrEndpoint;

/* gid_index may be NSR_AUTOMATIC, and pkey 0 for the port's first partition. */
NsrHca *nsr_hca_open(const NsrPort *port, int gid_index, uint16_t pkey, NsrFault *fault);
void nsr_hca_close(NsrHca *hca);

/* For the endpoints that connect from now on. Both start at 0. */
void nsr_hca_set_priority(NsrHca *hca, uint8_t service_level, uint8_t traffic_class);

/* What was chosen for a port. */
typedef struct {
    uint8_t gid[16];
    uint16_t lid, pkey;
    uint16_t mtu; /* bytes */
    uint8_t gid_index;
    uint8_t reads; /* how many reads it serves at once */
    bool ethernet;
    bool needs_grh; /* as some virtual functions do on InfiniBand */
} NsrRoute;

NsrRoute nsr_hca_route(const NsrHca *hca);

/* Registers memory for messages of up to size bytes: one source, and a sink for each queue pair in use. */
NsrRegion *nsr_region_create(NsrHca *hca, NsrMemory memory, int gpu, size_t size, unsigned sinks,
                             NsrFault *fault);
void nsr_region_destroy(NsrRegion *region);

/* Returns "host", "dma-buf" or "peer-memory". */
const char *nsr_region_method(const NsrRegion *region);

typedef struct {
    unsigned queue_pairs; /* 0 for 1 */
    unsigned depth;       /* messages in flight on each; 0 for 128 */
    unsigned first_sink;  /* queue pair i receives into the region's sink first_sink + i */
    double patience;      /* seconds without progress after which a wait fails; 0 for 10 */
    bool loopback;        /* it is its own peer, through a second set of queue pairs, and starts connected */
} NsrEndpointSpec;

NsrEndpoint *nsr_endpoint_create(NsrRegion *region, const NsrEndpointSpec *spec, NsrFault *fault);
void nsr_endpoint_destroy(NsrEndpoint *endpoint);

/* Plain data, to be copied to the peer by any means. */
typedef struct {
    NsrRoute route;
    uint64_t source, first_sink, stride, seed;
    uint32_t key, first_packet, queue_pairs;
    uint32_t numbers[NSR_MAX_QUEUE_PAIRS];
} NsrAddress;

NsrAddress nsr_endpoint_address(const NsrEndpoint *endpoint);

/* peer_name goes into messages: "mlx5_0 on n2". A side that sends more than 0.4 s before the other has
 * connected finds it unreachable, so the two should meet again between connecting and measuring. */
int nsr_endpoint_connect(NsrEndpoint *endpoint, const NsrAddress *peer, const char *peer_name,
                         NsrFault *fault);

/* Signals carry no data and are counted, so a peer may be several ahead. */
int nsr_endpoint_signal(NsrEndpoint *endpoint, NsrFault *fault);
int nsr_endpoint_await(NsrEndpoint *endpoint, NsrFault *fault);     /* takes one */
int nsr_endpoint_try_await(NsrEndpoint *endpoint, NsrFault *fault); /* returns 1 if it took one, else 0 */

/* Waits until the peer's HCA has acknowledged every signal. The peer's endpoint must last until then. */
int nsr_endpoint_flush(NsrEndpoint *endpoint, NsrFault *fault);

#define NSR_OP_CHOICES "write|read|send"
typedef enum { NSR_OP_WRITE, NSR_OP_READ, NSR_OP_SEND, NSR_OP_WRITE_IMMEDIATE } NsrOp;

/* Both sides give the same. It ends at count or seconds, whichever comes first; one of them may be 0. */
typedef struct {
    NsrOp op;
    size_t size;
    long count; /* messages on each queue pair */
    double seconds;
    long warmup; /* messages beforehand, or NSR_AUTOMATIC for a few that take next to no time */
    bool validate;
} NsrTraffic;

/* The side that posts the work, the other side, or both at once. A loopback endpoint is NSR_BOTH. */
typedef enum { NSR_ACTIVE, NSR_PASSIVE, NSR_BOTH } NsrRole;

/* From the first post to the last completion. Both are 0 on a passive side. */
typedef struct {
    double bytes, seconds;
} NsrTransfer;

/* Wrong data is a fault only on the side where it arrives. At least one message is sent whatever the time. */
int nsr_stream(NsrEndpoint *endpoint, const NsrTraffic *traffic, NsrRole role, NsrTransfer *transfer,
               NsrFault *fault);

/* In seconds: half the round trip, but all of it for a read. */
typedef struct {
    double median, p99;
} NsrLatency;

/* One side leads and gets the figures; the other serves. With several clients, the server waits for a message
 * from all before it answers any; their endpoints must share a region, and differ in their sinks.
 * A write into GPU memory carries an immediate, since the CPU cannot watch for its last byte. */
int nsr_pingpong(NsrEndpoint *endpoint, const NsrTraffic *traffic, NsrLatency *latency, NsrFault *fault);
int nsr_pingpong_serve(NsrEndpoint *const *clients, size_t count, const NsrTraffic *traffic, NsrFault *fault);
