/* History through real run folders, for what the CLI tests cannot set up: shapes, switches and sharing. */
#include "history/history.h"
#include "judge/baseline.h"
#include "judge/judge.h"
#include "store/journal.h"
#include "util/array.h"
#include "util/process.h"

#include <math.h>
#include <string.h>

typedef struct {
    double value;
    guint nodes, switches;
    const char *variant, *site;
    gboolean single_node, shared;
    guint confirm_switches; /* if set, a second attempt spans this many */
} Night;

static char *results;

static void set_up(G_GNUC_UNUSED gpointer fixture, G_GNUC_UNUSED gconstpointer data)
{
    results = g_dir_make_tmp("netsuite-history-XXXXXX", NULL);
}

static void tear_down(G_GNUC_UNUSED gpointer fixture, G_GNUC_UNUSED gconstpointer data)
{
    g_free(ns_process_ask((const char *[]){"rm", "-r", results, NULL}, 30, NULL));
    g_free(results);
}

static NsRun *plan(const Night *night)
{
    const NsLimit limit = {g_intern_string("rate"),
                           NS_NO_SIZE,
                           NULL,
                           g_intern_string("MB/s"),
                           NS_LIMIT_HISTORY,
                           NAN,
                           NAN,
                           NAN,
                           FALSE};
    NsRun *run = ns_run_new();
    NsResult *result = ns_result_new();

    run->suite = g_strdup("suite");
    run->site = g_strdup(night->site ? night->site : "site");
    run->launcher = g_strdup("srun");
    run->version = g_strdup(NS_VERSION);
    run->single_node = night->single_node;
    result->spec =
        (NsCase){.id = g_strdup("case"),
                 .test = g_intern_string("case"),
                 .benchmark = g_intern_string("bench"),
                 .variant = g_intern_string(night->variant ? night->variant : "cpu"),
                 .tasks = 8,
                 .nodes = night->nodes ? night->nodes : 2,
                 .size = NS_NO_SIZE,
                 .limits = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof limit), &limit, 1)};
    g_ptr_array_add(run->results, result);
    return run;
}

static void measure(NsHistory *history, NsJournal *journal, NsResult *result, const Night *night,
                    guint switches)
{
    const NsMetric row = {g_intern_string("rate"), NS_NO_SIZE,      NULL, night->value,
                          g_intern_string("MB/s"), NS_BETTER_HIGHER};
    NsAttempt *attempt = ns_attempt_new();

    attempt->switches = switches;
    attempt->shared = night->shared;
    g_array_append_val(attempt->metrics, row);
    g_ptr_array_add(result->attempts, attempt);
    result->finished = TRUE;
    ns_history_attach(history, result);
    ns_journal_attempt(journal, result);
}

static NsRun *store(Night night)
{
    NsRun *run = plan(&night);
    g_autoptr(NsJournal) journal = ns_journal_create(results, run, NULL, NULL, NULL);
    g_autoptr(NsHistory) history = ns_history_open(results, run, TRUE);

    measure(history, journal, run->results->pdata[0], &night, night.switches);
    if (night.confirm_switches)
        measure(history, journal, run->results->pdata[0], &night, night.confirm_switches);
    ns_journal_end(journal, run);
    ns_judge_run(run);
    ns_history_finish(history, run);
    return run;
}

/* "learning", "pass" or "regression". */
static const char *verdict(Night night)
{
    g_autoptr(NsRun) run = store(night);
    const NsResult *result = run->results->pdata[0];

    if (result->cause)
        return ns_cause_names[result->cause];
    return ns_run_tally(run).learning ? "learning" : "pass";
}

static void teach(Night night)
{
    for (guint i = 0; i < NS_LEARNING_RUNS; i++)
        g_assert_cmpstr(verdict(night), ==, "learning");
}

static void test_shapes(G_GNUC_UNUSED gpointer fixture, G_GNUC_UNUSED gconstpointer data)
{
    teach((Night){.value = 100, .switches = 1});
    g_assert_cmpstr(verdict((Night){.value = 50, .switches = 1, .nodes = 8}), ==, "learning");
    g_assert_cmpstr(verdict((Night){.value = 50, .switches = 2}), ==, "learning");
    g_assert_cmpstr(verdict((Night){.value = 50, .switches = 1, .variant = "cuda"}), ==, "learning");
    g_assert_cmpstr(verdict((Night){.value = 50, .switches = 1, .site = "other"}), ==, "learning");
    g_assert_cmpstr(verdict((Night){.value = 50, .switches = 1, .single_node = TRUE}), ==, "learning");
    g_assert_cmpstr(verdict((Night){.value = 50, .switches = 1}), ==, "regression");
    g_assert_cmpstr(verdict((Night){.value = 100, .switches = 1}), ==, "pass");
}

static void test_confirmation_elsewhere(G_GNUC_UNUSED gpointer fixture, G_GNUC_UNUSED gconstpointer data)
{
    teach((Night){.value = 100, .switches = 1});
    for (guint i = 0; i < 2; i++)
        g_assert_cmpstr(verdict((Night){.value = 50, .switches = 1, .confirm_switches = 2}), ==,
                        "regression");
    /* Nor does the other shape inherit that baseline. */
    g_assert_cmpstr(verdict((Night){.value = 50, .switches = 2}), ==, "learning");
}

static void test_shared_history_judges_alone(G_GNUC_UNUSED gpointer fixture, G_GNUC_UNUSED gconstpointer data)
{
    teach((Night){.value = 100, .shared = TRUE});
    g_assert_cmpstr(verdict((Night){.value = 50}), ==, "regression");
}

static guint accept_run(const NsRun *run)
{
    g_autoptr(GArray) accepted = ns_history_accept(run, NULL, NULL, NULL);

    g_assert_nonnull(accepted);
    return accepted->len;
}

static void test_accept_older_runs(G_GNUC_UNUSED gpointer fixture, G_GNUC_UNUSED gconstpointer data)
{
    teach((Night){.value = 100});

    g_autoptr(NsRun) healthy = store((Night){.value = 100});
    g_autoptr(NsRun) slow = store((Night){.value = 80});
    g_assert_cmpstr(verdict((Night){.value = 80}), ==, "regression");
    g_assert_cmpuint(accept_run(healthy), ==, 0);
    g_assert_cmpuint(accept_run(slow), ==, 1);
    g_assert_cmpuint(accept_run(slow), ==, 0);
    g_assert_cmpstr(verdict((Night){.value = 80}), ==, "pass");
    g_assert_cmpuint(accept_run(healthy), ==, 1);
    g_assert_cmpstr(verdict((Night){.value = 80}), ==, "regression");
}

static void test_stored_run_ignores_later_ones(G_GNUC_UNUSED gpointer fixture,
                                               G_GNUC_UNUSED gconstpointer data)
{
    teach((Night){.value = 100});

    g_autoptr(NsRun) run = store((Night){.value = 80});
    g_assert_cmpuint(accept_run(run), ==, 1);
    g_assert_cmpstr(verdict((Night){.value = 80}), ==, "pass");

    g_autoptr(NsHistory) history = ns_history_open(results, run, TRUE);
    NsResult *result = run->results->pdata[0];
    run->ended = 1;
    g_clear_pointer(&result->baselines, g_array_unref);
    ns_history_attach(history, result);
    g_assert_cmpfloat(g_array_index(result->baselines, NsBaseline, 0).centre, ==, 100);
}

static void test_trends(G_GNUC_UNUSED gpointer fixture, G_GNUC_UNUSED gconstpointer data)
{
    teach((Night){.value = 100});
    verdict((Night){.value = 7, .nodes = 8});

    g_autoptr(NsRun) run = store((Night){.value = 80});
    verdict((Night){.value = 101});
    ns_history_add_trends(run);
    g_assert_cmpuint(run->trends->len, ==, 1);

    const GArray *points = g_array_index(run->trends, NsTrend, 0).points;
    g_assert_cmpuint(points->len, ==, NS_LEARNING_RUNS + 1);
    NS_EACH_VALUE (const NsTrendPoint, point, points) {
        const gboolean own = point_index == NS_LEARNING_RUNS;

        g_assert_cmpfloat(point->value, ==, own ? 80 : 100);
        g_assert_cmpint(point->missed, ==, own);
        g_assert_cmpint(strcmp(point->run, run->id) == 0, ==, own);
        g_assert_true(own ? point->min == 94 : isnan(point->min));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_vtable("/history/shapes", 0, NULL, set_up, test_shapes, tear_down);
    g_test_add_vtable("/history/confirmation-elsewhere", 0, NULL, set_up, test_confirmation_elsewhere,
                      tear_down);
    g_test_add_vtable("/history/shared", 0, NULL, set_up, test_shared_history_judges_alone, tear_down);
    g_test_add_vtable("/history/accept-older-runs", 0, NULL, set_up, test_accept_older_runs, tear_down);
    g_test_add_vtable("/history/stored-run", 0, NULL, set_up, test_stored_run_ignores_later_ones, tear_down);
    g_test_add_vtable("/history/trends", 0, NULL, set_up, test_trends, tear_down);
    return g_test_run();
}
