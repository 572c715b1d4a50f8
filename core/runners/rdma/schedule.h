/* schedule.h: what one rank does in a k-nomial barrier. Recursive doubling is the case of radix 2. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t peer; /* an index into the schedule's peers */
    bool waits;  /* for the peer's signal; otherwise it signals the peer */
} NsrStep;

/* Each peer is signalled once and awaited once, and lists this rank in turn. */
typedef struct {
    int *peers;
    size_t peer_count;
    NsrStep *steps;
    size_t step_count;
} NsrSchedule;

NsrSchedule nsr_schedule_new(int rank, int ranks, int radix);
void nsr_schedule_free(NsrSchedule *schedule);
