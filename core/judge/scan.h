/* scan.h: the verdict on a scan. A suspect fails it. */
#pragma once
#include "judge/assess.h"

extern const NsAssessor ns_scan_assessor;
