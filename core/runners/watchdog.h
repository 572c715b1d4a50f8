/* watchdog.h: a time limit on a step that may hang. Each thread has one deadline. */
#pragma once
#include "runners/record.h"

/* Names the step that the calling thread begins, replacing the one before. If it is still under way after
 * that many seconds, the runner emits a `timeout` error, "STEP did not finish in N s", and exits with
 * status 1. This takes a lock, so keep it out of timed loops. */
void nsr_watch(double seconds, const char *format, ...) NSR_PRINTF(2, 3);

/* Drops the calling thread's deadline, if it has one. */
void nsr_watch_end(void);
