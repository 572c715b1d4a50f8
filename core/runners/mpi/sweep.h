/* sweep.h: the loop that the MPI builtins share. For each size it warms up, times, and then checks data.
 *
 * No check runs between timed iterations. What the last of them delivered is checked afterwards, and so are
 * a few more rounds, each with new data.
 */
#pragma once
#include "runners/job.h"

typedef struct {
    const NsrJob *job;
    const NsrGroup *group;
    NsrBuffer send, receive;
    size_t size;    /* of one message */
    unsigned round; /* 0 while timing; it counts the rounds that only check data */
} NsrSweep;

typedef struct {
    long iterations, warmup;
} NsrEffort;

typedef struct {
    NsrEffort small, large; /* the defaults up to 8 KiB, and above */

    /* Returns how many messages each buffer must hold at the sweep's size. NULL means one. */
    size_t (*capacity)(const NsrSweep *sweep);

    /* Write what this round sends and spoil what it receives; then check that. NULL without data. */
    int (*prepare)(const NsrSweep *sweep);
    int (*check)(const NsrSweep *sweep);

    /* Runs that many iterations and returns the seconds that count on this rank. */
    double (*iterate)(const NsrSweep *sweep, long count);

    /* Turns the seconds of one iteration into the main metric. Called on every rank; rank 0's counts. */
    double (*figure)(const NsrSweep *sweep, double seconds);
} NsrMethod;

int nsr_sweep_run(const NsrJob *job, const NsrMethod *method);

/* For the message in one slot of the buffers. The tag tells apart messages between the same two ranks. */
int nsr_sweep_prepare_message(const NsrSweep *sweep, size_t slot, int peer, size_t tag);
int nsr_sweep_check_message(const NsrSweep *sweep, size_t slot, int peer, size_t tag);
