/* The parts of the RDMA builtins that need no device. */
#include "runners/rdma/samples.h"
#include "runners/rdma/schedule.h"

#include <glib.h>

enum { MAX_RANKS = 40 };

typedef struct {
    int ranks;
    NsrSchedule schedules[MAX_RANKS];
    size_t next[MAX_RANKS];
    int signals[MAX_RANKS][MAX_RANKS]; /* by receiver and sender */
} World;

static gboolean step(World *world, int rank)
{
    const NsrSchedule *schedule = &world->schedules[rank];

    if (world->next[rank] == schedule->step_count)
        return FALSE;

    const NsrStep *next = &schedule->steps[world->next[rank]];
    const int peer = schedule->peers[next->peer];
    g_assert_true(peer >= 0 && peer < world->ranks && peer != rank);
    if (next->waits && world->signals[rank][peer] == 0)
        return FALSE;
    if (next->waits)
        world->signals[rank][peer]--;
    else
        world->signals[peer][rank]++;
    world->next[rank]++;
    return TRUE;
}

/* Runs all ranks but one until none can move, and returns how many have left. */
static int settle(World *world, int absent)
{
    int left = 0;

    for (gboolean moved = TRUE; moved;) {
        moved = FALSE;
        for (int rank = 0; rank < world->ranks; rank++)
            while (rank != absent && step(world, rank))
                moved = TRUE;
    }
    for (int rank = 0; rank < world->ranks; rank++)
        left += world->next[rank] == world->schedules[rank].step_count;
    return left;
}

static void check_barrier(int ranks, int radix)
{
    static const int none[MAX_RANKS][MAX_RANKS];
    World world = {.ranks = ranks};

    for (int rank = 0; rank < ranks; rank++)
        world.schedules[rank] = nsr_schedule_new(rank, ranks, radix);
    for (int laggard = 0; laggard < ranks; laggard++) {
        memset(world.next, 0, sizeof world.next);
        g_assert_cmpint(settle(&world, laggard), ==, 0);
        g_assert_cmpint(settle(&world, -1), ==, ranks);
        g_assert_cmpmem(world.signals, sizeof world.signals, none, sizeof none);
    }
    for (int rank = 0; rank < ranks; rank++)
        nsr_schedule_free(&world.schedules[rank]);
}

static void test_barriers(void)
{
    for (int ranks = 2; ranks <= MAX_RANKS; ranks++)
        for (int radix = 2; radix <= 64; radix += radix < 8 ? 1 : 28)
            check_barrier(ranks, radix);
}

static void test_recursive_doubling(void)
{
    const int expected[] = {8197, 4, 7, 1, 13, 21, 37, 69, 133, 261, 517, 1029, 2053, 4101};
    NsrSchedule schedule = nsr_schedule_new(5, 10000, 2);

    g_assert_cmpmem(schedule.peers, schedule.peer_count * sizeof(int), expected, sizeof expected);
    nsr_schedule_free(&schedule);
}

static void test_samples(void)
{
    double samples[1002];

    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++)
        samples[i] = (double)(i * 7 % G_N_ELEMENTS(samples));

    NsrLatency latency = nsr_samples_summarise(samples, G_N_ELEMENTS(samples));
    g_assert_true(latency.median == 499.5 && latency.p99 == 990);
    latency = nsr_samples_summarise((double[]){3}, 1);
    g_assert_true(latency.median == 3 && latency.p99 == 3);
    latency = nsr_samples_summarise((double[]){9, 1, 2}, 3);
    g_assert_true(latency.median == 2 && latency.p99 == 9);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/rdma/barriers", test_barriers);
    g_test_add_func("/rdma/recursive-doubling", test_recursive_doubling);
    g_test_add_func("/rdma/samples", test_samples);
    return g_test_run();
}
