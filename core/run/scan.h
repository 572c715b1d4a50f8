/* scan.h: the launches of a scan. */
#pragma once
#include "run/driver.h"

extern const NsDriver ns_scan_driver;
