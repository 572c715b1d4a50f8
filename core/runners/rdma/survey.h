/* survey.h: the records of node-check that come from reading sysfs. */
#pragma once
#include "runners/rdma/rail.h"
#include "runners/sysfs/counters.h"

/* Reports a port's state, rate, pkeys and PCIe link. */
void nsr_survey_port(const NsrRail *rail);

/* Reads the port's error counters again, and reports how they rose. */
void nsr_survey_counters(const NsrPort *port, const NsrCounters *before);
