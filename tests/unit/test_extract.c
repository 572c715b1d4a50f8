#include "asserts.h"
#include "planning.h"
#include "util/array.h"

#include <stdio.h>
#include <stdlib.h>

#define BANNER "# OSU MPI Latency Test v9\n"
#define HEADER BANNER "# Size       Avg Latency(us)\n"
#define LATENCY "tests: {osu: latency, sizes: {from: 4, to: 8}}"
#define RATE "tests: {command: x, require: '^done$', metrics: {rate: {regex: '^rate (\\S+)', unit: MB/s"
#define BUILTIN "tests: {builtin: latency, optional: true}"
#define RECORD(members) "{\"netsuite\":1,\"type\":" members "}\n"
#define START(ranks, hosts) RECORD("\"start\",\"ranks\":" ranks ",\"hosts\":[" hosts "]")
#define GOOD_START START("2", "\"n1\",\"n2\"")
#define METRIC RECORD("\"metric\",\"name\":\"latency\",\"size\":8,\"value\":1.5")
#define END RECORD("\"end\"")

enum { FILE_NAME, RANKS, ARGUMENTS, STATUS, CAUSE, HANG = 124 };

static char *read_or_empty(const char *path)
{
    char *text = NULL;

    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

/* The suite that would have started the captured command. */
static char *suite_for(const char *file, const char *arguments)
{
    const char *range = strstr(arguments, "-m ");
    g_auto(GStrv) ends = g_strsplit_set(range ? range + 3 : "8:8", ": ", 3);
    const gboolean bare = !g_ascii_isdigit(*ends[1]), empty = strstr(file, "empty-range") != NULL;

    return g_strdup_printf("tests: {osu: %.*s, sizes: {from: %s, to: %s}, variant: %s}",
                           (int)strcspn(file, "."), file,
                           empty  ? "8"
                           : bare ? "1"
                                  : ends[0],
                           empty  ? "8"
                           : bare ? ends[0]
                                  : ends[1],
                           strstr(arguments, "D D") ? "cuda" : "cpu");
}

/* In every table the main figure is the first number after the size, or the first of all if there is no size.
 */
static void assert_rows(const NsPlanned *planned, const NsAttempt *attempt, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    const gboolean sized = strstr(text, "# Size") != NULL;
    guint rows = 0;

    for (char **line = lines; *line; line++) {
        char *rest = g_strstrip(*line);

        if (!g_ascii_isdigit(*rest))
            continue;

        const gint64 size = sized ? g_ascii_strtoll(rest, &rest, 10) : NS_NO_SIZE;
        const NsMetric *row = ns_metrics_find(attempt->metrics, planned->benchmark->main_metric,
                                              planned->sizes.from == NS_NO_SIZE ? NS_NO_SIZE : size, NULL);
        g_assert_nonnull(row);
        g_assert_cmpfloat(row->value, ==, g_ascii_strtod(rest, NULL));
        NS_EACH_VALUE (const NsMetric, metric, planned->benchmark->metrics)
            g_assert_nonnull(ns_metrics_find(attempt->metrics, metric->name, row->size, NULL));
        rows++;
    }
    g_assert_cmpuint(rows, >, 0);
}

static void check_capture(const char *release, char **fields)
{
    g_autofree char *path = g_build_filename("tests/data/osu", release, fields[FILE_NAME], NULL);
    g_autofree char *err_path = g_strdup_printf("%.*sstderr", (int)strlen(path) - 3, path);
    g_autofree char *out = read_or_empty(path), *err = read_or_empty(err_path);
    g_autofree char *yaml = suite_for(fields[FILE_NAME], fields[ARGUMENTS]);
    g_autoptr(Planning) planning = plan_text(yaml, 2, NULL);
    const int status = (int)strtol(fields[STATUS], NULL, 10);
    const NsEvidence evidence = {.tasks = strtoul(fields[RANKS], NULL, 10),
                                 .validated = strstr(fields[ARGUMENTS], " -c") != NULL};
    g_autoptr(NsAttempt) attempt = extract_text(
        planning, out, err,
        (NsOutcome){.end = status == HANG ? NS_END_TIMEOUT : NS_END_EXITED, .status = status}, &evidence);

    if (strcmp(attempt->cause ? ns_cause_names[attempt->cause] : "-", fields[CAUSE]) != 0)
        g_error("%s gave '%s' (%s), not '%s'", path, ns_cause_names[attempt->cause], attempt->message,
                fields[CAUSE]);
    if (attempt->status == NS_PASS)
        assert_rows(planned_at(planning, 0), attempt, out);
}

static void test_captures(gconstpointer release)
{
    g_autofree char *path = g_build_filename("tests/data/osu", release, "INDEX.tsv", NULL);
    g_autofree char *index = read_or_empty(path);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(index), "\n", 0);

    g_assert_cmpuint(g_strv_length(lines), >, 80);
    for (char **line = lines + 1; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", 0);

        check_capture(release, fields);
    }
}

/* -f puts columns between a non-blocking table's usual ones. */
static void test_inserted_columns(void)
{
    g_autoptr(Planning) planning = plan_text("tests: {osu: ibcast, sizes: 1}", 2, NULL);
    g_autofree char *out = read_or_empty("tests/data/osu/7.5-1/osu_ibcast.full.txt");
    g_autoptr(NsAttempt) attempt = extract_text(planning, out, "", (NsOutcome){0}, NULL);

    g_assert_cmpfloat(ns_metrics_find(attempt->metrics, "compute", 4, NULL)->value, ==, 5.27);
    g_assert_cmpfloat(ns_metrics_find(attempt->metrics, "communication", 4, NULL)->value, ==, 4.67);
    g_assert_cmpfloat(ns_metrics_find(attempt->metrics, "overlap", 4, NULL)->value, ==, 2.9);
}

static void test_figures(void)
{
    static const struct {
        const char *suite, *out, *err, *metric;
        gint64 size;
        double value;
    } cases[] = {
        /* A release that is not known: other columns, in another order and unit. */
        {LATENCY,
         BANNER "# Size  Jitter(us)  Avg Latency (ns)\r\n4 9 1000\r\nWARN x\r\n8 9 2500\r\nApplication 7 "
                "resources: utime ~0s\n",
         "", "latency", 8, 2.5},
        {RATE "}}}", "rate 1.5e3\r\ndone\r\n", "", "rate", NS_NO_SIZE, 1500},
        {RATE "}}}", "done\n", "rate 7\n", "rate", NS_NO_SIZE, 7},
        {RATE ", pick: first}}}", "rate 2\nrate 1\nrate 6\ndone", "", "rate", NS_NO_SIZE, 2},
        {RATE ", pick: last}}}", "rate 2\nrate 1\nrate 6\ndone", "", "rate", NS_NO_SIZE, 6},
        {RATE ", pick: min}}}", "rate 2\nrate 1\nrate 6\ndone", "", "rate", NS_NO_SIZE, 1},
        {RATE ", pick: max}}}", "rate 2\nrate 7\nrate 6\ndone", "", "rate", NS_NO_SIZE, 7},
        {RATE ", pick: mean}}}", "rate 2\nrate 1\nrate 6\ndone", "", "rate", NS_NO_SIZE, 3},
        {"tests: {command: x, metrics: {t: '^(?<size>\\w+) (\\S+)$'}}", "8 1.5\n4KiB -3\n", "", "t", 4096,
         -3},
        {"tests: {command: x, metrics: {t: '(?<=took )(?=(\\d+))'}}", "it took 12\n", "", "t", NS_NO_SIZE,
         12},
        {BUILTIN, "noise\n" GOOD_START METRIC END, "", "latency", 8, 1.5},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Planning) planning = plan_text(cases[i].suite, 2, NULL);
        g_autoptr(NsAttempt) attempt =
            extract_text(planning, cases[i].out, cases[i].err, (NsOutcome){0}, NULL);

        g_assert_cmpstr(attempt->message, ==, NULL);
        g_assert_cmpfloat(ns_metrics_find(attempt->metrics, cases[i].metric, cases[i].size, NULL)->value, ==,
                          cases[i].value);
    }
}

static void test_faults(void)
{
    static const struct {
        const char *suite, *out, *err;
        int status;
        const char *verdict, *part;
    } cases[] = {
        {LATENCY, HEADER "4 1.0\n8 1.0\n", "", 139, "error crash", "Segmentation fault"},
        {LATENCY, HEADER "4 1.0\n8 1.0\n", "", HANG, "error timeout", "timeout of 5 s"},
        {LATENCY, HEADER, "", 0, "error output", "no latency at 4 B"},
        {LATENCY, HEADER "4 1.0\n", "", 0, "error output", "no latency at 8 B"},
        {LATENCY, HEADER "4 1.0\n8 1", "", 0, "error output", "cut off"},
        {LATENCY, HEADER "4 1.0\n8\n", "", 0, "error output", "does not fit"},
        {LATENCY, HEADER "4 1.0\n4 2.0\n8 1.0\n", "", 0, "error output", "repeats"},
        {LATENCY, HEADER "4 1.0\n8 nan\n", "", 0, "error output", "'nan'"},
        {LATENCY, HEADER "4 inf\n8 1.0\n", "", 0, "error output", "'inf'"},
        {LATENCY, HEADER "4 -1.0\n8 1.0\n", "", 0, "error output", "'-1.0'"},
        {LATENCY, HEADER HEADER, "", HANG, "error launch", "try --mpi=pmix"},
        /* Edited by hand: no capture has a row that fails. */
        {LATENCY, BANNER "# Size  Latency (us)  Validation\n4 1.0 Fail\n", "", 1, "fail validation",
         "at 4 B"},
        {LATENCY, BANNER "# Size  Latency (us)  Validation\n4 1.0 passed\n8 1.0 failed\n", "", 0,
         "fail validation", "at 8 B"},
        {LATENCY, "", "x: error while loading shared libraries: libfabric.so.1: cannot open", 127,
         "error launch", "libfabric.so.1"},
        {LATENCY, "", "slurmstepd: error: Detected 1 oom-kill event(s) in StepId=1.0", HANG, "error crash",
         "out of memory"},
        {LATENCY, "", "[n2:1] OPAL ERROR: Unreachable in file ext3x_client.c at line 112", 143,
         "error launch", "try --mpi=pmix"},
        {LATENCY, "", "", 253, "error crash", "out of memory"},
        {LATENCY, "", "The application appears to have been direct launched using \"srun\"", 1,
         "error launch", "try --mpi=pmix"},
        {"tests: {osu: latency, variant: cuda}", "",
         "CUDA call failed with 100: no CUDA-capable device is detected", 1, "error resources",
         "no usable GPU"},
        {"tests: {osu: latency, variant: cuda, optional: true}", "",
         "error while loading shared libraries: libcuda.so.1: cannot open", 127, "skip resources",
         "no usable GPU"},
        {"tests: {command: x, optional: true}", "",
         "slurmstepd: error: execve(): x: No such file or directory", 2, "skip launch", "program is missing"},
        {BUILTIN, "", "slurmstepd: error: execve(): /c/netsuite-runner: No such file or directory", 2,
         "error launch", "must see the cache"},
        {"tests: {command: x, optional: true}", "", "warning: no CUDA-capable device", 139, "error crash",
         "Segmentation fault"},
        {RATE "}}}", "rate 5\n", "", 0, "error output", "required '^done$'"},
        {RATE "}}}", "done\n", "", 0, "error output", "nothing matches"},
        {RATE "}}}", "rate 1,234\ndone\n", "", 0, "error output", "'1,234'"},
        {RATE "}}}", "rate 5\nrate 6\ndone\n", "", 0, "error output", "choose with 'pick'"},
        {RATE ", pick: max}}}", "rate 5\nrate nan\ndone\n", "", 0, "error output", "'nan'"},
        {RATE "}}}", "rate 5\ndone\n", "no disk\033[2J at https://me:pw@host/\nsrun: error: n1: task 0", 2,
         "error crash", "status 2: no disk\\x1b[2J at https://***@host/"},
        {BUILTIN, GOOD_START METRIC, "", 0, "error output", "no end record"},
        {BUILTIN, GOOD_START END, "", 0, "error output", "no latency at 8 B"},
        {BUILTIN, START("1", "\"n1\"") METRIC END START("1", "\"n2\"") METRIC END, "", 0, "error launch",
         "try --mpi=pmix"},
        {BUILTIN, START("2", "\"n1\"") METRIC END, "", 0, "error resources", "landed on 1 host"},
        {BUILTIN, GOOD_START RECORD("\"error\",\"cause\":\"validation\",\"host\":\"n2\",\"text\":\"byte 3\""),
         "", 1, "fail validation", "n2: byte 3"},
        {BUILTIN, GOOD_START RECORD("\"error\",\"cause\":\"absent\",\"text\":\"no GPU\""), "", 1,
         "skip resources", "no GPU"},
        {BUILTIN,
         GOOD_START RECORD("\"error\",\"cause\":\"absent\",\"text\":\"no GPU\"")
             RECORD("\"error\",\"cause\":\"resources\",\"text\":\"port down\""),
         "", 1, "error resources", "port down"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Planning) planning = plan_text(cases[i].suite, 2, NULL);
        const NsOutcome outcome = {.end = cases[i].status == HANG ? NS_END_TIMEOUT : NS_END_EXITED,
                                   .status = cases[i].status};
        g_autoptr(NsAttempt) attempt = extract_text(planning, cases[i].out, cases[i].err, outcome, NULL);
        g_autofree char *verdict =
            g_strjoin(" ", ns_status_names[attempt->status], ns_cause_names[attempt->cause], NULL);

        assert_contains(attempt->message, cases[i].part);
        g_assert_cmpstr(verdict, ==, cases[i].verdict);
    }
}

static void test_runaway_regex(void)
{
    g_autoptr(Planning) planning = plan_text("tests: {command: x, metrics: {n: '^((a|aa)+)+$'}}", 1, NULL);
    g_autoptr(NsAttempt) attempt = extract_text(
        planning, "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!", "", (NsOutcome){0}, NULL);

    g_assert_cmpint(attempt->cause, ==, NS_CAUSE_OUTPUT);
    assert_contains(attempt->message, "passed the limit of work");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/extract/captures/5.9", "5.9", test_captures);
    g_test_add_data_func("/extract/captures/7.5-1", "7.5-1", test_captures);
    g_test_add_func("/extract/inserted-columns", test_inserted_columns);
    g_test_add_func("/extract/figures", test_figures);
    g_test_add_func("/extract/faults", test_faults);
    g_test_add_func("/extract/runaway-regex", test_runaway_regex);
    return g_test_run();
}
