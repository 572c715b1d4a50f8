/* loopback.h: HCAs that send to themselves, all at the same time. It exists only with NSR_HAVE_VERBS. */
#pragma once
#include "runners/rdma/rail.h"

typedef struct {
    const NsrJob *job;
    NsrEndpointSpec endpoint;
    NsrTraffic traffic;
    double setup_deadline; /* by nsr_now(): the watchdog ends a runner that is still setting up then */
    double deadline;       /* the same for the rest; 0 for none */
    bool describes;        /* each rail emits its record */
} NsrLoopback;

typedef struct {
    NsrRail *rail;
    enum { NSR_LOOP_MEASURED, NSR_LOOP_NOT_CONNECTED, NSR_LOOP_BROKE } outcome;
    double gigabits; /* if it was measured; otherwise the fault says why not */
    NsrFault fault;
} NsrLoop;

/* Measures each loop's rail in a thread of its own. One that fails does not stop the others. */
void nsr_loopback_measure(const NsrLoopback *loopback, NsrLoop *loops, size_t count);
