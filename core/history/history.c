#include "history/history.h"

#include "history/accept.h"
#include "history/index.h"
#include "judge/baseline.h"
#include "judge/changes.h"
#include "util/array.h"
#include "util/error.h"
#include "util/text.h"
#include "util/words.h"

#include <math.h>
#include <string.h>

/* A row that has long been failing is not traced back further than this. Its centre needs no old run. */
#define MAX_SAMPLES 1000

struct NsHistory {
    char *results;
    const NsRun *run;
    gboolean learn;
    /* The rest is NULL until the first baseline is asked for. */
    NsIndex *index;
    GPtrArray *earlier;   /* NsIndexed: the runs of this suite on this site that count, newest first */
    GHashTable *accepted; /* the latest Acceptance, by row key */
    GPtrArray *notes;
    gboolean refused;
    NsRun *last_good; /* the one that was read last, since a night's regressions mostly share it */
};

/* The earlier values of one row, newest first. */
typedef struct {
    GArray *samples; /* NsSample */
    GPtrArray *runs; /* the NsIndexed behind each */
} Past;

static void past_clear(Past *past)
{
    g_array_unref(past->samples);
    g_ptr_array_unref(past->runs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Past, past_clear)

typedef struct {
    NsAccepted accepted;
    NsIndexed *run;
} Acceptance;

NsHistory *ns_history_open(const char *results, const NsRun *run, gboolean learn)
{
    NsHistory *history = g_new0(NsHistory, 1);

    history->results = g_strdup(results);
    history->run = run;
    history->learn = learn;
    return history;
}

void ns_history_free(NsHistory *history)
{
    if (!history)
        return;
    ns_index_close(history->index);
    g_clear_pointer(&history->earlier, g_ptr_array_unref);
    g_clear_pointer(&history->accepted, g_hash_table_unref);
    g_clear_pointer(&history->notes, g_ptr_array_unref);
    ns_run_free(history->last_good);
    g_free(history->results);
    g_free(history);
}

static gboolean is_before(const char *id, const char *until)
{
    return !until || strcmp(id, until) < 0;
}

static void read_acceptances(NsHistory *history, NsIndexed *run, const char *until)
{
    g_autofree char *folder = ns_index_folder(history->index, run);
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) rows = ns_accepted_read(folder, &error);

    if (!rows)
        ns_words_addf(history->notes, "history passed over an acceptance: %s", error->message);
    NS_EACH_VALUE (const NsAccepted, row, rows) {
        const Acceptance *known = g_hash_table_lookup(history->accepted, &row->key);

        if (!is_before(row->after, until) || (known && known->accepted.time > row->time))
            continue;

        Acceptance *acceptance = g_new(Acceptance, 1);
        *acceptance = (Acceptance){*row, run};
        g_hash_table_replace(history->accepted, &acceptance->accepted.key, acceptance);
    }
}

static gboolean was_founded(NsHistory *history)
{
    if (g_hash_table_size(history->accepted))
        return TRUE;
    NS_EACH (NsIndexed, run, history->earlier) {
        const NsRunSummary *summary = ns_index_summary(history->index, run);

        if (summary && summary->founds_history)
            return TRUE;
    }
    return FALSE;
}

/* Leaves out the run `own`, and what came after the run `until`. Both may be NULL. */
static void consult(NsHistory *history, const char *own, const char *until)
{
    history->index = ns_index_open(history->results, own);
    history->earlier = g_ptr_array_new();
    history->accepted = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    history->notes = ns_words_new();

    const GPtrArray *series = ns_index_series(history->index, history->run->suite, history->run->site);
    NS_EACH (NsIndexed, run, series) {
        if (is_before(ns_indexed_id(run), until)) {
            g_ptr_array_add(history->earlier, run);
            read_acceptances(history, run, until);
        }
    }
    history->refused = !history->learn && !was_founded(history);
}

static void past_add(const Past *past, NsSample sample, NsIndexed *run)
{
    g_array_append_val(past->samples, sample);
    g_ptr_array_add(past->runs, run);
}

static void past_add_acceptance(const Past *past, const Acceptance *acceptance)
{
    past_add(past, (NsSample){.kind = NS_SAMPLE_ACCEPTED, .value = acceptance->accepted.row.value},
             acceptance->run);
}

static Past recall(NsHistory *history, guint64 key)
{
    const Past past = {g_array_new(FALSE, FALSE, sizeof(NsSample)), g_ptr_array_new()};
    const Acceptance *acceptance = g_hash_table_lookup(history->accepted, &key);
    guint good = 0;

    NS_EACH (NsIndexed, run, history->earlier) {
        if (good == NS_SPREAD_RUNS || past.samples->len >= MAX_SAMPLES)
            break;
        if (acceptance && strcmp(ns_indexed_id(run), acceptance->accepted.after) <= 0)
            past_add_acceptance(&past, g_steal_pointer(&acceptance));

        const NsDigestRow *row = ns_index_row(history->index, run, key);
        if (!row)
            continue;

        /* Only an acceptance gives a centre of one value, and its own run may since have been deleted. */
        const NsSample *newer = ns_value_at(past.samples, past.samples->len - 1, sizeof *newer);
        if (newer && newer->behind == 1 && !(row->behind == 1 && row->centre == newer->centre))
            past_add(&past, (NsSample){.kind = NS_SAMPLE_ACCEPTED, .value = newer->centre},
                     past.runs->pdata[past.runs->len - 1]);
        good += (row->flags & NS_DIGEST_GOOD) != 0;
        past_add(&past,
                 (NsSample){.kind = row->flags & NS_DIGEST_GOOD ? NS_SAMPLE_GOOD : NS_SAMPLE_BAD,
                            .shared = (row->flags & NS_DIGEST_SHARED) != 0,
                            .value = row->value,
                            .centre = row->centre,
                            .behind = row->behind},
                 run);
    }
    return past;
}

static void append_changes(NsHistory *history, GString *note, NsIndexed *good, const NsResult *result)
{
    if (!history->last_good || strcmp(history->last_good->id, ns_indexed_id(good)) != 0) {
        ns_run_free(history->last_good);
        history->last_good = ns_index_load(history->index, good);
    }
    if (!history->last_good)
        return;

    g_autoptr(GArray) changes = ns_changes_between(history->last_good, history->run);
    ns_changes_add_hosts(changes, history->last_good, result);

    g_autofree char *text = ns_changes_text(changes);
    if (changes->len)
        g_string_append_printf(note, "; changed since the last good run %s: %s", ns_indexed_id(good), text);
    else
        g_string_append_printf(note, "; nothing recorded differs from the last good run %s",
                               ns_indexed_id(good));
}

/* Says where the change began and what else changed. The result is interned. */
static const char *explain(NsHistory *history, const NsResult *result, const Past *past,
                           const NsBaseline *baseline, double value)
{
    const guint onset = ns_baseline_onset(past->samples, baseline, value);
    g_autoptr(GString) note = g_string_new("it began with ");

    if (onset)
        g_string_append_printf(note, "run %s, %u run%s ago", ns_indexed_id(past->runs->pdata[onset - 1]),
                               onset, ns_plural(onset));
    else
        g_string_append(note, "this run");
    for (guint i = onset; i < past->samples->len; i++)
        if (g_array_index(past->samples, NsSample, i).kind != NS_SAMPLE_BAD) {
            append_changes(history, note, past->runs->pdata[i], result);
            break;
        }
    return g_intern_string(note->str);
}

/* The judged median can miss only if an attempt does. Returns the last such value, or NAN. */
static double last_miss(const NsResult *result, const NsBaseline *baseline)
{
    double miss = NAN;

    NS_EACH (const NsAttempt, attempt, result->attempts) {
        const NsMetric *row =
            ns_metrics_find(attempt->metrics, baseline->metric, baseline->size, baseline->device);

        if (row && ns_baseline_misses(baseline, row->value))
            miss = row->value;
    }
    return miss;
}

static NsBaseline draw_baseline(NsHistory *history, const NsResult *result, const char *shape,
                                const NsMetric *row, const NsLimit *limit)
{
    g_auto(Past) past = recall(history, ns_row_key(result->spec.id, shape, row));
    NsBaseline baseline = ns_baseline_learn(past.samples, row, limit->tolerance);
    const double miss = last_miss(result, &baseline);

    baseline.warn = limit->warn;
    if (history->refused) {
        g_autofree char *note = g_strdup_printf(
            "%s holds no history of the suite '%s' on the site '%s'; start one with --learn, once, and keep "
            "that folder from run to run",
            history->results, history->run->suite, history->run->site);

        baseline.state = NS_BASELINE_MISSING;
        baseline.note = g_intern_string(note);
    } else if (!isnan(miss)) {
        baseline.note = explain(history, result, &past, &baseline, miss);
    }
    return baseline;
}

static const NsLimit *history_limit(const NsResult *result, const NsMetric *row, gboolean warn)
{
    return ns_limits_governing(result->spec.limits, NS_LIMIT_HISTORY, warn, row, NS_DEFAULT_TOLERANCE);
}

static void attach(NsHistory *history, NsResult *result, gboolean warn)
{
    const NsAttempt *last = ns_result_last(result);
    const NsShape shape = ns_shape_of(history->run, result);
    const char *shape_text = ns_shape_text(&shape);

    NS_EACH_VALUE (const NsMetric, row, last ? last->metrics : NULL) {
        const NsLimit *limit = history_limit(result, row, warn);

        if (!limit)
            continue;
        if (!history->index)
            consult(history, history->run->id, history->run->ended ? history->run->id : NULL);

        const NsBaseline baseline = draw_baseline(history, result, shape_text, row, limit);
        ns_result_set_baseline(result, &baseline);
    }
}

void ns_history_attach(NsHistory *history, NsResult *result)
{
    attach(history, result, FALSE);
    attach(history, result, TRUE);
}

void ns_history_finish(NsHistory *history, NsRun *run)
{
    if (!history->index)
        return;
    ns_index_name_damage(history->index, run->notes);
    NS_EACH (const char, note, history->notes)
        ns_words_add(run->notes, note);
}

/* A row that has not moved keeps its baseline, which many runs have made more exact than one value is. One
 * that is half way to its limit has moved, or it would fail by chance on one of the next nights. */
static gboolean has_moved(const NsBaseline *baseline, double value)
{
    return baseline->state != NS_BASELINE_READY ||
           ns_baseline_misses(baseline, 2 * value - baseline->centre) ||
           fabs(value - baseline->centre) > ns_baseline_margin(baseline);
}

/* Returns how many of the result's rows have a history limit. */
static guint accept_result(NsHistory *history, const NsResult *result, NsAccepted entry, GArray *accepted)
{
    guint rows = 0;

    entry.case_id = g_intern_string(result->spec.id);
    entry.shape = ns_shape_of(history->run, result);
    NS_EACH_VALUE (const NsMetric, row, result->metrics) {
        /* The stricter severity decides, so that accepting ends a warning too. */
        const double tolerance =
            fmin(ns_limit_tolerance(history_limit(result, row, FALSE), NS_DEFAULT_TOLERANCE),
                 ns_limit_tolerance(history_limit(result, row, TRUE), NS_DEFAULT_TOLERANCE));

        if (isnan(tolerance))
            continue;

        entry.key = ns_row_key(entry.case_id, ns_shape_text(&entry.shape), row);

        g_auto(Past) past = recall(history, entry.key);
        const NsBaseline baseline = ns_baseline_learn(past.samples, row, tolerance);
        rows++;
        entry.row = *row;
        entry.former = baseline.centre;
        if (has_moved(&baseline, row->value))
            g_array_append_val(accepted, entry);
    }
    return rows;
}

GArray *ns_history_accept(const NsRun *run, const char *const *only, const char *reason, GError **error)
{
    g_autofree char *results = g_path_get_dirname(run->folder);
    g_autoptr(NsHistory) history = ns_history_open(results, run, TRUE);
    g_autoptr(GArray) accepted = g_array_new(FALSE, FALSE, sizeof(NsAccepted));
    guint rows = 0;

    consult(history, NULL, NULL);
    const NsAccepted entry = {
        .time = g_get_real_time(),
        .after = g_intern_string(history->earlier->len ? ns_indexed_id(history->earlier->pdata[0]) : run->id),
        .user = g_intern_string(g_get_user_name()),
        .reason = g_intern_string(reason)};
    NS_EACH (const NsResult, result, run->results)
        if (ns_result_measured(result) && ns_case_selected(result->spec.id, only))
            rows += accept_result(history, result, entry, accepted);
    if (!rows) {
        ns_fail(error, NS_ERROR_INPUT,
                "run %s measured no figure that `baseline: history` judges%s, so there is nothing to accept",
                run->id, only ? " in the cases of --only" : "");
        return NULL;
    }
    return !accepted->len || ns_accepted_write(run->folder, accepted, error) ? g_steal_pointer(&accepted)
                                                                             : NULL;
}
