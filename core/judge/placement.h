/* placement.h: a miss on an HCA that worked with a distant GPU is the fault of that pairing, not of the link.
 */
#pragma once
#include "judge/assess.h"

/* Returns what was wrong with the device's GPU, or NULL. */
const char *ns_placement_of(const NsResult *result, const char *device);

extern const NsAssessor ns_rdma_bandwidth_assessor, ns_rdma_latency_assessor, ns_rdma_loopback_assessor,
    ns_rdma_pingpong_assessor;
