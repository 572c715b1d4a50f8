#include "history/trends.h"

#include "history/history.h"
#include "model/shape.h"
#include "util/array.h"

#include <string.h>

enum { REPORTED_RUNS = 30 };

GPtrArray *ns_trends_window(NsIndex *index, const GPtrArray *series, const char *until, guint count)
{
    GPtrArray *window = g_ptr_array_new();

    NS_EACH (NsIndexed, run, series) {
        if (window->len == count)
            break;
        if ((!until || strcmp(ns_indexed_id(run), until) <= 0) && ns_index_digest(index, run))
            g_ptr_array_add(window, run);
    }
    return window;
}

static NsTrendPoint point_of(const NsDigestRow *row, const char *run, gint64 started)
{
    return (NsTrendPoint){.run = g_intern_string(run),
                          .started = started,
                          .value = row->value,
                          .centre = row->centre,
                          .min = row->min,
                          .max = row->max,
                          .missed = (row->flags & NS_DIGEST_MISSED) != 0};
}

typedef struct {
    NsIndex *index;
    const GPtrArray *runs;
    const char *const *patterns;
    GHashTable *seen; /* row keys */
    GArray *trends;
} Tracer;

static GArray *trace(const Tracer *tracer, guint64 key)
{
    GArray *points = g_array_sized_new(FALSE, FALSE, sizeof(NsTrendPoint), tracer->runs->len + 1);

    for (guint i = tracer->runs->len; i-- > 0;) {
        NsIndexed *run = tracer->runs->pdata[i];
        const NsDigestRow *row = ns_index_row(tracer->index, run, key);

        if (row) {
            const NsTrendPoint point =
                point_of(row, ns_indexed_id(run), ns_index_summary(tracer->index, run)->started);

            g_array_append_val(points, point);
        }
    }
    return points;
}

/* own is the digest of a run that is not among the tracer's, and gives each trend its last point; or NULL. */
static void trace_run(const Tracer *tracer, const NsRun *run, const GArray *own)
{
    NS_EACH (const NsResult, result, run->results) {
        if (!ns_result_measured(result) || !ns_case_selected(result->spec.id, tracer->patterns))
            continue;

        const NsShape shape = ns_shape_of(run, result);
        NsTrend trend = {.case_id = g_intern_string(result->spec.id), .shape = ns_shape_text(&shape)};
        NS_EACH_VALUE (const NsMetric, row, result->metrics) {
            const guint64 key = ns_row_key(trend.case_id, trend.shape, row);

            if (g_hash_table_contains(tracer->seen, &key))
                continue;
            trend.row = *row;
            trend.points = trace(tracer, key);
            if (own && trend.points->len) {
                const NsTrendPoint last = point_of(ns_digest_find(own, key), run->id, run->started);

                g_array_append_val(trend.points, last);
            }
            if (trend.points->len)
                g_array_append_val(tracer->trends, trend);
            else
                g_array_unref(trend.points);
        }
    }
}

static gboolean has_unseen_row(const Tracer *tracer, const GArray *digest)
{
    NS_EACH_VALUE (const NsDigestRow, row, digest)
        if (!g_hash_table_contains(tracer->seen, &row->key))
            return TRUE;
    return FALSE;
}

GArray *ns_trends_of(NsIndex *index, const GPtrArray *runs, const char *const *patterns)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    const Tracer tracer = {index, runs, patterns, seen, ns_trends_new()};

    NS_EACH (NsIndexed, run, runs) {
        const GArray *digest = ns_index_digest(index, run);
        /* A digest has no names, so a run is read for the rows that no newer one has named. */
        g_autoptr(NsRun) loaded = has_unseen_row(&tracer, digest) ? ns_index_load(index, run) : NULL;

        if (!loaded)
            continue;
        trace_run(&tracer, loaded, NULL);
        NS_EACH_VALUE (NsDigestRow, row, digest)
            g_hash_table_add(seen, &row->key);
    }
    return tracer.trends;
}

void ns_history_add_trends(NsRun *run)
{
    if (!run->folder || run->trends)
        return;

    g_autofree char *results = g_path_get_dirname(run->folder);
    g_autoptr(NsIndex) index = ns_index_open(results, run->id);
    g_autoptr(GPtrArray) earlier =
        ns_trends_window(index, ns_index_series(index, run->suite, run->site), run->id, REPORTED_RUNS - 1);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);

    run->trends = ns_trends_new();
    if (earlier->len) {
        g_autoptr(GArray) own = ns_digest_of(run);

        trace_run(&(Tracer){index, earlier, NULL, seen, run->trends}, run, own);
    }
}
