#include "asserts.h"
#include "planning.h"
#include "util/array.h"

#include <math.h>

/* Returns "2/2 4/4!": each case's tasks and nodes, with ! if it cannot run and ? if it is skipped. */
static char *shapes_of(const Planning *planning)
{
    GString *text = g_string_new(NULL);

    g_assert_no_error(planning->error);
    NS_EACH_VALUE (const NsPlanned, planned, planning->plan)
        g_string_append_printf(text, "%s%u/%u%s", text->len ? " " : "", planned->result->spec.tasks,
                               planned->result->spec.nodes,
                               !planned->obstacle ? ""
                               : planned->skipped ? "?"
                                                  : "!");
    return g_string_free(text, FALSE);
}

static void test_shapes(void)
{
    static const struct {
        const char *test;
        guint nodes;
        const char *shapes;
    } cases[] = {
        {"osu: latency", 4, "2/2"},
        {"osu: bcast", 3, "3/3"},
        {"command: x", 4, "1/1"},
        {"command: x, nodes: 3", 4, "3/3"},
        {"osu: bcast, tasks: {from: 2, to: 32}", 4, "2/2 4/4 8/4 16/4 32/4!"},
        {"osu: bcast, tasks: [6, 2, 6]", 4, "6/4 2/2"},
        {"osu: bcast, tasks: {to: max, limit: 128}", 3, "2/2 4/3 8/3 12/3"},
        {"osu: bcast, tasks: {to: max, limit: 4}", 3, "2/2 4/3"},
        {"osu: bcast, tasks: max, cpus_per_task: 2", 3, "6/3"},
        {"osu: bcast, tasks: max, variant: cuda, gpus_per_node: 2", 3, "6/3"},
        {"osu: bcast, tasks: 6, variant: cuda, gpus_per_node: 1", 3, "6/3!"},
        {"osu: bcast, nodes: [2, 8], tasks_per_node: 2", 4, "4/2 16/8!"},
        {"osu: bcast, tasks: 8, tasks_per_node: 4", 4, "8/2"},
        {"osu: mbw_mr, tasks: {to: max, limit: 16}, nodes: 2", 4, "2/2 4/2 8/2"},
        {"osu: [latency, mbw_mr, bcast], tasks: [3, 4]", 4, "2/2 4/4 3/3 4/4"},
        {"osu: latency", 1, "2/1!"},
        {"osu: bcast, nodes: max", 1, "2/1!"},
        {"osu: latency, tasks_per_node: 2", 4, "2/1!"},
        {"osu: latency, nodes: 1", 1, "2/1"},
        {"osu: latency, single_node: true", 1, "2/1"},
        {"osu: latency, single_node: true", 2, "2/2"},
        {"osu: latency, optional: true", 1, "2/1?"},
        {"osu: latency, disruptive: true", 2, "2/2?"},
        {"osu: get_acc_latency, variant: [cpu, cuda]", 2, "2/2 2/2?"},
        {"osu: latency, each: node", 2, "2/1 2/1"},
        {"osu: latency, each: pair", 1, "2/2!"},
        {"command: x, each: pair, tasks: {from: 1, to: max}", 2, "2/2 4/2 8/2"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *yaml = g_strdup_printf("tests: {%s}", cases[i].test);
        g_autoptr(Planning) planning = plan_text(yaml, cases[i].nodes, NULL);
        g_autofree char *shapes = shapes_of(planning);

        if (strcmp(shapes, cases[i].shapes) != 0)
            g_error("%s on %u nodes gave %s, not %s", yaml, cases[i].nodes, shapes, cases[i].shapes);
    }
}

static void assert_ids(const char *yaml, guint nodes, const NsPlanOptions *options, const char *expected)
{
    g_autoptr(Planning) planning = plan_text(yaml, nodes, options);
    g_autoptr(GString) ids = g_string_new(NULL);

    g_assert_no_error(planning->error);
    NS_EACH (const NsResult, result, planning->run->results)
        g_string_append_printf(ids, "%s%s", ids->len ? " " : "", result->spec.id);
    g_assert_cmpstr(ids->str, ==, expected);
}

static void test_ids(void)
{
    static const char tagged[] = "tests: [{name: a, osu: [bw, bibw], tags: fast}, {name: b, command: x}]";

    assert_ids("tests: {name: c, osu: [allreduce, barrier], tasks: 4, sizes: [8, all]}", 4, NULL,
               "c/allreduce/tasks=4/size=8 c/allreduce/tasks=4/size=4-1048576 c/barrier/tasks=4");
    assert_ids("tests: {name: c, command: [x, $size], sizes: {from: 3, to: 20}}", 1, NULL,
               "c/tasks=1/size=3 c/tasks=1/size=6 c/tasks=1/size=12");
    assert_ids("tests: {name: p, command: x, each: pair}", 5, NULL,
               "p/tasks=2/hosts=n1,n2 p/tasks=2/hosts=n3,n4 p/tasks=2/hosts=n1,n5");
    assert_ids("tests: {name: p, command: x, tasks: 4, nodes: [2, 4]}", 4, NULL,
               "p/tasks=4/nodes=2 p/tasks=4/nodes=4");
    assert_ids("{fixtures: {runner: {variant: cuda}}, tests: [{builtin: scan}, {builtin: latency}]}", 2, NULL,
               "scan/scan/tasks=2 latency/latency/variant=cuda/tasks=2/size=8");
    assert_ids(tagged, 2, &(NsPlanOptions){.only = (const char *[]){"b", NULL}}, "b/tasks=1");
    assert_ids(tagged, 2, &(NsPlanOptions){.only = (const char *[]){"bibw", NULL}},
               "a/bibw/tasks=2/size=4194304");
    assert_ids(tagged, 2, &(NsPlanOptions){.only = (const char *[]){"fa*", NULL}},
               "a/bw/tasks=2/size=4194304 a/bibw/tasks=2/size=4194304");
}

static void test_options(void)
{
    g_autoptr(Planning) single =
        plan_text("tests: {osu: bcast, nodes: [2, 4], tasks: 4}", 1, &(NsPlanOptions){.single_node = TRUE});
    g_autoptr(Planning) even =
        plan_text("tests: {osu: bcast, tasks: 6}", 4, &(NsPlanOptions){.even_only = TRUE});
    g_autofree char *on_one = shapes_of(single), *filled = shapes_of(even);

    g_assert_cmpstr(on_one, ==, "4/1");
    g_assert_cmpstr(filled, ==, "6/3");
}

static void test_groups(void)
{
    g_autoptr(Planning) planning =
        plan_text("tests: {name: all, osu: [pt2pt, One_Sided, collective, osu_latency]}", 2, NULL);

    g_assert_no_error(planning->error);
    g_assert_cmpuint(planning->plan->len, ==, 33);
}

static void test_vars_anchors_defaults(void)
{
    g_autoptr(Planning) planning =
        plan_text("vars: {n: 4, counts: [2, $n], greeting: 'to ${n}x'}\n"
                  "anchors: [&quick {iterations: 5, warmup: 1}]\n"
                  "defaults: {timeout: 2m, iterations: 9, sizes: 64, env: {A: 1, B: 1}}\n"
                  "tests:\n"
                  "  - {<<: *quick, warmup: 2, osu: bcast, tasks: $counts, env: {B: 2}}\n"
                  "  - {command: [echo, $greeting, $HOME, 5$]}\n",
                  4, NULL);
    const NsTest *osu = planned_at(planning, 1)->test, *command = planned_at(planning, 2)->test;
    g_autofree char *env = g_strjoinv(" ", osu->env), *words = g_strjoinv("|", command->words);

    g_assert_cmpstr(planned_at(planning, 1)->result->spec.id, ==, "bcast/bcast/tasks=4/size=64");
    g_assert_cmpstr(planned_at(planning, 2)->result->spec.id, ==, "echo/tasks=1");
    g_assert_cmpuint(osu->iterations, ==, 5);
    g_assert_cmpuint(osu->warmup, ==, 2);
    g_assert_cmpfloat(osu->timeout, ==, 120);
    g_assert_cmpstr(env, ==, "A=1 B=2");
    g_assert_cmpstr(words, ==, "echo|to 4x|$HOME|5$");
}

static void test_limits(void)
{
    g_autoptr(Planning) planning =
        plan_text("tests:\n"
                  "- name: t\n  osu: [bw, bcast]\n  tasks: {to: max, limit: 64}\n  sizes: {from: 8, to: 16}\n"
                  "  expect:\n"
                  "  - {metric: bandwidth, reference: 8 Gb/s, tolerance: 10%}\n"
                  "  - {metric: latency, reference: 12 us, tolerance: 15%, where: {tasks: 4, size: 16}}\n"
                  "  - {metric: latency, max: 0, where: {tasks: 64}}\n",
                  2, NULL);
    const GArray *of_bw = planned_at(planning, 0)->result->spec.limits,
                 *of_four = planned_at(planning, 2)->result->spec.limits;

    g_assert_cmpuint(of_bw->len, ==, 1);
    g_assert_cmpfloat(g_array_index(of_bw, NsLimit, 0).min, ==, 900);
    g_assert_true(isnan(g_array_index(of_bw, NsLimit, 0).max));
    g_assert_null(planned_at(planning, 1)->result->spec.limits);
    g_assert_cmpfloat(g_array_index(of_four, NsLimit, 0).max, ==, 13.8);
    g_assert_cmpint(g_array_index(of_four, NsLimit, 0).size, ==, 16);
    assert_contains(planning->run->notes->pdata[0], "line 9 of the suite matches no case on these nodes");
}

static void test_where_benchmark(void)
{
    g_autoptr(Planning) planning = plan_text(
        "defaults: {expect: {metric: latency, max: 1, where: {benchmark: [collective, osu_latency, mine]}}}\n"
        "tests: [{osu: [bcast, latency, put_latency]}, {command: ./mine, metrics: {latency: (.)}}]\n",
        2, NULL);

    for (guint i = 0; i < 4; i++)
        g_assert_true((planned_at(planning, i)->result->spec.limits == NULL) == (i == 2));
}

static void test_where_spares_tests_without_peers(void)
{
    assert_ids("defaults: {expect: {metric: bandwidth, baseline: peers, where: {benchmark: bw}}}\n"
               "tests: [{osu: bw, each: pair, sizes: 8}, {builtin: bandwidth, sizes: 8}]",
               2, NULL, "bw/bw/tasks=2/size=8/hosts=n1,n2 bandwidth/bandwidth/tasks=2/size=8");
}

static void test_demand(void)
{
    static const struct {
        const char *tests;
        guint needed, wanted;
    } cases[] = {
        {"{osu: latency}", 1, 2},
        {"{osu: latency, nodes: 1}", 1, 1},
        {"[{osu: latency}, {osu: bcast, nodes: {from: 2, to: 12}}]", 8, 8},
        {"{osu: bcast, tasks: 12, tasks_per_node: 4}", 3, 3},
        {"{osu: bcast, nodes: {to: max, limit: 6}}", 1, 6},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *yaml = g_strconcat("tests: ", cases[i].tests, NULL);
        g_autoptr(Planning) planning = plan_text(yaml, 2, NULL);
        const NsDemand demand = ns_plan_demand(planning->suite, NULL, FALSE);

        g_assert_cmpuint(demand.needed, ==, cases[i].needed);
        g_assert_cmpuint(demand.wanted, ==, cases[i].wanted);
    }
}

static void test_demand_of_what_runs(void)
{
    g_autoptr(Planning) planning = plan_text(
        "tests: [{osu: bw}, {osu: bcast, nodes: 3}, {osu: [gather, scatter], nodes: 8}, {osu: scatter},"
        "        {command: x, nodes: 64, disruptive: true}, {name: x/y, command: x, nodes: 5}]",
        2, NULL);
    const NsSuite *suite = planning->suite;

    g_assert_cmpuint(ns_plan_demand(suite, NULL, TRUE).needed, ==, 64);
    g_assert_cmpuint(ns_plan_demand(suite, NULL, FALSE).needed, ==, 8);
    g_assert_cmpuint(ns_plan_demand(suite, (const char *[]){"bw", "bcast", NULL}, TRUE).needed, ==, 3);
    g_assert_cmpuint(ns_plan_demand(suite, (const char *[]){"x", NULL}, FALSE).needed, ==, 5);
    g_assert_cmpuint(ns_plan_demand(suite, (const char *[]){"scatter", NULL}, FALSE).needed, ==, 8);
    g_assert_cmpuint(ns_plan_demand(suite, (const char *[]){"bw", "tasks=8", NULL}, FALSE).needed, ==, 8);
}

/* Whatever the range and the cluster: counts double from the start, rise, and stay within what there is. */
static void test_sweep_properties(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);

    for (int round = 0; round < 300; round++) {
        const guint nodes = g_rand_int_range(random, 2, 40), from = g_rand_int_range(random, 2, 8);
        const guint end = g_rand_int_range(random, (int)from, 300);
        const gboolean open = g_rand_boolean(random);
        g_autofree char *yaml = g_strdup_printf("tests: {osu: bcast, tasks: {from: %u, to: %s%u}}", from,
                                                open ? "max, limit: " : "", end);
        g_autoptr(Planning) planning = plan_text(yaml, nodes, NULL);
        const guint top = open ? MIN(end, 4 * nodes) : end;
        guint previous = 0;

        NS_EACH_VALUE (const NsPlanned, planned, planning->plan) {
            const NsCase *spec = &planned->result->spec;

            g_assert_cmpuint(spec->tasks, ==, previous ? MIN(2 * previous, open ? top : G_MAXUINT) : from);
            g_assert_cmpuint(spec->tasks, >, previous);
            g_assert_cmpuint(spec->nodes, ==, MIN(spec->tasks, nodes));
            g_assert_true((planned->obstacle != NULL) == (spec->tasks > 4 * nodes));
            previous = spec->tasks;
        }
        g_assert_true(open ? previous == top : previous <= top && 2 * previous > top);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/plan/shapes", test_shapes);
    g_test_add_func("/plan/ids", test_ids);
    g_test_add_func("/plan/options", test_options);
    g_test_add_func("/plan/groups", test_groups);
    g_test_add_func("/plan/vars-anchors-defaults", test_vars_anchors_defaults);
    g_test_add_func("/plan/limits", test_limits);
    g_test_add_func("/plan/where-benchmark", test_where_benchmark);
    g_test_add_func("/plan/where-spares-tests-without-peers", test_where_spares_tests_without_peers);
    g_test_add_func("/plan/demand", test_demand);
    g_test_add_func("/plan/demand-of-what-runs", test_demand_of_what_runs);
    g_test_add_func("/plan/sweep-properties", test_sweep_properties);
    return g_test_run();
}
