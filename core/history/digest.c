#include "history/digest.h"

#include "history/cache.h"
#include "model/shape.h"
#include "util/array.h"

#include <math.h>
#include <stdlib.h>

guint64 ns_row_key(const char *case_id, const char *shape, const NsMetric *row)
{
    return ns_hash_printf("%s\n%s\n%s\n%" G_GINT64_FORMAT "\n%s\n%s", case_id, shape, row->name, row->size,
                          row->device ? row->device : "", row->unit);
}

static int compare_keys(const void *a, const void *b)
{
    const guint64 x = ((const NsDigestRow *)a)->key, y = ((const NsDigestRow *)b)->key;

    return (x > y) - (x < y);
}

static void add_baseline(NsDigestRow *entry, const NsBaseline *baseline)
{
    if (baseline && baseline->state == NS_BASELINE_MISSING)
        entry->flags |= NS_DIGEST_REFUSED;
    if (!baseline || baseline->state != NS_BASELINE_READY)
        return;
    entry->centre = baseline->centre;
    entry->min = baseline->min;
    entry->max = baseline->max;
    entry->behind = baseline->samples;
}

guint32 ns_row_flags(const NsResult *result, const NsMetric *row)
{
    guint32 flags = (result->status == NS_PASS ? NS_DIGEST_GOOD : 0) |
                    (ns_result_last(result)->shared ? NS_DIGEST_SHARED : 0);

    NS_EACH_VALUE (const NsCheck, check, result->checks) {
        if (check->ok || check->metric.name != row->name || check->metric.size != row->size ||
            check->metric.device != row->device)
            continue;
        flags |= NS_DIGEST_MISSED;
        /* A regression that only warns must go on warning. */
        if (check->kind == NS_LIMIT_HISTORY)
            flags &= ~NS_DIGEST_GOOD;
    }
    return flags;
}

static void add_result(GArray *digest, const NsRun *run, const NsResult *result)
{
    const NsShape shape = ns_shape_of(run, result);
    const char *shape_text = ns_shape_text(&shape);

    NS_EACH_VALUE (const NsMetric, row, result->metrics) {
        NsDigestRow entry = {.key = ns_row_key(result->spec.id, shape_text, row),
                             .value = row->value,
                             .centre = NAN,
                             .min = NAN,
                             .max = NAN,
                             .flags = ns_row_flags(result, row)};

        add_baseline(&entry, ns_result_baseline(result, row, NS_LIMIT_HISTORY, FALSE));
        g_array_append_val(digest, entry);
    }
}

GArray *ns_digest_of(const NsRun *run)
{
    GArray *digest = g_array_new(FALSE, FALSE, sizeof(NsDigestRow));

    NS_EACH (const NsResult, result, run->results)
        if (ns_result_measured(result))
            add_result(digest, run, result);
    g_array_sort(digest, compare_keys);
    return digest;
}

const NsDigestRow *ns_digest_find(const GArray *digest, guint64 key)
{
    const NsDigestRow wanted = {.key = key};

    return digest->len ? bsearch(&wanted, digest->data, digest->len, sizeof wanted, compare_keys) : NULL;
}

guint64 ns_digest_layout(const GArray *digest)
{
    guint64 sum = 0;

    NS_EACH_VALUE (const NsDigestRow, row, digest)
        sum += row->key;
    return sum | 1;
}
