/* protocol.h: what netsuite and the scan's runner agree on. docs/scan.md describes the schedule and the
 * records. */
#pragma once
#include "runners/spec.h"

#define NSR_SCAN_SCHEDULE "netsuite-scan-1" /* a schedule's first word */
#define NSR_SCAN_EVERY_RAIL "*"             /* in a schedule, in place of a device */

int nsr_scan(NsrJob *job);
