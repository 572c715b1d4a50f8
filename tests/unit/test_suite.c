/* Mistakes in a suite: each is refused with its place and its remedy. */
#include "asserts.h"
#include "planning.h"
#include "util/error.h"

static void assert_refused(const char *yaml, const char *part)
{
    g_autoptr(Planning) planning = plan_text(yaml, 4, NULL);

    if (!planning->error)
        g_error("was accepted: %.200s", yaml);
    g_assert_error(planning->error, NS_ERROR, NS_ERROR_INPUT);
    g_assert_true(g_str_has_prefix(planning->error->message, "suite.yaml:"));
    assert_contains(planning->error->message, part);
}

static void test_place(void)
{
    assert_refused("\ufefftests:\r\n  - osu: latency\r\n    timout: 5s\r\n",
                   "suite.yaml:3:5: unknown key 'timout' in a test; did you mean 'timeout'?\n"
                   "        timout: 5s\n"
                   "        ^");
}

static void test_mistakes(void)
{
    static const char *const cases[][2] = {
        {"", "has no tests"},
        {"- a", "a suite must be a map"},
        {"tests: [{osu: latency}]\n---\nname: b", "a second YAML document"},
        {"tests:\n\t- osu: latency", "indent with spaces"},
        {"tests: [{osu: latency, tasks: ${n}}]", "quote \"${name}\""},
        {"name: \xe9\ntests: [{osu: latency}]", "save the file as UTF-8"},
        {"name:\u00a0a\ntests: {osu: latency}", "no-break space"},
        {"tests: [*x]", "*x has no anchor"},
        {"tests: [{osu: latancy}]", "did you mean 'latency'?"},
        {"tests: [{osu: osu_alreduce}]", "did you mean 'allreduce'?"},
        {"tests: [{builtin: barier}]", "did you mean 'barrier'?"},
        {"tests: [{osu: bw, osu: bibw}]", "'osu' is given twice"},
        {"tests: [{osu: bw, tasks: 2, Tasks: 2}]", "'Tasks' is given twice"},
        {"tests: [{osu: bw, command: x}]", "exactly one of"},
        {"tests: [{name: a}]", "exactly one of"},
        {"tests: [{osu: bw}, {osu: bw}]", "also called 'bw'"},
        {"tests: [{command: ls -l}]", "no shell reads it"},
        {"tests: [{command: x, iterations: 5}]", "'iterations' does not apply to a command"},
        {"tests: [{command: x, fixture: mine}]", "unknown fixture 'mine'"},
        {"tests: [{builtin: bandwidth, with: {windw: 2}}]", "did you mean 'window'?"},
        {"tests: [{osu: latency, tasks: 4}]", "latency needs exactly 2 tasks, not 4"},
        {"tests: [{osu: multi_lat, tasks: [2, 3]}]", "an even number of tasks, not 3"},
        {"tests: [{osu: latency, nodes: 4}]", "use 'each'"},
        {"tests: [{osu: bcast, tasks: 2, nodes: 4}]", "every node needs a task"},
        {"tests: [{builtin: node-check, each: pair}]", "every node needs a task"},
        {"tests: [{osu: bcast, tasks: {from: 8, to: 2}}]", "above its end"},
        {"tests: [{osu: bcast, tasks: $n}]", "declare it under 'vars'"},
        {"tests: [{osu: allreduce, sizes: 2}]", "multiples of 4 B"},
        {"tests: [{osu: bw, sizes: {from: 64, to: 8}}]", "from 1 up to 'to'"},
        {"tests: [{osu: bw, sizes: 4M}]", "write 4 MB or 4 MiB"},
        {"tests: [{osu: bw, args: [D, D]}]", "measures host memory"},
        {"tests: [{osu: bw, args: [-m, 8]}]", "use 'sizes'"},
        {"tests: [{osu: bw, timeout: 0}]", "must be above 0"},
        {"tests: [{osu: bw, env: {A-B: 1}}]", "not a variable's name"},
        {"vars: {tasks: 2}\ntests: [{osu: bw}]", "each case's own"},
        {"tests: [{command: x, metrics: {a: '('}}]", "the regex is wrong"},
        {"tests: [{command: x, metrics: {a: 'a'}}]", "captures no number"},
        {"tests: [{osu: bw, expect: {metric: bandwith, min: 1}}]", "did you mean 'bandwidth'?"},
        {"tests: [{osu: bw, expect: {metric: bandwidth, min: 1 us}}]", "'us' is a time"},
        {"tests: [{osu: bw, expect: {metric: bandwidth, min: 1 gb/s}}]", "could mean bits or bytes"},
        {"tests: [{osu: bw, expect: {metric: bandwidth, min: 2 GB/s, max: 8 Gb/s}}]", "nothing could pass"},
        {"tests: [{osu: bw, expect: {metric: bandwidth}}]", "exactly one of"},
        {"tests: [{osu: bw, expect: {metric: bandwidth, min: }}]", "the value is missing"},
        {"tests: [{osu: bw, expect: {metric: bandwidth, reference: 5}}]", "needs a 'tolerance'"},
        {"tests: [{osu: bw, expect: {metric: bandwidth, reference: 5, tolerance: 0.5}}]",
         "like 15% or 2 MB/s"},
        {"tests: [{osu: bw, expect: {metric: bandwidth, baseline: history, tolerance: 15}}]",
         "write 15% or 1500%"},
        {"tests: [{osu: bw, expect: {metric: bandwidth, min: 1, where: {nodes: []}}}]", "at least one value"},
        {"tests: [{osu: bw, sizes: 4 Mb}]", "'Mb' is in bits"},
        {"tests: [{osu: bw, expect: {metric: bandwidth, baseline: peers}}]", "has no peers"},
        {"tests: [{builtin: bandwidth, expect: {metric: bandwidth, baseline: peers}}]", "has no peers"},
        {"tests: [{command: x, metrics: {n: {regex: (1), unit: us}}, expect: {metric: n, baseline: peers}}]",
         "has no peers"},
        {"tests: [{command: x, metrics: {a: '(.)'}, expect: {metric: a, baseline: history}}]",
         "which way a is bad"},
        {"tests: [{osu: bw, expect: {metric: bandwidth, min: 1, where: {size: 8}}}]", "can match no case"},
        {"tests: [{osu: bw, expect: {metric: bandwidth, min: 1, where: {nodes: 8}}}]", "can match no case"},
        {"tests: [{osu: bcast, tasks: [2, 4], expect: {metric: latency, max: 1, where: {tasks: 3}}}]",
         "can match no case"},
        {"tests: [{osu: [bw, latency], expect: {metric: latency, max: 1, where: {benchmark: bw}}}]",
         "can match no case"},
        {"tests: {osu: pt2pt, expect: {metric: bandwidth, min: 1, where: {benchmark: [bw, bibv]}}}",
         "did you mean 'bibw'?"},
        {"tests: {osu: bw, expect: {metric: bandwidth, min: 1, where: {variant: [cpu, cdua]}}}",
         "did you mean 'cuda'?"},
        {"defaults: {expect: {metric: latncy, max: 1}}\ntests: [{osu: latency}]", "can match no case"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i][0], cases[i][1]);
}

static void test_empty_limits_file(void)
{
    g_autoptr(Planning) planning = plan_text("{limits: /dev/null, tests: {osu: bw}}", 2, NULL);

    g_assert_error(planning->error, NS_ERROR, NS_ERROR_INPUT);
    assert_contains(planning->error->message, "/dev/null:1:1: the file has no limits");
}

static void test_limits_of_size(void)
{
    g_autofree char *deep = g_strnfill(100000, '[');
    g_autoptr(GString) aliases = g_string_new("anchors:\n- &a0 [x, x, x, x, x, x, x, x]\n");
    g_autoptr(GString) lists = g_string_new("vars:\n  v0: [x, x, x, x, x, x, x, x]\n");
    g_autoptr(GString) texts = g_string_new("vars:\n  v0: xxxxxxxx\n");
    g_autoptr(GString) cases = g_string_new("tests:\n- osu: collective\n  nodes: [1, 2, 3, 4]\n  tasks: [8");

    for (int i = 1; i < 20; i++) {
        g_string_append_printf(aliases, "- &a%d [*a%d, *a%d, *a%d, *a%d]\n", i, i - 1, i - 1, i - 1, i - 1);
        g_string_append_printf(lists, "  v%d: [$v%d, $v%d, $v%d, $v%d]\n", i, i - 1, i - 1, i - 1, i - 1);
        g_string_append_printf(texts, "  v%d: $v%d$v%d$v%d$v%d\n", i, i - 1, i - 1, i - 1, i - 1);
    }
    for (int i = 9; i < 500; i++)
        g_string_append_printf(cases, ", %d", i);
    g_string_append(cases, "]\n  sizes: [8");
    for (int i = 9; i < 500; i++)
        g_string_append_printf(cases, ", %d", i);
    g_string_append(cases, "]\n");

    assert_refused(deep, "limit of 32 levels");
    assert_refused(aliases->str, "with its aliases expanded");
    assert_refused(lists->str, "with its vars expanded");
    assert_refused(texts->str, "with its vars expanded");
    assert_refused(cases->str, "limit of 500000 cases");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/suite/place", test_place);
    g_test_add_func("/suite/mistakes", test_mistakes);
    g_test_add_func("/suite/empty-limits-file", test_empty_limits_file);
    g_test_add_func("/suite/limits-of-size", test_limits_of_size);
    return g_test_run();
}
