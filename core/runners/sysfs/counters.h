/* counters.h: a port's error counters. They accumulate from boot, so only a rise says anything. */
#pragma once
#include "runners/sysfs/port.h"

#define NSR_COUNTERS 9

typedef struct {
    const char *name;
    const char *meaning;
    double ceiling; /* where the InfiniBand counter sticks */
} NsrCounterKind;

extern const NsrCounterKind nsr_counter_kinds[NSR_COUNTERS];

typedef struct {
    double values[NSR_COUNTERS]; /* -1 for one that the port lacks */
} NsrCounters;

NsrCounters nsr_counters_read(const NsrPort *port);

/* Returns by how much one counter rose; 0 if it is missing, or was cleared in between. */
double nsr_counter_rise(const NsrCounters *before, const NsrCounters *after, size_t index);

/* Tells whether a counter can rise no further, and so hides new errors. */
bool nsr_counter_is_stuck(const NsrCounters *counters, size_t index);
