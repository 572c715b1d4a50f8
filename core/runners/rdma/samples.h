/* samples.h: latency figures as perftest defines them. */
#pragma once
#include "runners/rdma/verbs.h"

/* Sorts the samples, of which there is at least one. The median leaves out the two slowest. */
NsrLatency nsr_samples_summarise(double *samples, size_t count);
