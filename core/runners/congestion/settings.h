/* settings.h: the congestion builtin's options, as values. */
#pragma once
#include "runners/congestion/patterns.h"
#include "runners/job.h"

extern const char *const nsr_canary_names[NSR_CANARIES];
extern const char *const nsr_congestor_names[NSR_CONGESTORS];

typedef struct {
    NsrMode mode;
    bool canaries[NSR_CANARIES];     /* none in load mode */
    bool congestors[NSR_CONGESTORS]; /* none in isolated mode */
    double share, precision;
    double budget, ramp, duration; /* seconds */
    bool congestors_alone;
    uint64_t seed;
} NsrSettings;

/* Collective, since the ranks must agree on a seed. */
NsrSettings nsr_settings_read(const NsrJob *job);
