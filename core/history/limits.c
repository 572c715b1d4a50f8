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

typedef struct {
    guint64 key;
    NsMetric row;
    GArray *values; /* double */
} Pool;

/* The strings here and below are interned. */
typedef struct {
    const char *id;
    const char *shape; /* in which it last passed, or NULL */
    GPtrArray *pools;
} Case;

typedef struct {
    const char *const *patterns;
    const char *suite, *site;
    GPtrArray *cases;   /* in the newest run's order */
    GHashTable *by_id;  /* Case */
    GHashTable *by_key; /* Pool */
} Gatherer;

static void pool_free(gpointer data)
{
    g_array_unref(((Pool *)data)->values);
    g_free(data);
}

static void case_free(gpointer data)
{
    g_ptr_array_unref(((Case *)data)->pools);
    g_free(data);
}

static Case *find_case(const Gatherer *gatherer, const char *id)
{
    Case *found = g_hash_table_lookup(gatherer->by_id, id);

    if (!found) {
        found = g_new(Case, 1);
        *found = (Case){g_intern_string(id), NULL, g_ptr_array_new_with_free_func(pool_free)};
        g_ptr_array_add(gatherer->cases, found);
        g_hash_table_insert(gatherer->by_id, g_strdup(id), found);
    }
    return found;
}

static Pool *find_pool(const Gatherer *gatherer, const Case *owner, const NsMetric *row)
{
    const guint64 key = ns_row_key(owner->id, owner->shape, row);
    Pool *pool = g_hash_table_lookup(gatherer->by_key, &key);

    if (!pool) {
        pool = g_new(Pool, 1);
        *pool = (Pool){key, *row, g_array_new(FALSE, FALSE, sizeof(double))};
        g_ptr_array_add(owner->pools, pool);
        g_hash_table_insert(gatherer->by_key, &pool->key, pool);
    }
    return pool;
}

static void gather_result(const Gatherer *gatherer, const NsRun *run, const NsResult *result,
                          const GArray *digest)
{
    Case *owner = find_case(gatherer, result->spec.id);
    const NsShape shape = ns_shape_of(run, result);
    const char *placed = ns_shape_text(&shape);
    /* A fixed limit holds wherever the scheduler puts the case. */
    const char *anywhere = ns_shape_text_anywhere(&shape);

    if (!ns_result_measured(result) || (owner->shape && owner->shape != anywhere))
        return;
    if (result->status == NS_PASS)
        owner->shape = anywhere;
    NS_EACH_VALUE (const NsMetric, row, result->metrics) {
        /* A builtin's figure without a direction describes the test, not its outcome. */
        const gboolean outcome = row->better != NS_BETTER_UNKNOWN || result->spec.kind == NS_KIND_COMMAND;

        if (outcome && ns_digest_find(digest, ns_row_key(owner->id, placed, row))->flags & NS_DIGEST_GOOD) {
            owner->shape = anywhere;
            g_array_append_vals(find_pool(gatherer, owner, row)->values, &row->value, 1);
        }
    }
}

/* Returns the run's digest, in which the values that were accepted are good too. */
static GArray *digest_with_acceptances(const NsRun *run, GError **error)
{
    g_autoptr(GArray) accepted = g_array_new(FALSE, FALSE, sizeof(NsAccepted));

    if (!ns_accepted_read(run->folder, accepted, error))
        return NULL;

    GArray *digest = ns_digest_of(run);
    NsDigestRow *rows = (void *)digest->data;
    NS_EACH_VALUE (const NsAccepted, entry, accepted) {
        const NsDigestRow *row = ns_digest_find(digest, ns_accepted_key(entry));

        if (row)
            rows[row - rows].flags |= NS_DIGEST_GOOD;
    }
    return digest;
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

    g_autoptr(GArray) digest = digest_with_acceptances(run, error);
    if (!digest)
        return FALSE;
    NS_EACH (const NsResult, result, run->results)
        if (ns_case_selected(result->spec.id, gatherer->patterns))
            gather_result(gatherer, run, result, digest);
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
    return g_hash_table_size(gatherer->by_key) ||
           ns_fail(error, NS_ERROR_INPUT,
                   "no %scase passed with a figure in these runs; choose good runs from `netsuite history`",
                   gatherer->patterns ? "selected " : "");
}

NsDrawnLimits *ns_limits_draw(const GPtrArray *folders, const char *const *patterns, double tolerance,
                              GError **error)
{
    g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func(case_free);
    g_autoptr(GHashTable) by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_int64_hash, g_int64_equal);
    Gatherer gatherer = {patterns, NULL, NULL, cases, by_id, by_key};
    g_autoptr(NsDrawnLimits) drawn = g_new(NsDrawnLimits, 1);

    *drawn = (NsDrawnLimits){ns_words_new(), g_array_new(FALSE, FALSE, sizeof(NsDrawnLimit)), ns_words_new()};
    if (!gather_runs(&gatherer, folders, drawn, error))
        return NULL;
    NS_EACH (const Case, one, cases) {
        if (!one->shape)
            ns_words_add(drawn->left_out, one->id);
        NS_EACH (const Pool, pool, one->pools) {
            const double *values = (const void *)pool->values->data;
            const NsDrawnLimit limit = {
                one->id, pool->row, ns_baseline_of_values(values, pool->values->len, &pool->row, tolerance)};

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
