/* What the runner's records tell of a launch, above all of one that broke down. */
#include "scan/launch.h"
#include "scan/verdict.h"
#include "simulated_fabric.h"

#include <string.h>

#define STALLED "{'type':'progress','rounds':0}"

/* Records are written with ' for ". Each digit of `alive` is a node that says so; its rank is one less. */
static json_t *records_of(const char *text, const char *alive)
{
    g_autofree char *list = g_strdelimit(g_strconcat("[", text, "]", NULL), "'", '"');
    json_t *records = json_loads(list, 0, NULL);

    g_assert_nonnull(records);
    for (; *alive; alive++)
        json_array_append_new(records, json_pack("{ss si so}", "type", "alive", "rank", *alive - '1', "host",
                                                 json_sprintf("n%c.cluster", *alive)));
    return records;
}

static gboolean break_down(NsScan *scan, const char *text, const char *alive)
{
    g_autoptr(NsScanLaunch) launch = ns_scan_launch_new(scan, NS_SCAN_SURVEY);
    g_autoptr(json_t) records = records_of(text, alive);

    g_assert_false(ns_scan_launch_absorb(scan, launch, records));
    return ns_scan_launch_inquire(scan, launch, records, TRUE);
}

static void assert_named(const NsScan *scan, const char *expected)
{
    g_autoptr(NsRun) run = ns_run_new();

    ns_scan_name_suspects(scan, run);

    g_autofree char *listed = sim_list_suspects(run);
    g_assert_cmpstr(listed, ==, expected);
}

static void test_schedule_and_results(void)
{
    g_autoptr(Sim) sim = sim_new(3, 1);

    sim->scan->about[0].lost = "down";
    g_autoptr(NsScanLaunch) launch = ns_scan_launch_new(sim->scan, NS_SCAN_SURVEY);
    g_autofree char *schedule = ns_scan_launch_schedule(sim->scan, launch);
    g_assert_cmpstr(schedule, ==, "netsuite-scan-1 2 2\nn2\nn3\nround 1\n0 * 1 *\nend\n");

    g_autoptr(json_t) nonsense = records_of("{'type':'pair','id':7,'bandwidth':[1,1],'latency':1},"
                                            "{'type':'pair','id':0,'bandwidth':[1,null],'latency':1},"
                                            "{'type':'pair','id':0,'bandwidth':[1,1],'latency':-1},"
                                            "{'type':'progress','rounds':1}",
                                            "");
    g_assert_false(ns_scan_launch_absorb(sim->scan, launch, nonsense));
    g_assert_cmpuint(sim->scan->meetings->len, ==, 0);

    g_autoptr(json_t) good =
        records_of("{'type':'pair','id':0,'bandwidth':[1,2],'latency':1},{'type':'progress','rounds':1}", "");
    g_assert_true(ns_scan_launch_absorb(sim->scan, launch, good));
    g_assert_null(ns_scan_launch_new(sim->scan, NS_SCAN_SURVEY));
}

static void test_one_breakdown(void)
{
    static const char *const cases[][3] = {
        {STALLED, "12356", "node n4 both"},
        {STALLED, "23456", "node n1 both"},
        {STALLED, "12", ""},
        {STALLED, "123456", ""},
        {"{'type':'unheard','ranks':[4]}", "123456", "pair n[1,5] both"},
        {"{'type':'unheard','ranks':[3]},{'type':'pair','id':1,'fault':'hung'}", "123456", "node n4 both"},
        {"{'type':'unheard','ranks':[1,2,3,4,5]}", "123456", "node n1 both"},
        {"{'type':'hello','host':'n1'},{'type':'hello','host':'n2'},{'type':'hello','host':'n3'},"
         "{'type':'hello','host':'n6'}",
         "", "node n4 both; node n5 both"},
        {"", "", ""},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Sim) sim = sim_new(6, 1);

        g_assert_cmpint(break_down(sim->scan, cases[i][0], cases[i][1]), ==, *cases[i][2] != '\0');
        assert_named(sim->scan, cases[i][2]);
    }
}

static void test_second_lead_decides(void)
{
    g_autoptr(Sim) sim = sim_new(6, 1);

    g_assert_true(break_down(sim->scan, "{'type':'unheard','ranks':[4]}", "123456"));
    g_assert_true(break_down(sim->scan, "{'type':'unheard','ranks':[4]}", "123456"));
    assert_named(sim->scan, "node n5 both");
}

static void test_hung_pair_stops_the_start(void)
{
    g_autoptr(Sim) sim = sim_new(6, 1);

    g_assert_true(break_down(
        sim->scan, "{'type':'unheard','ranks':[1]},{'type':'pair','id':0,'fault':'hung'}", "123456"));
    g_assert_true(break_down(sim->scan, "", ""));

    g_autoptr(NsRun) run = sim_run(sim);
    assert_named(sim->scan, "pair n[1-2] both");
    g_assert_cmpuint(run->suspects->len, ==, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/scan-launch/schedule-and-results", test_schedule_and_results);
    g_test_add_func("/scan-launch/one-breakdown", test_one_breakdown);
    g_test_add_func("/scan-launch/second-lead-decides", test_second_lead_decides);
    g_test_add_func("/scan-launch/hung-pair-stops-the-start", test_hung_pair_stops_the_start);
    return g_test_run();
}
