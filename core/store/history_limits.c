#include "store/history_limits.h"

#include "judge/baseline.h"
#include "judge/judge.h"
#include "model/shape.h"
#include "store/history_digest.h"
#include "store/store.h"
#include "util/array.h"
#include "util/error.h"
#include "util/words.h"

#include <string.h>

typedef struct {
    guint64 key;
    const char *case_id;
    NsMetric row;
    GArray *values; /* double */
} Pool;

/* The strings are interned. */
typedef struct {
    const char *const *patterns;
    const char *suite, *site;
    GPtrArray *pools;
    GHashTable *by_key;
    GHashTable *shapes;  /* of the cases that have a pool, by id */
    GPtrArray *unpassed; /* ids, with repeats */
} Gatherer;

static void pool_free(gpointer data)
{
    g_array_unref(((Pool *)data)->values);
    g_free(data);
}

static Pool *find_pool(const Gatherer *gatherer, guint64 key, const char *case_id, const NsMetric *row)
{
    Pool *pool = g_hash_table_lookup(gatherer->by_key, &key);

    if (!pool) {
        pool = g_new(Pool, 1);
        *pool = (Pool){key, case_id, *row, g_array_new(FALSE, FALSE, sizeof(double))};
        g_ptr_array_add(gatherer->pools, pool);
        g_hash_table_insert(gatherer->by_key, &pool->key, pool);
    }
    return pool;
}

static void gather_result(const Gatherer *gatherer, const NsRun *run, const NsResult *result,
                          const GArray *digest)
{
    const NsShape own = ns_shape_of(run, result);
    /* A fixed limit holds wherever the scheduler puts the case, so the switches make no shape here. */
    const NsShape unplaced = {own.tasks, own.nodes, 0, own.variant, own.single_node};
    const char *own_text = ns_shape_text(&own), *shape = ns_shape_text(&unplaced);
    const char *newest = g_hash_table_lookup(gatherer->shapes, result->spec.id);

    if (!newest)
        g_hash_table_insert(gatherer->shapes, g_strdup(result->spec.id), g_strdup(shape));
    else if (strcmp(newest, shape) != 0)
        return;
    NS_EACH_VALUE (const NsMetric, row, result->metrics) {
        /* A builtin's figure without a direction describes the test, not its outcome. */
        if (row->better == NS_BETTER_UNKNOWN && result->spec.kind != NS_KIND_COMMAND)
            continue;
        if (!(ns_digest_find(digest, ns_row_key(result->spec.id, own_text, row))->flags & NS_DIGEST_GOOD))
            continue;

        const Pool *pool = find_pool(gatherer, ns_row_key(result->spec.id, shape, row),
                                     g_intern_string(result->spec.id), row);
        g_array_append_vals(pool->values, &row->value, 1);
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

    g_autoptr(GArray) digest = ns_digest_of(run);
    NS_EACH (const NsResult, result, run->results) {
        if (!ns_case_selected(result->spec.id, gatherer->patterns))
            continue;
        if (result->status == NS_PASS)
            gather_result(gatherer, run, result, digest);
        else
            ns_words_add(gatherer->unpassed, result->spec.id);
    }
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
    return gatherer->pools->len ||
           ns_fail(error, NS_ERROR_INPUT,
                   "no %scase passed with a figure in these runs; choose good runs from `netsuite history`",
                   gatherer->patterns ? "selected " : "");
}

NsDrawnLimits *ns_limits_draw(const GPtrArray *folders, const char *const *patterns, double tolerance,
                              GError **error)
{
    g_autoptr(GPtrArray) pools = g_ptr_array_new_with_free_func(pool_free);
    g_autoptr(GPtrArray) unpassed = ns_words_new();
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) shapes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Gatherer gatherer = {patterns, NULL, NULL, pools, by_key, shapes, unpassed};
    g_autoptr(NsDrawnLimits) drawn = g_new(NsDrawnLimits, 1);

    *drawn = (NsDrawnLimits){ns_words_new(), g_array_new(FALSE, FALSE, sizeof(NsDrawnLimit)), ns_words_new()};
    if (!gather_runs(&gatherer, folders, drawn, error))
        return NULL;
    NS_EACH (const Pool, pool, pools) {
        const double *values = (const void *)pool->values->data;
        const NsDrawnLimit limit = {pool->case_id, pool->row,
                                    ns_baseline_of_values(values, pool->values->len, &pool->row, tolerance)};

        g_array_append_val(drawn->limits, limit);
    }
    NS_EACH (const char, id, unpassed)
        if (g_hash_table_insert(shapes, g_strdup(id), NULL))
            ns_words_add(drawn->left_out, id);
    return g_steal_pointer(&drawn);
}

void ns_drawn_limits_free(NsDrawnLimits *drawn)
{
    g_ptr_array_unref(drawn->runs);
    g_array_unref(drawn->limits);
    g_ptr_array_unref(drawn->left_out);
    g_free(drawn);
}
