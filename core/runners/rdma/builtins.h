/* builtins.h: the entry points of the RDMA builtins. */
#pragma once
#include "runners/spec.h"

int nsr_rdma_bandwidth(NsrJob *job);
int nsr_rdma_latency(NsrJob *job);
int nsr_rdma_pingpong(NsrJob *job);
int nsr_rdma_barrier(NsrJob *job);
int nsr_rdma_loopback(NsrJob *job);
int nsr_node_check(NsrJob *job);
int nsr_restore_clocks(NsrJob *job);
