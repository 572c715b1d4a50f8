/* Many seeded scans with 3% noise and up to 5% of slow nodes. `-m slow` runs 100 times as many, and prints
 * the figures that tests/bench/scan-simulation reads. */
#include "simulated_fabric.h"
#include "util/array.h"

enum { LEAF_SIZE = 32, POD_SIZE = 16 };

typedef struct {
    guint64 faults, named, healthy, blamed;
    guint rounds, launches; /* the most */
    double seconds;         /* likewise */
} Score;

static gboolean is_faulty(const SimLink *link)
{
    return link->send < 1 || link->receive < 1;
}

/* Half of the scans have all the faults allowed, and half of the faults are as slight as allowed. */
static guint plant_faults(Sim *sim, guint nodes)
{
    const gint32 most = (gint32)MAX(1, nodes / 20);
    const guint count =
        (guint)(g_rand_boolean(sim->random) ? most : g_rand_int_range(sim->random, 0, most + 1));

    for (guint planted = 0; planted < count;) {
        SimLink *link = &sim->nodes[g_rand_int_range(sim->random, 0, (gint32)nodes)];
        const double share = g_rand_boolean(sim->random) ? 0.8 : g_rand_double_range(sim->random, 0.05, 0.8);
        const int way = g_rand_int_range(sim->random, 0, 3);

        planted += !is_faulty(link);
        *link = (SimLink){way == 0 ? 1 : share, way == 1 ? 1 : share, 1};
    }
    return count;
}

static void score_scan(Score *score, guint nodes, guint32 seed, gboolean topology)
{
    g_autoptr(Sim) sim = sim_new(nodes, seed);
    const guint faults = plant_faults(sim, nodes);

    if (topology) {
        sim->leaf_size = LEAF_SIZE;
        sim->pod_size = POD_SIZE;
        sim->shared = TRUE;
        sim_reveal_topology(sim);
    }

    g_autoptr(NsRun) run = sim_run(sim);
    NS_EACH (const NsSuspect, suspect, run->suspects)
        for (guint i = 0; i < ns_hostlist_count(suspect->hosts); i++) {
            const int host = ns_hostlist_index(sim->scan->hosts, ns_hostlist_get(suspect->hosts, i));

            score->named += is_faulty(&sim->nodes[host]) && suspect->kind == NS_SUSPECT_NODE;
            score->blamed += !is_faulty(&sim->nodes[host]);
        }
    score->faults += faults;
    score->healthy += nodes - faults;
    score->rounds = MAX(score->rounds, sim->scan->rounds);
    score->launches = MAX(score->launches, sim->scan->launches);
    score->seconds = MAX(score->seconds, sim->seconds);
}

static void test_many_scans(gconstpointer data)
{
    static const guint sizes[] = {16, 17, 31, 100, 257, 1000, 10000};
    const gboolean topology = GPOINTER_TO_INT(data);
    const guint nodes_per_size = g_test_slow() ? 1000000 : 10000;

    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        const guint levels = !topology || sizes[i] <= LEAF_SIZE ? 1
                             : sizes[i] <= LEAF_SIZE * POD_SIZE ? 2
                                                                : 3;
        Score score = {0};

        for (guint32 seed = 0; seed < nodes_per_size / sizes[i]; seed++)
            score_scan(&score, sizes[i], seed * 100003 + sizes[i], topology);
        if (g_test_slow())
            g_print("# score %u %u %g %g %g %g %u %g\n", sizes[i], levels, (double)score.faults,
                    (double)score.named, (double)score.healthy, (double)score.blamed, score.rounds,
                    score.seconds);
        g_assert_cmpfloat((double)score.named, >=, 0.999 * (double)score.faults);
        g_assert_cmpfloat((double)score.blamed, <=, 1e-5 * (double)score.healthy);
        g_assert_cmpuint(score.launches, <=, 3);
        g_assert_cmpuint(score.rounds, <=, levels == 1 ? 8 : 3 * levels + 12);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/scan/simulation/flat", GINT_TO_POINTER(FALSE), test_many_scans);
    g_test_add_data_func("/scan/simulation/tree", GINT_TO_POINTER(TRUE), test_many_scans);
    return g_test_run();
}
