/* protocol.h: what netsuite and the scan's runner agree on. docs/scan.md describes the schedule and the
 * records. */
#pragma once
#include "runners/spec.h"

#define NSR_SCAN_SCHEDULE "netsuite-scan-1" /* a schedule's first word */
#define NSR_SCAN_EVERY_RAIL "*"             /* in a schedule, in place of a device */

#define NSR_SCAN_MOST_BURSTS 4 /* for each that was ordered, if they are disturbed */
#define NSR_SCAN_RDMA_SLACK                                                                                  \
    4 /* allowances that a rail may take, since each wait there has its own deadline */

/* Returns the seconds that a meeting may take on one rail. */
static inline double nsr_scan_allowance(double patience, double duration, int bursts)
{
    return patience + 4 * NSR_SCAN_MOST_BURSTS * bursts * duration;
}

int nsr_scan(NsrJob *job);
