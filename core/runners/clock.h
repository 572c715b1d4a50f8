/* clock.h: the one clock that the runner measures with. */
#pragma once
#include <time.h>

/* Returns monotonic seconds. They do not compare between nodes. */
static inline double nsr_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
