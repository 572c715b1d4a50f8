#include "model/metric.h"

#include "util/array.h"
#include "util/units.h"

#include <math.h>
#include <string.h>

const char *const ns_better_names[] = {"", "lower", "higher", NULL};
const char *const ns_limit_kind_names[] = {"fixed", "history", "peers", NULL};
const char *const ns_baseline_state_names[] = {"ready", "learning", "missing", NULL};

GArray *ns_metrics_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(NsMetric));
}

const NsMetric *ns_metrics_find(const GArray *metrics, const char *name, gint64 size, const char *device)
{
    NS_EACH_VALUE (const NsMetric, metric, metrics)
        if (metric->size == size && strcmp(metric->name, name) == 0 && g_strcmp0(metric->device, device) == 0)
            return metric;
    return NULL;
}

const NsMetric *ns_metrics_find_like(const GArray *metrics, const NsMetric *like, guint likely)
{
    const NsMetric *row = ns_value_at(metrics, likely, sizeof *row);

    if (row && row->name == like->name && row->size == like->size && row->device == like->device)
        return row;
    return ns_metrics_find(metrics, like->name, like->size, like->device);
}

NsBaseline ns_baseline_unlearnt(const NsMetric *row, NsLimitKind kind, guint samples)
{
    return (NsBaseline){.metric = row->name,
                        .size = row->size,
                        .device = row->device,
                        .kind = kind,
                        .state = NS_BASELINE_LEARNING,
                        .centre = NAN,
                        .min = NAN,
                        .max = NAN,
                        .samples = samples};
}

gboolean ns_limit_covers(const NsLimit *limit, const NsMetric *metric)
{
    return strcmp(limit->metric, metric->name) == 0 &&
           (limit->size == NS_NO_SIZE || limit->size == metric->size) &&
           (!limit->device || g_strcmp0(limit->device, metric->device) == 0);
}

static int rank_of(const NsLimit *limit)
{
    return limit->size != NS_NO_SIZE || limit->device;
}

double ns_limit_tolerance(const NsLimit *limit, double usual)
{
    if (!limit)
        return NAN;
    return isnan(limit->tolerance) ? usual : limit->tolerance;
}

const NsLimit *ns_limits_governing(const GArray *limits, NsLimitKind kind, gboolean warn, const NsMetric *row,
                                   double usual)
{
    const NsLimit *best = NULL;

    NS_EACH_VALUE (const NsLimit, limit, limits) {
        if (limit->kind != kind || limit->warn != warn || !ns_limit_covers(limit, row))
            continue;
        if (!best || rank_of(limit) > rank_of(best) ||
            (rank_of(limit) == rank_of(best) &&
             ns_limit_tolerance(limit, usual) < ns_limit_tolerance(best, usual)))
            best = limit;
    }
    return best;
}

static void append_row(GString *text, const NsMetric *metric)
{
    if (metric->size != NS_NO_SIZE)
        g_string_append_printf(text, " at %s", ns_size_text(metric->size).text);
    if (metric->device)
        g_string_append_printf(text, " on %s", metric->device);
}

char *ns_metric_label(const NsMetric *metric)
{
    GString *text = g_string_new(metric->name);

    append_row(text, metric);
    return g_string_free(text, FALSE);
}

/* Appends " is 39% above". */
static void append_distance(GString *text, double value, double from)
{
    const double percent = fabs((value - from) / from) * 100;

    g_string_append(text, " is");
    if (isfinite(percent))
        g_string_append_printf(text, percent < 9.5 ? " %.2g%%" : " %.0f%%", percent);
    g_string_append(text, value > from ? " above" : " below");
}

char *ns_check_describe(const NsCheck *check)
{
    const NsMetric *metric = &check->metric;
    const double bound = metric->value > check->max || isnan(check->min) ? check->max : check->min;
    const NsShortText limit = ns_quantity_text(bound, metric->unit);
    GString *text = g_string_new(NULL);

    g_string_printf(text, "%s %s", metric->name, ns_quantity_text(metric->value, metric->unit).text);
    append_row(text, metric);
    if (check->learning) {
        g_string_append(text, " has no baseline yet");
    } else if (check->ok) {
        g_string_append_printf(text, " meets the limit %s", limit.text);
    } else if (isnan(check->centre)) {
        append_distance(text, metric->value, bound);
        g_string_append_printf(text, " the limit %s", limit.text);
    } else {
        append_distance(text, metric->value, check->centre);
        g_string_append_printf(text, " %s %s (limit %s)",
                               check->kind == NS_LIMIT_PEERS ? "the peers' median" : "the baseline",
                               ns_quantity_text(check->centre, metric->unit).text, limit.text);
    }
    return g_string_free(text, FALSE);
}
