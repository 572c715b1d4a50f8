/* progress.h: a run's progress on stderr: plain lines for a log and, on a terminal, a live line as well. */
#pragma once
#include "run/run.h"

extern const NsObserver ns_progress;

/* Takes the live line away. Call it before anything else is printed. */
void ns_progress_end(void);
