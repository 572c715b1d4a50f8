#include "report/congestion.h"

#include <stdlib.h>

static void print_table(const NsCanvas *canvas, const NsTable *table)
{
    ns_table_print(canvas->data, table, 0, NULL);
}

/* Records are written with ' for ". */
static NsResult *result_with(const char *records)
{
    g_autofree char *text = g_strdelimit(g_strdup(records), "'", '"');
    NsResult *result = ns_result_new();
    NsAttempt *attempt = ns_attempt_new();

    attempt->details = json_loads(text, 0, NULL);
    g_assert_nonnull(attempt->details);
    g_ptr_array_add(result->attempts, attempt);
    return result;
}

static void add_metric(NsResult *result, const char *name, double value, const char *unit)
{
    const NsAttempt *attempt = ns_result_last(result);
    const NsMetric metric = {g_intern_string(name), NS_NO_SIZE, NULL, value, unit, NS_BETTER_HIGHER};

    g_array_append_val(attempt->metrics, metric);
}

/* Compares with runs of spaces as one. */
static void assert_drawn(const NsResult *result, const char *expected)
{
    g_autoptr(GRegex) spaces = g_regex_new(" +(?= |$)", G_REGEX_MULTILINE, 0, NULL);
    char *text = NULL;
    size_t length = 0;
    NsCanvas canvas = {.table = print_table, .data = open_memstream(&text, &length)};

    ns_congestion_section(&canvas, NULL, result);
    fclose(canvas.data);

    g_autofree char *squeezed = g_regex_replace_literal(spaces, text, -1, 0, "", 0, NULL);

    g_assert_cmpstr(squeezed, ==, expected);
    free(text);
}

static void test_the_tables(void)
{
    static const char *const endings[] = {"_min", "_max", "", "_worst", "_p99", "_p999"};
    g_autoptr(NsResult) result = result_with(
        "[{'type':'placement','mode':'impact','seed':7,'canaries':{'hosts':['n10','n9']},"
        "  'congestors':{'incast':{'hosts':['n1','n2'],'root':'n2'}}},"
        " {'type':'canary','name':'bandwidth','title':'BW','size':64,'cycles':6,'converged':true,'load':30,"
        "  'intervals':{'impact':[1.9,2.1],'impact_p99':[0.001,900]},"
        "  'worst_hosts':{'isolated':[{'host':'n9'},{'host':'n10'}],'loaded':[{'host':'n10'}]}},"
        " {'type':'canary','name':'put_bandwidth','title':'Put','size':64,'not_run':'no window'},"
        " {'type':'congestor','name':'incast','title':'Incast','size':4096}]");

    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *isolated = g_strconcat("bandwidth_isolated", endings[i], NULL);
        g_autofree char *loaded = g_strconcat("bandwidth_loaded", endings[i], NULL);

        add_metric(result, isolated, 21 + (double)i, "MiB/s");
        add_metric(result, loaded, 11 + (double)i, "MiB/s");
    }
    add_metric(result, "bandwidth_impact", 2, "");
    add_metric(result, "bandwidth_impact_p99", 12.34, "");
    add_metric(result, "congestor_incast", 31, "MiB/s");
    add_metric(result, "load_throughput", 32, "MiB/s");
    add_metric(result, "load_held", 95, "%");
    assert_drawn(result, "Seed 7\n"
                         "Canary hosts n[9-10]\n"
                         "Isolated Network Tests\n"
                         "Name Min Max Avg Avg(Worst) 99% 99.9% Units Worst hosts\n"
                         "BW (64 B) 21 22 23 24 25 26 MiB/s/rank n9 n10\n"
                         "Put (64 B) not run\n"
                         "Network Tests running with Congestion Tests\n"
                         "Name Min Max Avg Avg(Worst) 99% 99.9% Units Worst hosts\n"
                         "BW (64 B) 11 12 13 14 15 16 MiB/s/rank n10\n"
                         "Put (64 B) not run\n"
                         "Congestion Tests\n"
                         "Name Avg Units Hosts\n"
                         "Incast (4096 B) 31 MiB/s/rank n[1-2], root n2\n"
                         "Together they moved 32 MiB/s while the canaries measured; the load held for 95% of "
                         "that time.\n"
                         "Congestion Impact Factor\n"
                         "Name Avg (95% interval) 99% (95% interval) Load MiB/s Cycles\n"
                         "BW (64 B) 2.00X (1.90 to 2.10) 12.3X (unknown) 30 6\n"
                         "Put (64 B) not run\n");
}

static void test_a_run_that_broke_off(void)
{
    g_autoptr(NsResult) early = result_with("[]");
    g_autoptr(NsResult) late = result_with("[{'type':'placement','mode':'impact','seed':7}]");
    g_autoptr(NsResult) damaged = result_with("[{'type':'placement'},3,{'type':'congestor'}]");

    assert_drawn(early, "");
    assert_drawn(late, "Seed 7\n");
    assert_drawn(damaged, "Seed 0\nCongestion Tests\nName Avg Units Hosts\n (0 B) MiB/s/rank\n");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/congestion-report/the-tables", test_the_tables);
    g_test_add_func("/congestion-report/a-run-that-broke-off", test_a_run_that_broke_off);
    return g_test_run();
}
