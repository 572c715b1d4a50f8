#include "history/limits.h"

#include "history/accept.h"
#include "history/digest.h"
#include "judge/baseline.h"
#include "judge/judge.h"
#include "model/shape.h"
#include "store/store.h"
#include "util/array.h"
#include "util/error.h"
#include "util/words.h"

#include <string.h>

/* The strings here and below are interned. */
typedef struct {
    const char *id;
    const char *shape; /* in which it last passed, or NULL */
    GArray *rows;      /* NsMetric, as they were last measured */
    GPtrArray *values; /* for each row, a GArray of its good ones */
} Case;

typedef struct {
    const char *const *patterns;
    const char *suite, *site;
    GPtrArray *cases;  /* in the newest run's order */
    GHashTable *by_id; /* Case */
    gboolean found_value;
} Gatherer;

static void case_free(gpointer data)
{
    g_array_unref(((Case *)data)->rows);
    g_ptr_array_unref(((Case *)data)->values);
    g_free(data);
}

static Case *find_case(const Gatherer *gatherer, const char *id)
{
    Case *found = g_hash_table_lookup(gatherer->by_id, id);

    if (!found) {
        found = g_new(Case, 1);
        *found = (Case){g_intern_string(id), NULL, ns_metrics_new(),
                        g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
        g_ptr_array_add(gatherer->cases, found);
        g_hash_table_insert(gatherer->by_id, g_strdup(id), found);
    }
    return found;
}

/* A value in another unit than the row's newest is left out. */
static void add_value(const Case *owner, const NsMetric *row, guint likely)
{
    const NsMetric *known = ns_metrics_find_like(owner->rows, row, likely);
    const guint place = known ? (guint)(known - &g_array_index(owner->rows, NsMetric, 0)) : owner->rows->len;

    if (!known) {
        g_array_append_vals(owner->rows, row, 1);
        g_ptr_array_add(owner->values, g_array_new(FALSE, FALSE, sizeof(double)));
    }
    if (!known || known->unit == row->unit)
        g_array_append_vals(owner->values->pdata[place], &row->value, 1);
}

/* accepted has the keys of the run's rows that were accepted, which are good whatever their verdict. */
static void gather_result(Gatherer *gatherer, const NsRun *run, const NsResult *result, GHashTable *accepted)
{
    Case *owner = find_case(gatherer, result->spec.id);
    const NsShape shape = ns_shape_of(run, result);
    /* A fixed limit holds wherever the scheduler puts the case. */
    const char *anywhere = ns_shape_text_anywhere(&shape);

    if (!ns_result_measured(result) || (owner->shape && owner->shape != anywhere))
        return;
    if (result->status == NS_PASS)
        owner->shape = anywhere;
    NS_EACH_VALUE (const NsMetric, row, result->metrics) {
        /* A builtin's figure without a direction describes the test, not its outcome. */
        if (row->better == NS_BETTER_UNKNOWN && result->spec.kind != NS_KIND_COMMAND)
            continue;
        if (ns_row_flags(result, row) & NS_DIGEST_GOOD ||
            g_hash_table_contains(accepted, &(guint64){ns_row_key(owner->id, ns_shape_text(&shape), row)})) {
            owner->shape = anywhere;
            gatherer->found_value = TRUE;
            add_value(owner, row, row_index);
        }
    }
}

static gboolean gather_run(Gatherer *gatherer, const char *folder, NsDrawnLimits *drawn, GError **error)
{
    g_autoptr(NsRun) run = ns_store_load(folder, error);

    if (!run)
        return FALSE;
    if (gatherer->suite &&
        (strcmp(gatherer->suite, run->suite) != 0 || strcmp(gatherer->site, run->site) != 0))
        return ns_fail(error, NS_ERROR_INPUT,
                       "run %s is of the suite '%s' on '%s', and run %s of '%s' on '%s'; choose runs of one",
                       (const char *)drawn->runs->pdata[0], gatherer->suite, gatherer->site, run->id,
                       run->suite, run->site);
    gatherer->suite = g_intern_string(run->suite);
    gatherer->site = g_intern_string(run->site);
    ns_words_add(drawn->runs, run->id);
    ns_judge_run(run);

    g_autoptr(GArray) accepted = ns_accepted_read(run->folder, error);
    g_autoptr(GHashTable) keys = g_hash_table_new(g_int64_hash, g_int64_equal);
    if (!accepted)
        return FALSE;
    NS_EACH_VALUE (NsAccepted, entry, accepted)
        g_hash_table_add(keys, &entry->key);
    NS_EACH (const NsResult, result, run->results)
        if (ns_case_selected(result->spec.id, gatherer->patterns))
            gather_result(gatherer, run, result, keys);
    return TRUE;
}

static int newest_first(gconstpointer a, gconstpointer b)
{
    g_autofree char *x = g_path_get_basename(*(const char *const *)a);
    g_autofree char *y = g_path_get_basename(*(const char *const *)b);

    return strcmp(y, x);
}

static gboolean gather_runs(Gatherer *gatherer, const GPtrArray *folders, NsDrawnLimits *drawn,
                            GError **error)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();

    NS_EACH (char, folder, folders)
        g_ptr_array_add(sorted, folder);
    g_ptr_array_sort(sorted, newest_first);
    NS_EACH (const char, folder, sorted) {
        const gboolean repeated = g_strcmp0(folder, ns_pointer_at(sorted, folder_index + 1)) == 0;

        if (!repeated && !gather_run(gatherer, folder, drawn, error))
            return FALSE;
    }
    return gatherer->found_value ||
           ns_fail(error, NS_ERROR_INPUT,
                   "no %scase passed with a figure in these runs; choose good runs from `netsuite history`",
                   gatherer->patterns ? "selected " : "");
}

NsDrawnLimits *ns_limits_draw(const GPtrArray *folders, const char *const *patterns, double tolerance,
                              GError **error)
{
    g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func(case_free);
    g_autoptr(GHashTable) by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Gatherer gatherer = {.patterns = patterns, .cases = cases, .by_id = by_id};
    g_autoptr(NsDrawnLimits) drawn = g_new(NsDrawnLimits, 1);

    *drawn = (NsDrawnLimits){ns_words_new(), g_array_new(FALSE, FALSE, sizeof(NsDrawnLimit)), ns_words_new()};
    if (!gather_runs(&gatherer, folders, drawn, error))
        return NULL;
    NS_EACH (const Case, one, cases) {
        if (!one->shape)
            ns_words_add(drawn->left_out, one->id);
        NS_EACH_VALUE (const NsMetric, row, one->rows) {
            const GArray *values = one->values->pdata[row_index];
            const NsDrawnLimit limit = {
                one->id, *row,
                ns_baseline_of_values((const void *)values->data, values->len, row, tolerance)};

            g_array_append_val(drawn->limits, limit);
        }
    }
    return g_steal_pointer(&drawn);
}

void ns_drawn_limits_free(NsDrawnLimits *drawn)
{
    g_ptr_array_unref(drawn->runs);
    g_array_unref(drawn->limits);
    g_ptr_array_unref(drawn->left_out);
    g_free(drawn);
}
