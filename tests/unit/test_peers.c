/* `baseline: peers`, and the suspects of ordinary cases. */
#include "judge/judge.h"
#include "simulated_fabric.h"
#include "util/array.h"

#include <math.h>

static const NsLimit peers = {"rate", NS_NO_SIZE, NULL, "", NS_LIMIT_PEERS, NAN, NAN, NAN, FALSE};
static const NsLimit at_least_90 = {"rate", NS_NO_SIZE, NULL, "", NS_LIMIT_FIXED, 90, NAN, NAN, FALSE};

static void add_row(NsAttempt *attempt, const char *device, double value)
{
    const NsMetric row = {g_intern_string("rate"), NS_NO_SIZE, g_intern_string(device), value, "",
                          NS_BETTER_HIGHER};

    g_array_append_val(attempt->metrics, row);
}

/* A NAN value adds no row. */
static NsAttempt *add_case(NsRun *run, const char *test, const char *hosts, const NsLimit *limit,
                           double value)
{
    NsResult *result = ns_result_new();
    NsAttempt *attempt = ns_attempt_new();

    result->spec = (NsCase){.id = g_strdup_printf("%s/%s", test, hosts),
                            .test = g_intern_string(test),
                            .kind = NS_KIND_COMMAND,
                            .size = NS_NO_SIZE,
                            .group = g_intern_string(test),
                            .limits = g_array_new(FALSE, FALSE, sizeof(NsLimit))};
    g_array_append_vals(result->spec.limits, limit, limit != NULL);
    result->finished = TRUE;
    attempt->hosts = ns_hostlist_parse(hosts, NULL);
    attempt->argv = g_strsplit("bench", " ", -1);
    if (!isnan(value))
        add_row(attempt, NULL, value);
    g_ptr_array_add(result->attempts, attempt);
    g_ptr_array_add(run->results, result);
    return attempt;
}

static void assert_names(NsRun *run, const char *expected)
{
    ns_judge_run(run);

    g_autofree char *listed = sim_list_suspects(run);
    g_assert_cmpstr(listed, ==, expected);
}

static void test_outliers(void)
{
    static const struct {
        double values[8];
        const char *suspects;
    } cases[] = {
        {{100, 101, 74, 99, 100}, "node n3"},
        {{100, 100, 100, 95, 150}, ""},
        {{50, 100, 50, 100}, "node n1; node n3"},
        {{100, 85}, ""},
        {{100, 70}, "node n2"},
        {{100, 80, 120, 90, 110, 75}, ""},
        {{100, 60, 140, 20, 180}, "node n4"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(NsRun) run = ns_run_new();

        for (int node = 0; cases[i].values[node] > 0; node++)
            add_case(run, "t", (char[]){'n', (char)('1' + node), 0}, &peers, cases[i].values[node]);
        assert_names(run, cases[i].suspects);
        g_assert_cmpint(ns_run_exit_status(run), ==, *cases[i].suspects ? NS_EXIT_FAIL : NS_EXIT_PASS);
    }
}

static void test_alone_is_not_judged(void)
{
    g_autoptr(NsRun) run = ns_run_new();

    add_case(run, "t", "n1", &peers, 1);
    assert_names(run, "");
    g_assert_cmpuint(ns_run_tally(run).learning, ==, 1);
}

static void test_each_severity_has_its_tolerance(void)
{
    static const double values[] = {100, 100, 100, 100, 100, 90, 60};
    NsLimit fails = peers, warns = peers;
    g_autoptr(NsRun) run = ns_run_new();

    fails.tolerance = 0.3;
    warns.tolerance = 0.05;
    warns.warn = TRUE;
    for (size_t node = 0; node < G_N_ELEMENTS(values); node++)
        add_case(run, "t", (char[]){'n', (char)('1' + node), 0}, &fails, values[node]);
    NS_EACH (NsResult, result, run->results)
        g_array_append_val(result->spec.limits, warns);
    assert_names(run, "node n7");

    const NsResult *warned = run->results->pdata[5];
    g_assert_cmpint(warned->status, ==, NS_PASS);
    g_assert_false(g_array_index(warned->checks, NsCheck, 1).ok);
}

static void test_devices(void)
{
    g_autoptr(NsRun) run = ns_run_new();

    for (int node = 0; node < 3; node++) {
        NsAttempt *attempt = add_case(run, "t", (char[]){'n', (char)('1' + node), 0}, &peers, NAN);

        add_row(attempt, "fast", node == 1 ? 300 : 400);
        add_row(attempt, "storage", 100);
    }
    assert_names(run, "device fast n2");
}

static void test_common_hosts(void)
{
    g_autoptr(NsRun) odd = ns_run_new(), crossed = ns_run_new(), pair = ns_run_new(), all = ns_run_new();

    add_case(odd, "t", "n1,n2", &at_least_90, 100);
    add_case(odd, "t", "n3,n1", &at_least_90, 50);
    add_case(odd, "unlimited", "n3,n1", NULL, 50);
    assert_names(odd, "node n3");

    add_case(crossed, "a", "n1,n2", &at_least_90, 50);
    add_case(crossed, "a", "n3,n4", &at_least_90, 100);
    add_case(crossed, "b", "n2,n3", &at_least_90, 50);
    add_case(crossed, "b", "n4,n1", &at_least_90, 100);
    assert_names(crossed, "node n2");

    add_case(pair, "t", "n1,n2", &at_least_90, 100);
    ns_attempt_blame(add_case(pair, "t", "n3,n4", &at_least_90, NAN), NS_CAUSE_TIMEOUT, "hung");
    assert_names(pair, "pair n[3-4]");

    add_case(all, "t", "n1,n2", &at_least_90, 50);
    add_case(all, "t", "n[1-4]", &at_least_90, 50);
    assert_names(all, "");
}

static void test_many_cases(void)
{
    g_autoptr(NsRun) run = ns_run_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int node = 0; node < 5000; node++) {
        g_autofree char *host = g_strdup_printf("n%d", node);

        add_case(run, "t", host, &peers, (node % 20 ? 100 : 70) * g_rand_double_range(random, 0.97, 1.03));
    }
    ns_judge_run(run);
    g_assert_cmpuint(run->suspects->len, ==, 250);
    g_assert_cmpuint(ns_run_tally(run).statuses[NS_FAIL], ==, 250);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/peers/outliers", test_outliers);
    g_test_add_func("/peers/alone-is-not-judged", test_alone_is_not_judged);
    g_test_add_func("/peers/each-severity-has-its-tolerance", test_each_severity_has_its_tolerance);
    g_test_add_func("/peers/devices", test_devices);
    g_test_add_func("/peers/common-hosts", test_common_hosts);
    g_test_add_func("/peers/many-cases", test_many_cases);
    return g_test_run();
}
