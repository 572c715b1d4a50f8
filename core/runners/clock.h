/* clock.h: the one clock that the runner measures with. */
#pragma once
#include <errno.h>
#include <time.h>

/* Returns monotonic seconds. They do not compare between nodes. */
static inline double nsr_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline struct timespec nsr_timespec(double seconds)
{
    const time_t whole = (time_t)seconds;

    return (struct timespec){whole, (long)((seconds - (double)whole) * 1e9)};
}

/* Sleeps for all of that time, whatever signals come. */
static inline void nsr_sleep(double seconds)
{
    struct timespec rest = nsr_timespec(seconds);

    while (nanosleep(&rest, &rest) != 0 && errno == EINTR)
        continue;
}
