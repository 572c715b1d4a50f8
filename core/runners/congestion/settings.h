/* settings.h: the congestion builtin's options, as values. spec.c implements it, for both programs. */
#pragma once
#include "runners/congestion/patterns.h"

#include <stdbool.h>
#include <stdint.h>

#define NSR_MAX_SEED 2147483647

typedef enum { NSR_MODE_IMPACT, NSR_MODE_ISOLATED, NSR_MODE_LOAD } NsrMode;

typedef struct {
    NsrMode mode;
    bool canaries[NSR_CANARIES];     /* none in load mode */
    bool congestors[NSR_CONGESTORS]; /* none in isolated mode */
    double share, precision;
    double budget, ramp, duration; /* seconds */
    bool congestors_alone;
    uint64_t seed; /* for the ranks to fill in, since they may have to agree on one */
} NsrSettings;

/* Takes KEY=VALUE words that have each been checked, then NULL. */
NsrSettings nsr_congestion_settings(const char *const *arguments);
