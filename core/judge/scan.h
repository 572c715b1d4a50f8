/* scan.h: the verdict on a scan. A suspect fails it. */
#pragma once
#include "judge/assess.h"
#include "scan/scan.h"

/* Returns the scan that a result's verdict rests on, or NULL if it holds none. Of repeated scans, the median
 * counts: the last that has suspects if at least half do, else the last without. */
NsScan *ns_deciding_scan(const NsResult *result);

extern const NsAssessor ns_scan_assessor;
