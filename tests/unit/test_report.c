/* The formats, on runs that are built by hand and judged by the real judge. */
#include "judge/judge.h"
#include "report/heatmap.h"
#include "report/html.h"
#include "report/report.h"
#include "report/table.h"

#include <glib/gstdio.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NAME(name) #name,
static const char *const all_formats[] = {"text", NS_REPORT_FORMATS(NAME) NULL};

static NsRun *new_run(void)
{
    NsRun *run = ns_run_new();

    run->id = g_strdup("20270104-101500-3fa9");
    run->suite = g_strdup("acceptance");
    run->launcher = g_strdup("srun");
    run->started = 1799057700;
    run->ended = run->started + 42;
    run->hosts = ns_hostlist_parse("n[1-4]", NULL);
    return run;
}

/* The test is the id's first part. */
static NsResult *add_case(NsRun *run, const char *id)
{
    g_autofree char *test = g_strndup(id, strcspn(id, "/"));
    NsResult *result = ns_result_new();

    result->spec = (NsCase){.id = g_strdup(id),
                            .test = g_intern_string(test),
                            .benchmark = g_intern_string(test),
                            .variant = g_intern_string("cpu"),
                            .tasks = 2,
                            .nodes = 2,
                            .size = NS_NO_SIZE,
                            .limits = g_array_new(FALSE, FALSE, sizeof(NsLimit))};
    result->finished = TRUE;
    g_ptr_array_add(run->results, result);
    return result;
}

/* With NULL hosts, nothing was launched. */
static NsAttempt *add_attempt(NsResult *result, const char *hosts)
{
    NsAttempt *attempt = ns_attempt_new();

    attempt->hosts = hosts ? ns_hostlist_parse(hosts, NULL) : NULL;
    attempt->argv = hosts ? g_strsplit("srun|./bench|two words", "|", 0) : NULL;
    g_ptr_array_add(result->attempts, attempt);
    return attempt;
}

static void add_figure(NsAttempt *attempt, const char *name, gint64 size, double value, const char *unit)
{
    const NsMetric metric = {g_intern_string(name), size, NULL, value, g_intern_string(unit),
                             NS_BETTER_UNKNOWN};

    g_array_append_val(attempt->metrics, metric);
}

static NsLimit *add_limit(NsResult *result, const char *name, double min, double max, const char *unit)
{
    const NsLimit limit = {
        g_intern_string(name), NS_NO_SIZE, NULL, g_intern_string(unit), NS_LIMIT_FIXED, min, max, NAN, FALSE};

    g_array_append_val(result->spec.limits, limit);
    return &g_array_index(result->spec.limits, NsLimit, result->spec.limits->len - 1);
}

static NsResult *add_latency(NsRun *run, const char *id, const char *hosts, double value)
{
    NsResult *result = add_case(run, id);

    add_figure(add_attempt(result, hosts), "latency", 8, value, "us");
    return result;
}

static char *render_with(const NsRun *run, const char *name, gboolean plan, const NsReportStyle *style)
{
    const NsReportFormat *format = ns_report_format_find(name, NULL);
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);

    (plan ? format->write_plan : format->write_run)(out, run, style);
    fclose(out);
    g_assert_true(g_utf8_validate(text, length, NULL));
    return text;
}

static char *render(const NsRun *run, const char *name)
{
    return render_with(run, name, FALSE, &(NsReportStyle){0});
}

static guint count_of(const char *text, const char *part)
{
    guint count = 0;

    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void assert_times(const NsRun *run, const char *format, const char *part, guint least, guint most)
{
    g_autofree char *text = render(run, format);
    const guint count = count_of(text, part);

    if (count < least || count > most)
        g_error("'%s' is %u times in the %s report:\n%s", part, count, format, text);
}

static void assert_has(const NsRun *run, const char *format, const char *part)
{
    assert_times(run, format, part, 1, G_MAXUINT);
}

static void assert_lacks(const NsRun *run, const char *format, const char *part)
{
    assert_times(run, format, part, 0, 0);
}

static void test_table(void)
{
    g_autoptr(NsTable) table = ns_table_new("Title", "name", ">value", "", NULL);
    g_autofree char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);

    ns_table_add(table, "\u7f51\u7edc\u7edc");
    ns_table_addf(table, "%d", 7);
    ns_table_add(table, NULL);
    ns_table_add(table, "a\nb\033");
    ns_table_add(table, "1234567");
    ns_table_add(table, "bad");
    ns_table_tone(table, NS_TONE_BAD);
    table->caption = g_strdup("Caption");
    ns_table_print(out, table, 1, NULL);
    fclose(out);
    g_assert_cmpstr(text, ==,
                    " Title\n"
                    " name       value\n"
                    " \u7f51\u7edc\u7edc         7\n"
                    " a b\\x1b  1234567  bad\n"
                    " Caption\n");
}

static void test_unknown_format(void)
{
    g_autoptr(GError) error = NULL;

    g_assert_cmpstr(ns_report_format_find("JUnit", NULL)->name, ==, "junit");
    g_assert_null(ns_report_format_find("htm", &error));
    g_assert_cmpstr(error->message, ==, "unknown format 'htm'; did you mean 'html'?");
}

static void test_failure_in_full(void)
{
    g_autoptr(NsRun) run = new_run();
    NsResult *result = add_latency(run, "latency/size=8", "n[3-4]", 19.2);
    NsAttempt *attempt = result->attempts->pdata[0];

    add_limit(result, "latency", NAN, 13.8, "us");
    add_latency(run, "free", "n[1-2]", 2);
    run->folder = g_strdup("/results/run");
    attempt->logs[0] = g_strdup("logs/a.out");
    attempt->folder = g_strdup("/my suites");
    attempt->env = g_strsplit("A=b c", "|", 0);
    ns_judge_run(run);
    g_ptr_array_set_size(run->suspects, 0);
    ns_run_add_suspect(run, NS_SUSPECT_PAIR, attempt->hosts, "slow alone")->direction = "receive";

    g_autofree char *text = render(run, "text");
    g_assert_cmpstr(text, ==,
                    "acceptance, run 20270104-101500-3fa9, 4 nodes (n[1-4]), srun, 42 s\n\n"
                    "pass   free  latency 2 us at 8 B\n\n"
                    "FAIL   latency/size=8\n"
                    "       threshold   latency 19.2 us at 8 B is 39% above the limit 13.8 us\n"
                    "       hosts       n[3-4]\n"
                    "       log         /results/run/logs/a.out\n"
                    "       repeat      (cd '/my suites' && env 'A=b c' srun ./bench 'two words')\n\n"
                    "Suspects\n"
                    "kind  where  direction  evidence\n"
                    "pair  n3,n4  n4 to n3   slow alone\n"
                    "To keep jobs off them: --exclude='n[3-4]'\n\n"
                    "FAIL   1 passed, 1 failed; 1 pass had no limit to meet\n");
    assert_has(run, "json",
               "\"checks\":[{\"metric\":\"latency\",\"size\":8,\"max\":13.8,\"unit\":\"us\",\"value\":19.2,"
               "\"ok\":false}]");
    assert_has(run, "json",
               "{\"kind\":\"pair\",\"hosts\":[\"n3\",\"n4\"],\"direction\":\"receive\",\"evidence\":\"slow "
               "alone\"}");
    assert_has(run, "prometheus", "netsuite_suspect{suite=\"acceptance\",kind=\"pair\",host=\"n4\"} 1\n");

    g_autofree char *coloured = render_with(run, "text", FALSE, &(NsReportStyle){.colour = TRUE});
    g_assert_nonnull(strstr(coloured, "\033[1;31mFAIL\033[0m"));
}

static void test_one_of_several_misses(void)
{
    g_autoptr(NsRun) run = new_run();
    NsResult *result = add_latency(run, "mine", "n[1-2]", 2);

    add_figure(result->attempts->pdata[0], "rate", NS_NO_SIZE, 50, "MB/s");
    add_limit(result, "latency", NAN, 3, "us");
    add_limit(result, "rate", 100, NAN, "MB/s");
    add_limit(result, "rate", 10, NAN, "MB/s");
    ns_judge_run(run);
    for (const char *const *format = all_formats; *format; format++)
        if (strcmp(*format, "prometheus") != 0)
            assert_has(run, *format, "rate 50 MB/s is 50% below the limit 100 MB/s");
    assert_has(run, "csv", ",latency,8,,2,us,,3,ok,");
    assert_has(run, "csv", ",rate,,,50,MB/s,100,,miss,");
    assert_has(run, "prometheus", "metric=\"latency\",size=\"8\"} 2e-06\n");
    assert_has(run, "prometheus", "metric=\"latency\",size=\"8\"} 1\n");
    assert_has(run, "prometheus", "metric=\"rate\"} 0\n");
    assert_times(run, "prometheus", "metric=\"rate\",bound=\"min\"} 100000000\n", 1, 1);
    assert_times(run, "prometheus", "metric=\"rate\",bound=\"min\"}", 1, 1);
}

static void test_every_miss_is_named(void)
{
    g_autoptr(NsRun) run = new_run();
    NsResult *result = add_case(run, "sweep");
    NsAttempt *attempt = add_attempt(result, "n[1-2]");

    for (gint64 size = 1; size <= 32; size *= 2)
        add_figure(attempt, "latency", size, 9, "us");
    add_limit(result, "latency", NAN, 3, "us");
    ns_judge_run(run);
    assert_has(run, "text", "latency at 32 B  9 us  max 3 us  miss\n");
    assert_has(run, "junit", "latency at 32 B  9 us  max 3 us  miss\n");
}

static void test_confirmed_pass(void)
{
    g_autoptr(NsRun) run = new_run();
    NsResult *result = add_latency(run, "latency", "n[1-2]", 19.2);

    add_figure(add_attempt(result, "n[1-2]"), "latency", 8, 12, "us");
    add_figure(add_attempt(result, "n[1-2]"), "latency", 8, 12.1, "us");
    add_limit(result, "latency", NAN, 13.8, "us");
    ns_judge_run(run);
    for (const char *const *format = (const char *[]){"text", "junit", "html", NULL}; *format; format++)
        assert_has(run, *format, "latency at 8 B: 19.2 us (miss), 12 us, 12.1 us");
    assert_has(run, "text", "PASS   1 passed\n");
    assert_has(run, "junit", "failures=\"0\" errors=\"0\"");
    assert_has(run, "json", "\"verdict\":\"pass\",\"exit_status\":0");
    assert_times(run, "json", "\"status\":\"measured\"", 3, 3);

    g_autofree char *line = ns_report_case_line(result, &(NsReportStyle){0});
    g_assert_cmpstr(line, ==, "pass   latency  latency 12.1 us at 8 B (max 13.8 us) [3 attempts]");
}

static void assert_not_green(const NsRun *run)
{
    assert_has(run, "text", "ERROR  nothing ran");
    assert_has(run, "json", "\"verdict\":\"error\",\"exit_status\":3");
    assert_has(run, "junit", "errors=\"1\"");
    assert_has(run, "junit", "<error ");
    assert_has(run, "csv", "acceptance,error,");
    assert_has(run, "prometheus", "netsuite_run_success{suite=\"acceptance\"} 0\n");
    assert_has(run, "html", "<p id=\"verdict\">ERROR</p>");

    g_autofree char *csv = render(run, "csv");
    g_autofree char *header = g_strndup(csv, strcspn(csv, "\n"));
    g_assert_cmpuint(count_of(csv, ","), ==, 2 * count_of(header, ","));
}

static void test_nothing_ran(void)
{
    g_autoptr(NsRun) run = new_run();

    assert_not_green(run);
    add_attempt(add_case(run, "gpu"), NULL)->status = NS_SKIP;
    ns_judge_run(run);
    assert_not_green(run);
}

static void test_one_cause_once(void)
{
    g_autoptr(NsRun) run = new_run();

    for (int i = 0; i < 40; i++) {
        g_autofree char *id = g_strdup_printf("t%d", i);

        ns_attempt_blame(add_attempt(add_case(run, id), NULL), NS_CAUSE_FIXTURE, "cannot find -lmpi");
    }
    ns_judge_run(run);
    assert_times(run, "text", "cannot find -lmpi", 1, 1);
    assert_has(run, "text", "ERROR  t0, t1, t2 and 37 more\n");
    assert_times(run, "junit", "<error type=\"fixture\"", 40, 40);
}

static void test_crash_keeps_rows_and_log(void)
{
    g_autoptr(NsRun) run = new_run();
    NsAttempt *attempt = add_latency(run, "latency", "n[1-2]", 2.5)->attempts->pdata[0];
    g_autoptr(GString) log = g_string_new("first line\n");

    run->folder = g_dir_make_tmp(NULL, NULL);
    attempt->logs[0] = g_strdup("gone");
    attempt->logs[1] = g_strdup("err");
    ns_attempt_blame(attempt, NS_CAUSE_CRASH, "killed by signal 11");
    for (int i = 0; i < 2000; i++)
        g_string_append_printf(log, "line %d\n", i);
    g_string_append(log, "cannot reach https://ops:secret@mirror/x ");
    g_string_append_len(log, "nul\0 and \xff\r\n", 12);

    g_autofree char *path = g_build_filename(run->folder, "err", NULL);
    g_assert_true(g_file_set_contents(path, log->str, log->len, NULL));
    ns_judge_run(run);
    assert_has(run, "text", "stderr      line 1993\n");
    assert_has(run, "text", "nul\\x00 and \\xff\n");
    assert_has(run, "html", "line 1961\\n");
    assert_lacks(run, "html", "first line");
    assert_lacks(run, "html", "secret");
    assert_has(run, "text", "latency at 8 B  2.5 us  not judged\n");
    assert_has(run, "csv", ",2.5,us,,,not judged,");
    assert_lacks(run, "prometheus", "netsuite_figure");
    g_assert_cmpint(g_remove(path), ==, 0);
    g_assert_cmpint(g_rmdir(run->folder), ==, 0);
}

static void test_remarks(void)
{
    g_autoptr(NsRun) run = new_run();
    NsResult *learnt = add_latency(run, "learnt", "n[1-2]", 2);
    const NsBaseline baseline = {g_intern_string("latency"),
                                 8,
                                 NULL,
                                 NS_LIMIT_HISTORY,
                                 NS_BASELINE_LEARNING,
                                 NAN,
                                 NAN,
                                 NAN,
                                 2,
                                 NULL,
                                 FALSE};
    const NsUntested down[] = {
        {"n6", g_intern_string("down")}, {"n7", g_intern_string("busy")}, {"n5", g_intern_string("down")}};

    add_limit(learnt, "latency", NAN, NAN, "us")->kind = NS_LIMIT_HISTORY;
    learnt->baselines = g_array_new(FALSE, FALSE, sizeof baseline);
    g_array_append_val(learnt->baselines, baseline);
    add_limit(add_latency(run, "soft", "n[3-4]", 4), "latency", NAN, 2, "us")->warn = TRUE;
    ((NsAttempt *)add_latency(run, "local", "n1", 0.2)->attempts->pdata[0])->details =
        json_pack("[{s:s, s:s}]", "type", "note", "text", "pinned to one core");
    g_array_append_vals(run->untested, down, G_N_ELEMENTS(down));
    run->allow_missing = 3;
    g_ptr_array_add(run->notes, g_strdup("the journal is cut off"));
    ns_judge_run(run);
    for (const char *const *format = (const char *[]){"text", "junit", "html", NULL}; *format; format++) {
        assert_has(run, *format, "n[5-6] (down)");
        assert_has(run, *format, "soft on n[3-4]: latency 4 us at 8 B is 100% above the limit 2 us");
        assert_has(run, *format, "learnt: the baseline is still being learnt");
        assert_has(run, *format, "local: all tasks ran on one host, so the figures are for shared memory");
        assert_has(run, *format, "local: pinned to one core");
        assert_has(run, *format, "the journal is cut off");
        assert_has(run, *format, "3 passed; 1 with a warning; 3 passes had no limit to meet");
    }
    assert_times(run, "json", "\"shared_memory\":true", 1, 1);
}

static void test_sweeps_side_by_side(void)
{
    g_autoptr(NsRun) run = new_run();

    for (guint tasks = 2; tasks <= 4; tasks *= 2) {
        g_autofree char *id = g_strdup_printf("allreduce/tasks=%u/size=all", tasks);
        NsAttempt *attempt = add_attempt(add_case(run, id), "n[1-2]");

        for (gint64 size = 256 * tasks; size <= 8192; size *= 2)
            add_figure(attempt, "latency", size, (double)size * tasks / 1024, "us");
    }
    ns_judge_run(run);
    assert_has(run, "text", "pass   allreduce/tasks=4/size=all  latency 4 us at 1 KiB to 32 us at 8 KiB\n");
    assert_has(run, "text",
               "       latency (us)\n"
               "        size  tasks=2  tasks=4\n"
               "       512 B        1        -\n"
               "       1 KiB        2        4\n");
}

static void test_many_nodes_fold(void)
{
    g_autoptr(NsRun) run = new_run();

    for (int i = 1; i <= 99; i++) {
        g_autofree char *id = g_strdup_printf("each/n%d", i);
        NsResult *result = add_latency(run, id, id + strlen("each/"), i);

        result->spec.group = g_intern_string("each");
        result->spec.tasks = 1;
    }
    ns_judge_run(run);
    assert_times(run, "text", "pass   ", 1, 1);
    assert_has(run, "text", "pass   each  99 cases\n");
    assert_has(run, "text", "latency at 8 B    1 us  n1   50 us    99 us  n99\n");

    NsResult *retried = run->results->pdata[98];
    add_limit(retried, "latency", NAN, 60, "us");
    add_figure(add_attempt(retried, "n99"), "latency", 8, 1, "us");
    ns_judge_case(retried);
    assert_has(run, "text", "attempts    latency at 8 B: 99 us (miss), 1 us\n");
}

static void test_hostile_text(void)
{
    static const char hostile[] = "=1+1\"'</script><img src=x>]]>&\033[31m\r\n\xff\\{{style}}";
    g_autoptr(NsRun) run = new_run();
    NsResult *result = add_case(run, hostile);
    NsAttempt *attempt = add_attempt(result, "n1");

    add_figure(attempt, hostile, NS_NO_SIZE, -1, hostile);
    add_limit(result, hostile, 0, NAN, hostile);
    g_free(run->suite);
    run->suite = g_strdup(hostile);
    g_ptr_array_add(run->notes, g_strdup(hostile));
    ns_judge_run(run);
    ns_run_add_suspect(run, NS_SUSPECT_DEVICE, attempt->hosts, "%s", hostile)->name = hostile;
    for (const char *const *format = all_formats; *format; format++)
        assert_lacks(run, *format, "\033");
    assert_lacks(run, "html", "<img");
    assert_times(run, "html", "</script>", 2, 2);
    assert_lacks(run, "junit", "<img");
    assert_lacks(run, "csv", ",=");
    assert_lacks(run, "csv", ",\"=");
    assert_has(run, "csv", ",-1,\"'=1+1\"\"'");
    assert_has(run, "prometheus",
               "suite=\"=1+1\\\"'</script><img src=x>]]>&\\\\x1b[31m\\\\x0d\\n\\\\xff\\\\{{style}}\"");

    g_autofree char *text = render(run, "json");
    g_autoptr(json_t) json = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    g_assert_nonnull(json);
}

static void test_heatmap_cells(void)
{
    g_auto(GStrv) labels = g_strsplit("a|\"><b>", "|", 0);
    double values[] = {NAN, 0, 45, 120};
    g_autofree char *title = g_strdup("<i>"), *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);

    ns_html_print_heatmap(
        out,
        &(NsHeatmap){.title = title, .unit = "%", .bins = 2, .labels = labels, .values = values, .slow = 90});
    fclose(out);
    g_assert_nonnull(strstr(text, "<h3>&lt;i&gt;</h3>"));
    g_assert_nonnull(strstr(text, "a</th><td></td><td class=\"failed\""));
    g_assert_nonnull(
        strstr(text, "\"slow\" style=\"--depth: 50%\" title=\"&quot;&gt;&lt;b&gt; to a: 45%\">45</td>"));
    g_assert_nonnull(strstr(text, "\"fast\" style=\"--depth: 0%\""));
}

static void test_plan(void)
{
    g_autoptr(NsRun) plan = new_run();
    NsResult *result = add_case(plan, "latency");

    add_attempt(result, "n[1-2]");
    add_limit(result, "latency", NAN, 2.5, "us")->size = 8;
    add_limit(result, "latency", NAN, NAN, "us")->kind = NS_LIMIT_HISTORY;
    ns_attempt_blame(add_attempt(add_case(plan, "big"), NULL), NS_CAUSE_RESOURCES, "needs 8 nodes");

    g_autofree char *text = render_with(plan, "text", TRUE, &(NsReportStyle){0});
    g_assert_cmpstr(text, ==,
                    "latency  2 tasks on 2 nodes: n[1-2]\n"
                    "  expect      latency at 8 B: max 2.5 us\n"
                    "              latency: against history\n"
                    "  command     srun ./bench 'two words'\n"
                    "big  2 tasks on 2 nodes\n"
                    "  cannot run  needs 8 nodes\n\n"
                    "2 cases, 1 cannot run, 1 with no limit to meet\n");

    g_autofree char *dump = render_with(plan, "json", TRUE, &(NsReportStyle){0});
    g_autoptr(json_t) json = json_loads(dump, 0, NULL);
    const json_t *first = json_array_get(json_object_get(json, "cases"), 0);
    g_assert_null(json_object_get(first, "status"));
    g_assert_cmpuint(json_array_size(json_object_get(first, "argv")), ==, 3);
    g_assert_cmpfloat(ns_json_get_number(json_array_get(json_object_get(first, "checks"), 0), "max", 0), ==,
                      2.5);
    g_assert_nonnull(
        strstr(dump, "\"status\":\"error\",\"cause\":\"resources\",\"message\":\"needs 8 nodes\""));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/report/table", test_table);
    g_test_add_func("/report/unknown-format", test_unknown_format);
    g_test_add_func("/report/failure-in-full", test_failure_in_full);
    g_test_add_func("/report/one-of-several-misses", test_one_of_several_misses);
    g_test_add_func("/report/every-miss-is-named", test_every_miss_is_named);
    g_test_add_func("/report/confirmed-pass", test_confirmed_pass);
    g_test_add_func("/report/nothing-ran", test_nothing_ran);
    g_test_add_func("/report/one-cause-once", test_one_cause_once);
    g_test_add_func("/report/crash-keeps-rows-and-log", test_crash_keeps_rows_and_log);
    g_test_add_func("/report/remarks", test_remarks);
    g_test_add_func("/report/sweeps-side-by-side", test_sweeps_side_by_side);
    g_test_add_func("/report/many-nodes-fold", test_many_nodes_fold);
    g_test_add_func("/report/hostile-text", test_hostile_text);
    g_test_add_func("/report/heatmap-cells", test_heatmap_cells);
    g_test_add_func("/report/plan", test_plan);
    return g_test_run();
}
