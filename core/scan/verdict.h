/* verdict.h: what a scan found. */
#pragma once
#include "model/run.h"
#include "scan/scan.h"

/* Adds the scan's suspects to the run. Of a scan that did not finish, only the hosts that it lost. */
void ns_scan_name_suspects(const NsScan *scan, NsRun *run);
