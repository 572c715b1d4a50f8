#include "report/rows.h"

#include "util/array.h"

#include <math.h>

const char *const ns_row_state_names[] = {"not judged", "no limit", "learning", "ok",
                                          "warning",    "miss",     NULL};

static guint row_hash(gconstpointer key)
{
    const NsMetric *metric = key;

    return g_direct_hash(metric->name) * 31 + g_direct_hash(metric->device) + g_int64_hash(&metric->size);
}

static gboolean row_equal(gconstpointer left, gconstpointer right)
{
    const NsMetric *a = left, *b = right;

    return a->name == b->name && a->size == b->size && a->device == b->device;
}

GHashTable *ns_row_index_new(GDestroyNotify free_value)
{
    return g_hash_table_new_full(row_hash, row_equal, NULL, free_value);
}

static NsRowState state_of(const NsCheck *check)
{
    if (check->learning)
        return NS_ROW_LEARNING;
    if (check->ok)
        return NS_ROW_OK;
    return check->warn ? NS_ROW_WARNED : NS_ROW_MISSED;
}

static void apply_check(NsRow *row, const NsCheck *check)
{
    const NsRowState state = state_of(check);

    if (state > row->state)
        *row = (NsRow){row->metric, state, NAN, NAN};
    if (state == row->state && !check->learning) {
        row->min = fmax(row->min, check->min);
        row->max = fmin(row->max, check->max);
    }
}

static void apply_checks(GArray *rows, const GArray *checks)
{
    g_autoptr(GHashTable) index = ns_row_index_new(NULL);

    NS_EACH_VALUE (NsRow, row, rows)
        g_hash_table_insert(index, &row->metric, row);
    NS_EACH_VALUE (const NsCheck, check, checks) {
        NsRow *row = g_hash_table_lookup(index, &check->metric);

        if (row)
            apply_check(row, check);
    }
}

GArray *ns_rows_of(const NsResult *result)
{
    const NsAttempt *last = ns_result_last(result);
    const gboolean judged = result->metrics && result->metrics->len > 0;
    const gboolean sound = judged && result->status != NS_ERRORED && result->cause != NS_CAUSE_VALIDATION;
    const GArray *metrics = judged || !last ? result->metrics : last->metrics;
    GArray *rows = g_array_sized_new(FALSE, FALSE, sizeof(NsRow), metrics ? metrics->len : 0);

    NS_EACH_VALUE (const NsMetric, metric, metrics) {
        const NsRow row = {*metric, sound ? NS_ROW_UNLIMITED : NS_ROW_UNJUDGED, NAN, NAN};

        g_array_append_val(rows, row);
    }
    if (result->checks && result->checks->len > 0)
        apply_checks(rows, result->checks);
    return rows;
}

char *ns_bounds_text(double min, double max, const char *unit)
{
    if (isnan(min) && isnan(max))
        return g_strdup("");
    if (isnan(min))
        return g_strconcat("max ", ns_quantity_text(max, unit).text, NULL);
    if (isnan(max))
        return g_strconcat("min ", ns_quantity_text(min, unit).text, NULL);
    return g_strconcat(ns_quantity_text(min, unit).text, " to ", ns_quantity_text(max, unit).text, NULL);
}

NsShortText ns_number_text(double value)
{
    NsShortText result;

    g_ascii_formatd(result.text, sizeof result.text, "%.15g", value);
    return result;
}

NsTable *ns_rows_table(const GArray *rows)
{
    static const NsTone tones[] = {NS_TONE_FAINT, NS_TONE_FAINT, NS_TONE_FAINT,
                                   NS_TONE_GOOD,  NS_TONE_WARN,  NS_TONE_BAD};
    NsTable *table = ns_table_new(NULL, "", ">", "", "", NULL);

    NS_EACH_VALUE (const NsRow, row, rows) {
        g_autofree char *label = ns_metric_label(&row->metric);
        g_autofree char *bounds = ns_bounds_text(row->min, row->max, row->metric.unit);

        ns_table_add(table, label);
        ns_table_add(table, ns_quantity_text(row->metric.value, row->metric.unit).text);
        ns_table_add(table, bounds);
        ns_table_add(table, row->state == NS_ROW_UNLIMITED ? "" : ns_row_state_names[row->state]);
        ns_table_tone(table, tones[row->state]);
    }
    return table;
}
