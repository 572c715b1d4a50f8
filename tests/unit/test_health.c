/* The verdict of the node check, from made-up measurements. */
#include "judge/floors.h"
#include "judge/health.h"
#include "judge/judge.h"
#include "util/array.h"

#include <math.h>

/* The record is JSON with single quotes. */
static void add_record(NsAttempt *attempt, const char *record)
{
    g_autofree char *text = g_strdelimit(g_strdup(record), "'", '"');

    g_assert_cmpint(json_array_append_new(attempt->details, json_loads(text, 0, NULL)), ==, 0);
}

static void add_row(NsAttempt *attempt, const char *name, const char *device, double value)
{
    const NsMetric row = {g_intern_string(name), NS_NO_SIZE, g_intern_string(device), value, "",
                          NS_BETTER_HIGHER};

    g_array_append_val(attempt->metrics, row);
}

/* A bandwidth of NAN is one that was not measured. */
static void add_port(NsAttempt *attempt, const char *device, const char *model, double rate, double bandwidth)
{
    g_autofree char *record = g_strdup_printf(
        "{'type':'port','device':'%s','model':'%s','link_layer':'InfiniBand'}", device, model);

    add_record(attempt, record);
    add_row(attempt, "active", device, 1);
    add_row(attempt, "link_rate", device, rate);
    if (!isnan(bandwidth))
        add_row(attempt, "bandwidth", device, bandwidth);
}

static NsRun *new_run(const char *builtin)
{
    NsRun *run = ns_run_new();
    NsResult *result = ns_result_new();

    result->spec =
        (NsCase){.id = g_strdup(builtin), .test = builtin, .kind = NS_KIND_BUILTIN, .benchmark = builtin};
    result->finished = TRUE;
    g_ptr_array_add(run->results, result);
    return run;
}

static NsResult *result_of(const NsRun *run)
{
    return run->results->pdata[0];
}

static NsAttempt *add_attempt(const NsRun *run, const char *node)
{
    NsAttempt *attempt = ns_attempt_new();

    attempt->argv = g_strsplit("netsuite-runner", " ", 0);
    attempt->hosts = ns_hostlist_parse("n1", NULL);
    attempt->details = json_array();
    add_record(attempt, node ? node : "{'type':'node'}");
    add_row(attempt, "devices", NULL, 2);
    g_ptr_array_add(result_of(run)->attempts, attempt);
    return attempt;
}

/* The pattern must match all of the fault lines, each ending in a newline. */
static void assert_verdict(NsRun *run, NsStatus status, const char *pattern)
{
    g_autoptr(GString) lines = g_string_new(NULL);

    ns_judge_run(run);
    g_autoptr(GArray) faults = ns_health_faults(result_of(run));
    NS_EACH_VALUE (const NsHealthFault, fault, faults)
        g_string_append_printf(lines, "%s\n", fault->line);
    if (!g_pattern_match_simple(pattern, lines->str))
        g_assert_cmpstr(lines->str, ==, pattern);
    g_assert_cmpint(result_of(run)->status, ==, status);
}

static void test_floors(void)
{
    static const struct {
        NsFloorCase link;
        double least;
    } rows[] = {
        {{100, FALSE, FALSE, NULL}, 95},     {{200, FALSE, FALSE, NULL}, 190},
        {{400, FALSE, FALSE, NULL}, 390},    {{200, FALSE, TRUE, "0x20b2"}, 180},
        {{400, FALSE, TRUE, "0x2330"}, 380}, {{400, FALSE, TRUE, "0x2335"}, 360},
        {{200, FALSE, TRUE, "0x2330"}, 180}, {{40, FALSE, FALSE, NULL}, 28},
        {{40, TRUE, FALSE, NULL}, 38},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        g_assert_cmpfloat(fabs(ns_floor_for(&rows[i].link) - rows[i].least), <, 1e-9);
}

static void test_degraded_link(void)
{
    g_autoptr(NsRun) run = new_run("node-check");
    NsAttempt *attempt = add_attempt(run, NULL);

    add_port(attempt, "a", "cx6", 200, 196);
    add_port(attempt, "b", "cx6", 100, 98);
    add_port(attempt, "storage", "cx5", 100, 98);
    assert_verdict(run, NS_FAIL,
                   "b: the link runs at 100 Gb/s in place of 200. FaultCode: NHC2003\n"
                   "b: loopback bandwidth 98 Gb/s * floor of 190 Gb/s. FaultCode: NHC2003\n");

    const NsSuspect *suspect = run->suspects->pdata[0];
    g_assert_cmpuint(run->suspects->len, ==, 1);
    g_assert_true(suspect->kind == NS_SUSPECT_DEVICE && g_str_equal(suspect->name, "b"));
}

static void test_overrides(void)
{
    g_autoptr(NsRun) by_rate = new_run("node-check");
    g_autoptr(NsRun) by_floor = new_run("node-check");

    add_port(add_attempt(by_rate, "{'type':'node','link_rate':100}"), "a", "cx6", 200, 96);
    assert_verdict(by_rate, NS_PASS, "");
    add_port(add_attempt(by_floor, "{'type':'node','min':197.5}"), "a", "cx6", 200, 196);
    assert_verdict(by_floor, NS_FAIL, "a: * floor of 197.5 Gb/s. FaultCode: NHC2003\n");
}

static void test_noisy_sample(void)
{
    static const double samples[][3] = {{120, 195, 196}, {120, 195, 121}};

    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        g_autoptr(NsRun) run = new_run("node-check");

        for (size_t j = 0; j < 3; j++)
            add_port(add_attempt(run, NULL), "a", "cx6", 200, samples[i][j]);
        assert_verdict(run, i ? NS_FAIL : NS_PASS, i ? "a: loopback bandwidth 121 Gb/s *\n" : "");
    }
}

static void test_not_measured(void)
{
    g_autoptr(NsRun) run = new_run("node-check");
    NsAttempt *attempt = add_attempt(run, NULL);

    add_port(attempt, "a", "cx6", 200, NAN);
    add_record(attempt, "{'type':'trouble','device':'a','text':'no peer\\nmemory'}");
    add_port(attempt, "b", "odd", 0, 50);
    assert_verdict(run, NS_ERRORED,
                   "a: no bandwidth was measured: no peer memory. FaultCode: NHCNA\n"
                   "b: its link rate is unknown*NHCNA\n");

    /* A measured fault outweighs them, and comes first. */
    add_port(attempt, "c", "cx6", 200, 0);
    add_record(attempt, "{'type':'trouble','device':'c','text':'it stalled'}");
    assert_verdict(run, NS_FAIL,
                   "c: the loopback did not finish: it stalled. FaultCode: NHC2003\na: *\nb: *\n");
}

static void test_wrong_data_once(void)
{
    g_autoptr(NsRun) run = new_run("node-check");
    NsAttempt *first = add_attempt(run, NULL);

    add_port(first, "a", "cx6", 200, 0);
    add_record(first, "{'type':'corruption','device':'a','text':'wrong data'}");
    add_port(add_attempt(run, NULL), "a", "cx6", 200, 196);
    add_port(add_attempt(run, NULL), "a", "cx6", 200, 196);
    assert_verdict(run, NS_FAIL, "a: wrong data. FaultCode: NHC2010\n");
    g_assert_cmpint(result_of(run)->cause, ==, NS_CAUSE_VALIDATION);
}

static void add_misplaced_port(NsAttempt *attempt, double bandwidth)
{
    add_port(attempt, "a", "cx6", 200, bandwidth);
    add_record(attempt,
               "{'type':'rail','host':'n1','device':'a','hca':'a','gpu':0,'placement':'GPU 0 is far'}");
}

static void test_placement(void)
{
    g_autoptr(NsRun) check = new_run("node-check");
    g_autoptr(NsRun) fast = new_run("node-check");
    g_autoptr(NsRun) loopback = new_run("rdma-loopback");
    const NsLimit limit = {g_intern_string("bandwidth"), NS_NO_SIZE, .min = 180, .max = NAN,
                           .tolerance = NAN};

    add_misplaced_port(add_attempt(check, NULL), 90);
    assert_verdict(check, NS_ERRORED, "a: bad placement rather than a bad link: GPU 0 is far, *NHCNA\n");
    g_assert_cmpuint(check->suspects->len, ==, 0);
    add_misplaced_port(add_attempt(fast, NULL), 181);
    assert_verdict(fast, NS_PASS, "");

    result_of(loopback)->spec.limits = g_array_append_val(g_array_new(FALSE, FALSE, sizeof limit), limit);
    add_misplaced_port(add_attempt(loopback, NULL), 90);
    ns_judge_run(loopback);
    g_assert_nonnull(strstr(result_of(loopback)->message, "bad placement of a rather than a bad link"));
    g_assert_cmpint(((NsSuspect *)loopback->suspects->pdata[0])->kind, ==, NS_SUSPECT_NODE);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/health/floors", test_floors);
    g_test_add_func("/health/degraded-link", test_degraded_link);
    g_test_add_func("/health/overrides", test_overrides);
    g_test_add_func("/health/noisy-sample", test_noisy_sample);
    g_test_add_func("/health/not-measured", test_not_measured);
    g_test_add_func("/health/wrong-data-once", test_wrong_data_once);
    g_test_add_func("/health/placement", test_placement);
    return g_test_run();
}
