/* congestion.h: the entry point of the congestion builtin. docs/congestion.md has the method. */
#pragma once
#include "runners/spec.h"

int nsr_congestion_run(NsrJob *job);
