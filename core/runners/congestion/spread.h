/* spread.h: how a canary's figures differ between ranks and hosts. Needs MPI. */
#pragma once
#include "runners/congestion/trial.h"

#define NSR_WORST_HOSTS 3

/* Values are seconds, or bytes a second. */
typedef struct {
    double min, max; /* of block values */
    double worst;    /* each block's worst value, averaged */
    int iterations;  /* of the last block */
    int host_count;
    struct {
        const char *name;
        double mean; /* of its worst rank */
    } hosts[NSR_WORST_HOSTS];
} NsrSpread;

/* Collective over all ranks. */
NsrSpread nsr_spread_gather(const NsrTrial *trial, int id, NsrPhase phase);
