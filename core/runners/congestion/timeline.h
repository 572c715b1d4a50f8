/* timeline.h: when a rank moved its bytes, in fixed memory. It lets a congestor say afterwards what it moved
 * during each canary's turn, with no message passing while the load runs. Zeroed memory is an empty one. */
#pragma once

#define NSR_TIMELINE_BINS 2048

typedef struct {
    double bytes[NSR_TIMELINE_BINS];
    int doublings; /* of the bins' width, which starts at 1 ms and grows to fit */
} NsrTimeline;

/* Times are seconds since the load began. */
typedef struct {
    double start, end;
} NsrSpan;

void nsr_timeline_add(NsrTimeline *timeline, double time, double bytes);

/* A bin that lies partly in the span counts in proportion. */
double nsr_timeline_bytes(const NsrTimeline *timeline, NsrSpan span);
