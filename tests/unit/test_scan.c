#include "judge/judge.h"
#include "report/heatmap.h"
#include "scan/plan.h"
#include "scan/verdict.h"
#include "simulated_fabric.h"
#include "util/array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const SimLink slow = {0.75, 0.75, 1};

static void assert_suspects(const NsRun *run, const char *expected)
{
    g_autofree char *listed = sim_list_suspects(run);

    g_assert_cmpstr(listed, ==, expected);
}

static const NsResult *only_case(const NsRun *run)
{
    return run->results->pdata[0];
}

/* The stored scan must say the same as the live one. */
static void assert_finds(Sim *sim, const char *expected)
{
    g_autoptr(NsRun) live = sim_run(sim), stored = sim_judge(sim, NULL);

    assert_suspects(live, expected);
    assert_suspects(stored, expected);
    g_assert_cmpint(only_case(stored)->cause, ==, *expected ? NS_CAUSE_OUTLIER : NS_CAUSE_NONE);
    g_assert_cmpuint(sim->scan->launches, <=, 3);
}

static Sim *tree_new(guint nodes, guint leaf_size, guint pod_size)
{
    Sim *sim = sim_new(nodes, 1);

    sim->leaf_size = leaf_size;
    sim->pod_size = pod_size;
    sim->shared = TRUE;
    sim_reveal_topology(sim);
    return sim;
}

static void test_everyone_meets_two(void)
{
    for (guint nodes = 3; nodes <= 40; nodes++)
        for (guint leaf_size = 1; leaf_size <= nodes; leaf_size++) {
            g_autoptr(Sim) sim = tree_new(nodes, leaf_size, 3);
            g_autofree guint *partners = g_new0(guint, nodes);

            sim->noise = 0;
            g_autoptr(NsRun) run = sim_run(sim);
            g_autoptr(GHashTable) met = ns_scan_met(sim->scan);
            for (guint i = 0; i < nodes * nodes; i++)
                partners[i / nodes] += ns_pair_table_has(met, i / nodes, i % nodes);
            for (guint host = 0; host < nodes; host++)
                g_assert_cmpuint(partners[host], >=, 2);
            g_assert_cmpuint(sim->scan->launches, ==, 1);
            assert_suspects(run, "");
        }
}

static void test_full_meets_each_pair_once(void)
{
    for (guint nodes = 2; nodes <= 20; nodes++) {
        g_autoptr(Sim) sim = sim_new(nodes, 1);

        sim->scan->full = TRUE;
        sim_run_stage(sim, NS_SCAN_SURVEY);
        g_autoptr(GHashTable) met = ns_scan_met(sim->scan);
        g_assert_cmpuint(g_hash_table_size(met), ==, nodes * (nodes - 1) / 2);
        g_assert_cmpuint(sim->scan->meetings->len, ==, g_hash_table_size(met));
        g_assert_cmpuint(sim->scan->rounds, <=, nodes + 3);
    }
}

/* Every way for up to three of eight nodes to be slow, with and without a topology. */
static void test_any_slow_nodes(void)
{
    for (guint trial = 0; trial < 512; trial++) {
        g_autoptr(Sim) sim = trial & 256 ? tree_new(8, 4, 2) : sim_new(8, 1);
        g_autoptr(GString) expected = g_string_new(NULL);

        if (__builtin_popcount(trial & 255) > 3)
            continue;
        sim->noise = 0.01;
        for (guint host = 0; host < 8; host++)
            if (trial >> host & 1) {
                sim->nodes[host] = slow;
                g_string_append_printf(expected, "%snode n%u both", expected->len ? "; " : "", host + 1);
            }
        assert_finds(sim, expected->str);
    }
}

static void test_directions_and_latency(void)
{
    g_autoptr(Sim) sim = sim_new(16, 1);

    sim->nodes[2].send = 0.7;
    sim->nodes[3].receive = 0.7;
    sim->nodes[9].delay = 4;
    assert_finds(sim, "node n3 send; node n4 receive; node n10 both");
}

static void test_borderline_node_spares_partners(void)
{
    for (guint32 seed = 0; seed < 300; seed++) {
        g_autoptr(Sim) sim = sim_new(16, seed);

        sim->noise = 0.02;
        sim->nodes[5] = (SimLink){0.91, 0.91, 1};
        g_autoptr(NsRun) run = sim_run(sim);
        NS_EACH (const NsSuspect, suspect, run->suspects) {
            g_assert_cmpint(suspect->kind, ==, NS_SUSPECT_NODE);
            g_assert_cmpstr(ns_hostlist_get(suspect->hosts, 0), ==, "n6");
        }
    }
}

static void test_uplinks(void)
{
    g_autoptr(Sim) two = tree_new(8, 4, 2), many = tree_new(32, 4, 8), pods = tree_new(48, 4, 3),
                   dark = tree_new(16, 4, 4);

    two->leaves[0] = slow;
    assert_finds(two, "switch leaf1-leaf2 n[5-8] both");
    many->leaves[2].send = 0.5;
    many->nodes[9] = slow;
    assert_finds(many, "node n10 both; switch leaf3 n[9-12] send");
    pods->pods[1] = slow;
    assert_finds(pods, "switch pod2 n[13-24] both");
    for (guint host = 4; host < 8; host++)
        dark->nodes[host] = slow;
    assert_finds(dark, "switch leaf2 n[5-8] both");
}

static void test_large_slow_switch_is_sampled(void)
{
    g_autoptr(Sim) sim = tree_new(1024, 32, 8);

    for (guint host = 256; host < 512; host++)
        sim->nodes[host] = slow;
    assert_finds(sim, "switch pod2 n[257-512] both");
    g_assert_cmpuint(sim->scan->rounds, <=, 40);

    g_autoptr(Sim) leaves = tree_new(1024, 32, 32);
    for (guint host = 0; host < 320; host++)
        leaves->nodes[host] = slow;
    g_autoptr(NsRun) run = sim_run(leaves);
    g_assert_cmpuint(run->suspects->len, ==, 10);
    g_assert_cmpuint(leaves->scan->rounds, <=, 40);
}

static void test_shared_uplink_is_no_fault(void)
{
    for (guint way = 0; way < 8; way++) {
        g_autoptr(Sim) sim = sim_new(8, 1);

        sim->noise = 0.01;
        sim->leaf_size = 4;
        sim->shared = TRUE;
        sim->scan->full = way & 1;
        sim->interleaved = way >> 1 & 1;
        if (way & 4)
            sim_reveal_topology(sim);
        assert_finds(sim, "");
    }
}

static void test_pairs(void)
{
    g_autoptr(Sim) full = tree_new(8, 4, 2), hung = sim_new(8, 1), two = sim_new(2, 1), three = sim_new(3, 1);

    full->scan->full = TRUE;
    ns_pair_table_put(full->pairs, 1, 6, GUINT_TO_POINTER(70));
    assert_finds(full, "pair n[2,7] both");
    ns_pair_table_put(hung->pairs, 2, 3, NULL);
    assert_finds(hung, "pair n[3-4] both");
    two->nodes[1].send = 0.5;
    assert_finds(two, "pair n[1-2] receive");
    three->nodes[1] = slow;
    assert_finds(three, "node n2 both");
}

static void test_lost_and_hung_nodes(void)
{
    g_autoptr(Sim) sim = sim_new(8, 1);

    sim->nodes[1].send = sim->nodes[5].send = 0;
    sim_run_stage(sim, NS_SCAN_SURVEY);
    sim->scan->about[5].lost = g_intern_string("down");
    sim->scan->launches = 0;
    assert_finds(sim, "node n6 both; node n2 both");
}

static void test_nothing_works(void)
{
    g_autoptr(Sim) sim = sim_new(4, 1);

    for (guint host = 0; host < 4; host++)
        sim->nodes[host].send = 0;
    g_autoptr(NsRun) live = sim_run(sim), run = sim_judge(sim, NULL);
    assert_suspects(live, "");
    g_assert_cmpint(only_case(run)->status, ==, NS_ERRORED);
    g_assert_nonnull(strstr(only_case(run)->message, "no pair could exchange data"));
}

static void test_limits(void)
{
    NsLimit limit = {.metric = "bandwidth", .size = NS_NO_SIZE, .min = 0.97 * SIM_BANDWIDTH, .max = NAN};
    g_autoptr(Sim) sim = sim_new(8, 1);

    sim->noise = 0.001;
    sim->nodes[4].send = 0.95;
    assert_finds(sim, "");

    g_autoptr(NsRun) tight = sim_judge(sim, &limit);
    assert_suspects(tight, "node n5 send");

    limit.min = 2 * SIM_BANDWIDTH;
    g_autoptr(NsRun) everywhere = sim_judge(sim, &limit);
    assert_suspects(everywhere, "");
    g_assert_cmpint(only_case(everywhere)->cause, ==, NS_CAUSE_THRESHOLD);
}

/* Measures like the runner over RDMA: rail b is slow to send on host 2, and no rail but a shared one is
 * tried. */
static void measure_rails(NsScan *scan, const NsMeeting *planned)
{
    for (const char *const *name = (const char *[]){"a", "b", NULL}; *name; name++) {
        NsMeeting meeting = *planned;
        const char *rail = g_intern_string(*name);

        if ((planned->devices[0] && planned->devices[0] != rail) ||
            !strstr(scan->about[meeting.hosts[0]].devices, rail) ||
            !strstr(scan->about[meeting.hosts[1]].devices, rail))
            continue;
        meeting.latency = 1;
        for (guint side = 0; side < 2; side++) {
            meeting.devices[side] = rail;
            meeting.bandwidth[side] = *rail == 'a' ? 400 : meeting.hosts[side] == 2 ? 60 : 100;
        }
        g_array_append_val(scan->meetings, meeting);
    }
}

static void test_rails(void)
{
    g_autoptr(Sim) sim = sim_new(6, 1);
    NsScan *scan = sim->scan;

    scan->rdma = TRUE;
    for (guint host = 0; host < 6; host++)
        scan->about[host].devices = g_intern_string(host == 4 ? "b" : "a,b");
    for (NsScanStage stage = 0; stage < NS_SCAN_STAGES; stage++) {
        g_autoptr(GArray) plan = ns_scan_plan(scan, stage);

        NS_EACH_VALUE (const NsMeeting, meeting, plan)
            measure_rails(scan, meeting);
    }
    scan->finished = TRUE;

    g_autoptr(NsRun) run = sim_judge(sim, NULL);
    assert_suspects(run, "device a n5 both; device b n3 send");
}

static void test_unknown_devices_are_no_pass(void)
{
    g_autoptr(Sim) sim = sim_new(4, 1);
    NsScan *scan = sim->scan;

    scan->rdma = scan->finished = TRUE;
    for (guint host = 0; host < 4; host++)
        scan->about[host].devices = g_intern_string("a");

    g_autoptr(GArray) plan = ns_scan_plan(scan, NS_SCAN_SURVEY);
    NS_EACH_VALUE (const NsMeeting, meeting, plan)
        measure_rails(scan, meeting);
    scan->about[3].devices = NULL;

    g_autoptr(NsRun) run = sim_judge(sim, NULL);
    g_assert_cmpint(only_case(run)->status, ==, NS_ERRORED);
    g_assert_nonnull(strstr(only_case(run)->message, "n4"));
}

/* A slow scan is not outvoted by one healthy repeat, so the map must not show the repeat. */
static void test_heatmap_shows_the_deciding_scan(void)
{
    g_autoptr(Sim) first = sim_new(4, 1), second = sim_new(4, 1);

    first->nodes[1] = slow;
    ns_run_free(sim_run(first));
    ns_run_free(sim_run(second));

    g_autoptr(NsRun) run = sim_judge(first, NULL), repeat = sim_judge(second, NULL);
    NsResult *result = run->results->pdata[0];
    GPtrArray *later = only_case(repeat)->attempts;

    g_ptr_array_add(result->attempts, g_steal_pointer(&later->pdata[0]));
    ns_judge_case(result);
    g_assert_cmpint(result->status, ==, NS_FAIL);

    g_autoptr(NsHeatmap) map = ns_heatmap_new(result, 32);
    g_assert_cmpfloat(ns_heatmap_value(map, 1, 0), <, map->slow);
}

static char *draw(Sim *sim)
{
    g_autoptr(NsRun) live = sim_run(sim), run = sim_judge(sim, NULL);
    g_autoptr(NsHeatmap) map = ns_heatmap_new(only_case(run), 32);
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);

    g_assert_cmpuint(live->suspects->len, ==, 1);
    ns_heatmap_print(out, map, 0, NULL);
    fclose(out);
    return text;
}

static void test_heatmap(void)
{
    g_autoptr(Sim) small = sim_new(3, 1), large = sim_new(1000, 1);

    small->noise = large->noise = 0;
    small->nodes[1].send = large->nodes[40].send = 0.4;
    g_autofree char *numbers = draw(small), *marks = draw(large);
    g_assert_cmpstr(numbers, ==,
                    "Bandwidth from row to column, in % of the median\n"
                    "         1    2    3\n"
                    " 1 n1    .  100  100\n"
                    " 2 n2   40*   .   40*\n"
                    " 3 n3  100  100    .\n"
                    "* under 90%  X failed  . not tested\n");
    g_assert_nonnull(strstr(marks, "\n 2 n[33-64]     o # o . ."));
    g_assert_nonnull(strstr(marks, "\n32 n[993-1000]  o . ."));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/scan/everyone-meets-two", test_everyone_meets_two);
    g_test_add_func("/scan/full-meets-each-pair-once", test_full_meets_each_pair_once);
    g_test_add_func("/scan/any-slow-nodes", test_any_slow_nodes);
    g_test_add_func("/scan/directions-and-latency", test_directions_and_latency);
    g_test_add_func("/scan/borderline-node-spares-partners", test_borderline_node_spares_partners);
    g_test_add_func("/scan/uplinks", test_uplinks);
    g_test_add_func("/scan/large-slow-switch-is-sampled", test_large_slow_switch_is_sampled);
    g_test_add_func("/scan/shared-uplink-is-no-fault", test_shared_uplink_is_no_fault);
    g_test_add_func("/scan/pairs", test_pairs);
    g_test_add_func("/scan/lost-and-hung-nodes", test_lost_and_hung_nodes);
    g_test_add_func("/scan/nothing-works", test_nothing_works);
    g_test_add_func("/scan/limits", test_limits);
    g_test_add_func("/scan/rails", test_rails);
    g_test_add_func("/scan/heatmap", test_heatmap);
    g_test_add_func("/scan/unknown-devices-are-no-pass", test_unknown_devices_are_no_pass);
    g_test_add_func("/scan/heatmap-shows-the-deciding-scan", test_heatmap_shows_the_deciding_scan);
    return g_test_run();
}
