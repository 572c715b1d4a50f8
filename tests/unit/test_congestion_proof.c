#include "runners/congestion/proof.h"
#include "runners/congestion/timeline.h"

#include <glib.h>
#include <math.h>
#include <string.h>

static const bool two_ran[NSR_CONGESTORS] = {true, true};

static void test_a_timeline_keeps_bytes_in_their_place(void)
{
    static const double lengths[] = {0.5, 30, 86400};

    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
        double length = lengths[i];
        NsrTimeline timeline = {0};

        /* Steady, but for a silence in the third quarter. */
        for (int step = 0; step < 40000; step++)
            nsr_timeline_add(&timeline, length * (step + 0.5) / 40000, step / 10000 != 2);
        g_assert_cmpfloat(nsr_timeline_bytes(&timeline, (NsrSpan){0, 1e9}), ==, 30000);
        g_assert_cmpfloat(fabs(nsr_timeline_bytes(&timeline, (NsrSpan){0.1 * length, 0.3 * length}) - 8000),
                          <, 2);
        g_assert_cmpfloat(nsr_timeline_bytes(&timeline, (NsrSpan){0.51 * length, 0.74 * length}), ==, 0);
        g_assert_cmpfloat(nsr_timeline_bytes(&timeline, (NsrSpan){1e8, 1e9}), ==, 0);
    }
}

/* Ten turns of a second, in which two congestors each deliver 100 bytes, as they did in the ramps. */
static NsrProof steady_proof(void)
{
    NsrProof proof = {.ramps = {1, {100, 100}}};

    while (proof.turn_count < 10)
        proof.turns[proof.turn_count++] = proof.ramps;
    return proof;
}

static void test_a_load_that_yields_to_the_canaries_holds(void)
{
    NsrProof proof = steady_proof();
    char text[256];

    proof.turns[3] = (NsrDelivery){1, {50, 30}};
    g_assert_cmpfloat(nsr_proof_held(&proof, two_ran), ==, 1);
    g_assert_false(nsr_doubt_held(1, text, sizeof text));
}

static void test_a_stalled_congestor(void)
{
    NsrProof proof = steady_proof();
    char text[256];

    proof.turns[3] = (NsrDelivery){3, {600, 0}};
    g_assert_cmpfloat(nsr_proof_held(&proof, two_ran), ==, 0.75);
    g_assert_true(nsr_doubt_held(0.75, text, sizeof text));
    g_assert_cmpstr(
        text, ==,
        "the load did not hold: the congestors stalled or slowed for 25% of the time, so a factor "
        "near 1 proves little");
}

static void test_a_load_that_collapses(void)
{
    NsrProof proof = steady_proof();

    for (int i = 0; i < 10; i++)
        proof.turns[i] = (NsrDelivery){1, {10, 10}};
    g_assert_cmpfloat(nsr_proof_held(&proof, two_ran), ==, 0);

    /* Load mode has no ramps to compare with. */
    proof.ramps = (NsrDelivery){0};
    proof.turns[0] = proof.turns[1] = (NsrDelivery){1, {200, 200}};
    g_assert_cmpfloat(nsr_proof_held(&proof, two_ran), ==, 0.2);
}

static const NsrEvidence ample = {
    .nodes = 64,
    .smallest_team = 12,
    .switches = 4,
    .fabric_nodes = 64,
    .busiest_node = 9e9,
    .node_rate = 1e10,
    .worst_factor = 1.01,
};

static void assert_doubt(NsrEvidence evidence, const char *start)
{
    char text[256];

    g_assert_true(nsr_doubt_light(&evidence, text, sizeof text));
    g_assert_true(g_str_has_suffix(text, "a factor near 1 proves little"));
    text[strlen(start)] = '\0';
    g_assert_cmpstr(text, ==, start);
}

static void test_a_light_load(void)
{
    NsrEvidence one_switch = ample, small_part = ample, pairs = ample, slow = ample, unknown = ample;
    char text[256];

    g_assert_false(nsr_doubt_light(&ample, text, sizeof text));
    one_switch.switches = 1;
    assert_doubt(one_switch, "the load was too light to judge: all 64 nodes are on one switch");
    small_part.fabric_nodes = 1000;
    assert_doubt(small_part,
                 "the load was too light to judge: the job has only 64 of the fabric's 1000 nodes");
    pairs.smallest_team = 2;
    assert_doubt(pairs, "the load was too light to judge: with 64 nodes, a congestor is only one pair");
    slow.busiest_node = 5e8;
    assert_doubt(slow,
                 "the load was too light to judge: its busiest link carried 5% of what a node can send");
    unknown.fabric_nodes = 0;
    assert_doubt(unknown, "the fabric's size is unknown");

    one_switch.worst_factor = unknown.worst_factor = 4;
    assert_doubt(one_switch, "the load was light: all 64 nodes are on one switch");
    g_assert_false(nsr_doubt_light(&unknown, text, sizeof text));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/proof/a-timeline-keeps-bytes-in-their-place",
                    test_a_timeline_keeps_bytes_in_their_place);
    g_test_add_func("/proof/a-load-that-yields-holds", test_a_load_that_yields_to_the_canaries_holds);
    g_test_add_func("/proof/a-stalled-congestor", test_a_stalled_congestor);
    g_test_add_func("/proof/a-load-that-collapses", test_a_load_that_collapses);
    g_test_add_func("/proof/a-light-load", test_a_light_load);
    return g_test_run();
}
