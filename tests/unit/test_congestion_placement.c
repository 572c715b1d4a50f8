#include "runners/congestion/placement.h"

#include <glib.h>

enum { MAX_NODES = 64 };

static const bool all[NSR_CONGESTORS] = {true, true, true, true};

typedef struct {
    NsrSeat seats[MAX_NODES];
    int sizes[NSR_ROLES];
} Placed;

static void place(Placed *placed, int nodes, int canaries, const bool *wanted, uint64_t seed)
{
    nsr_place(placed->seats, nodes, canaries, wanted, seed);
    for (int i = 0; i < nodes; i++)
        placed->sizes[placed->seats[i].role]++;
}

static void test_the_share(void)
{
    g_assert_cmpint(nsr_canary_nodes(64, 0.8), ==, 13);
    g_assert_cmpint(nsr_canary_nodes(10, 0.8), ==, 2);
    g_assert_cmpint(nsr_canary_nodes(100, 0.29), ==, 71);
    g_assert_cmpint(nsr_canary_nodes(4, 0.8), ==, 2);
    g_assert_cmpint(nsr_canary_nodes(10, 0.99), ==, 2);
    g_assert_cmpint(nsr_canary_nodes(10, 0.01), ==, 8);
}

static void test_the_congestors_that_fit(void)
{
    for (int nodes = 4; nodes <= MAX_NODES; nodes++) {
        int canaries = nsr_canary_nodes(nodes, 0.8), teams = MIN(NSR_CONGESTORS, (nodes - 2) / 2);
        Placed placed = {0};

        place(&placed, nodes, canaries, all, (uint64_t)nodes);
        g_assert_cmpint(placed.sizes[NSR_ROLE_CANARY], ==, canaries);
        g_assert_cmpint(placed.sizes[NSR_ROLE_IDLE], ==, 0);
        for (int role = 0; role < NSR_CONGESTORS; role++)
            if (role < teams)
                g_assert_cmpint(placed.sizes[role], >=, MAX(2, placed.sizes[0] - 1));
            else
                g_assert_cmpint(placed.sizes[role], ==, 0);
    }
}

static void test_only_wanted_congestors(void)
{
    Placed one = {0}, none = {0};

    place(&one, 10, 2, (bool[NSR_CONGESTORS]){[NSR_CONGESTOR_put_incast] = true}, 1);
    g_assert_cmpint(one.sizes[NSR_CONGESTOR_put_incast], ==, 8);
    place(&none, 10, 3, (bool[NSR_CONGESTORS]){false}, 1);
    g_assert_cmpint(none.sizes[NSR_ROLE_IDLE], ==, 7);
}

/* A recorded seed must give the same placement with any libc and any later netsuite. */
static void test_a_seed_fixes_the_placement(void)
{
    Placed placed = {0};
    char roles[11] = "";

    place(&placed, 10, 2, all, 42);
    for (int i = 0; i < 10; i++)
        roles[i] = "aipgC"[placed.seats[i].role];
    g_assert_cmpstr(roles, ==, "apiigCagCp");
}

static void test_every_node_is_as_likely_a_canary(void)
{
    int times[10] = {0};

    for (uint64_t seed = 0; seed < 5000; seed++) {
        Placed placed = {0};

        place(&placed, 10, 2, all, seed);
        for (int i = 0; i < 10; i++)
            times[i] += placed.seats[i].role == NSR_ROLE_CANARY;
    }
    for (int i = 0; i < 10; i++)
        g_assert_cmpint(ABS(times[i] - 1000), <, 100);
}

static void test_chosen_canaries(void)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        Placed placed = {.seats = {[1].chosen = true, [4].chosen = true, [9].chosen = true}};

        place(&placed, 10, 3, all, seed);
        for (int i = 0; i < 10; i++)
            g_assert_cmpint(placed.seats[i].role == NSR_ROLE_CANARY, ==, placed.seats[i].chosen);
        g_assert_cmpint(placed.seats[1].order, <, placed.seats[4].order);
        g_assert_cmpint(placed.seats[4].order, <, placed.seats[9].order);
    }
}

static void test_a_root_is_in_every_slice(void)
{
    for (uint64_t seed = 0; seed < 50; seed++) {
        Placed placed = {0};
        int most[NSR_ROLES] = {0}, roots = 0;

        for (int i = 0; i < 20; i++)
            placed.seats[i].ranks = 1 + i % 7;
        place(&placed, 20, 4, all, seed);
        for (const NsrSeat *seat = placed.seats; seat < placed.seats + 20; seat++)
            most[seat->role] = MAX(most[seat->role], seat->ranks);
        for (const NsrSeat *seat = placed.seats; seat < placed.seats + 20; seat++)
            if (seat->role != NSR_ROLE_CANARY && seat->order == 0) {
                g_assert_cmpint(seat->ranks, ==, most[seat->role]);
                roots++;
            }
        g_assert_cmpint(roots, ==, NSR_CONGESTORS);
    }
}

static void test_members_agree_on_one_ring(void)
{
    enum { RINGS = 30 };

    for (int size = 2; size <= 17; size++) {
        NsrNeighbours views[17][RINGS];
        int changes = 0;

        for (int member = 0; member < size; member++)
            nsr_random_rings(views[member], RINGS, member, size, 5);
        for (int ring = 0; ring < RINGS; ring++) {
            int at = 0, steps = 0;

            do {
                g_assert_cmpint(views[views[at][ring].right][ring].left, ==, at);
                at = views[at][ring].right;
                steps++;
            } while (at != 0);
            g_assert_cmpint(steps, ==, size);
            changes += views[0][ring].right != views[0][0].right;
        }
        g_assert_cmpint(changes > 0, ==, size > 2);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/placement/the-share", test_the_share);
    g_test_add_func("/placement/the-congestors-that-fit", test_the_congestors_that_fit);
    g_test_add_func("/placement/only-wanted-congestors", test_only_wanted_congestors);
    g_test_add_func("/placement/a-seed-fixes-the-placement", test_a_seed_fixes_the_placement);
    g_test_add_func("/placement/every-node-is-as-likely-a-canary", test_every_node_is_as_likely_a_canary);
    g_test_add_func("/placement/chosen-canaries", test_chosen_canaries);
    g_test_add_func("/placement/a-root-is-in-every-slice", test_a_root_is_in_every_slice);
    g_test_add_func("/placement/members-agree-on-one-ring", test_members_agree_on_one_ring);
    return g_test_run();
}
