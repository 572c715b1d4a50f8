/* patterns.h: the names of the traffic patterns. A canary is measured traffic; a congestor is load.
 *
 * A name is the word in `with`, the start of the pattern's metrics, and the row of its table in canary.c or
 * congestor.c.
 */
#pragma once

/* X(name, TIME or RATE), in GPCNeT's order. */
#define NSR_EACH_CANARY(X)                                                                                   \
    X(latency, TIME)                                                                                         \
    X(get_latency, TIME)                                                                                     \
    X(ring_bandwidth, RATE)                                                                                  \
    X(put_bandwidth, RATE)                                                                                   \
    X(bandwidth, RATE)                                                                                       \
    X(natural_bandwidth, RATE)                                                                               \
    X(allreduce, TIME)                                                                                       \
    X(alltoall, RATE)

/* X(name), in the order in which a small job fills them. */
#define NSR_EACH_CONGESTOR(X) X(alltoall) X(incast) X(put_incast) X(get_broadcast)

#define NSR_CANARY_ID(name, kind) NSR_CANARY_##name,
#define NSR_CONGESTOR_ID(name) NSR_CONGESTOR_##name,

typedef enum { NSR_EACH_CANARY(NSR_CANARY_ID) NSR_CANARIES } NsrCanaryId;
typedef enum { NSR_EACH_CONGESTOR(NSR_CONGESTOR_ID) NSR_CONGESTORS } NsrCongestorId;

extern const char *const nsr_canary_names[NSR_CANARIES];
extern const char *const nsr_congestor_names[NSR_CONGESTORS];
