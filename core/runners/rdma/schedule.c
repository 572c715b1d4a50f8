#include "runners/rdma/schedule.h"

#include "runners/record.h"

#include <stdlib.h>

static size_t add_peer(NsrSchedule *schedule, long rank)
{
    schedule->peers[schedule->peer_count] = (int)rank;
    return schedule->peer_count++;
}

static void add_step(NsrSchedule *schedule, size_t peer, bool waits)
{
    schedule->steps[schedule->step_count++] = (NsrStep){peer, waits};
}

/* Signals the peers from `first` on, then waits for them. */
static void add_exchange(NsrSchedule *schedule, size_t first)
{
    for (size_t peer = first; peer < schedule->peer_count; peer++)
        add_step(schedule, peer, false);
    for (size_t peer = first; peer < schedule->peer_count; peer++)
        add_step(schedule, peer, true);
}

/* In each round a rank meets those of its block that differ from it in one digit, base radix. */
static void add_rounds(NsrSchedule *schedule, long rank, long core, long radix)
{
    for (long distance = 1; distance < core; distance *= radix) {
        const long block = rank - rank % (distance * radix);
        const size_t first = schedule->peer_count;

        for (long digit = 1; digit < radix; digit++) {
            const long peer = block + (rank + digit * distance) % (distance * radix);

            if (peer < core)
                add_peer(schedule, peer);
        }
        add_exchange(schedule, first);
    }
}

NsrSchedule nsr_schedule_new(int rank, int ranks, int radix)
{
    long power = 1;
    size_t rounds = 1;

    for (; power * radix <= ranks; power *= radix)
        rounds++;

    /* The ranks of the core run the rounds. Each of the rest has a proxy there. */
    const long core = ranks - ranks % power;
    const size_t most_peers = rounds * (size_t)(radix - 1) + 1;
    NsrSchedule schedule = {.peers = nsr_alloc(most_peers, sizeof *schedule.peers),
                            .steps = nsr_alloc(2 * most_peers, sizeof *schedule.steps)};

    if (rank >= core) {
        add_exchange(&schedule, add_peer(&schedule, rank - core));
        return schedule;
    }

    const bool is_proxy = rank + core < ranks;
    if (is_proxy)
        add_step(&schedule, add_peer(&schedule, rank + core), true);
    add_rounds(&schedule, rank, core, radix);
    if (is_proxy)
        add_step(&schedule, 0, false);
    return schedule;
}

void nsr_schedule_free(NsrSchedule *schedule)
{
    free(schedule->peers);
    free(schedule->steps);
    *schedule = (NsrSchedule){0};
}
