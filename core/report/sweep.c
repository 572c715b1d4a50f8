#include "report/sweep.h"

#include "report/rows.h"
#include "util/array.h"
#include "util/stats.h"

#include <string.h>

/* One metric of one case on one device, over its sizes. */
typedef struct {
    const NsMetric *first;
    char *label;         /* what tells its case from the others, or NULL */
    GHashTable *by_size; /* gint64 * -> NsMetric */
} Column;

static void column_clear(gpointer data)
{
    g_free(((Column *)data)->label);
    g_hash_table_unref(((Column *)data)->by_size);
}

gboolean ns_sweep_has_sizes(const NsResult *result)
{
    gboolean several = FALSE;

    NS_EACH_VALUE (const NsMetric, metric, result->metrics) {
        if (metric->size == NS_NO_SIZE)
            return FALSE;
        several |= metric->size != g_array_index(result->metrics, NsMetric, 0).size;
    }
    return several;
}

/* Returns the length of the parts, up to a slash, that all the ids start with. */
static size_t common_prefix(const NsResult *const *results, guint count)
{
    const char *first = results[0]->spec.id;
    size_t length = strlen(first);

    for (guint i = 1; i < count; i++)
        while (strncmp(first, results[i]->spec.id, length) != 0)
            length--;
    while (length > 0 && first[length - 1] != '/')
        length--;
    return length;
}

/* Returns the length of the last part, with its slash, if all the ids end in it after their common prefix. */
static size_t common_suffix(const NsResult *const *results, guint count, size_t prefix)
{
    const char *suffix = strrchr(results[0]->spec.id + prefix, '/');

    for (guint i = 0; suffix && i < count; i++)
        if (!g_str_has_suffix(results[i]->spec.id + prefix, suffix))
            return 0;
    return suffix ? strlen(suffix) : 0;
}

static void add_columns(GArray *columns, const NsResult *result, const char *label)
{
    const guint start = columns->len;

    NS_EACH_VALUE (NsMetric, metric, result->metrics) {
        guint at = start;

        while (at < columns->len && (g_array_index(columns, Column, at).first->name != metric->name ||
                                     g_array_index(columns, Column, at).first->device != metric->device))
            at++;
        if (at == columns->len) {
            const Column column = {metric, g_strdup(label), g_hash_table_new(g_int64_hash, g_int64_equal)};

            g_array_append_val(columns, column);
        }
        g_hash_table_insert(g_array_index(columns, Column, at).by_size, &metric->size, metric);
    }
}

static gint compare_sizes(gconstpointer a, gconstpointer b)
{
    return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
}

static char *name_with_unit(const NsMetric *metric)
{
    return *metric->unit ? g_strdup_printf("%s (%s)", metric->name, metric->unit) : g_strdup(metric->name);
}

static NsTable *table_of(const Column *columns, guint count)
{
    g_autofree char *title = columns->label ? name_with_unit(columns->first) : NULL;
    g_autoptr(GList) sizes = NULL;
    NsTable *table = ns_table_new(title, ">size", NULL);

    for (const Column *column = columns; column < columns + count; column++) {
        g_autofree char *name = column->label ? g_strdup(column->label) : name_with_unit(column->first);
        g_autofree char *heading =
            g_strconcat(">", name, column->first->device ? " " : NULL, column->first->device, NULL);

        ns_table_add_column(table, heading);
        sizes = g_list_concat(g_hash_table_get_keys(column->by_size), sizes);
    }
    sizes = g_list_sort(sizes, compare_sizes);
    for (const GList *size = sizes; size; size = size->next) {
        if (size->prev && compare_sizes(size->prev->data, size->data) == 0)
            continue;
        ns_table_add(table, ns_size_text(*(const gint64 *)size->data).text);
        for (const Column *column = columns; column < columns + count; column++) {
            const NsMetric *metric = g_hash_table_lookup(column->by_size, size->data);

            ns_table_add(table, metric ? ns_quantity_text(metric->value, "").text : "-");
        }
    }
    return table;
}

static gint compare_metrics(gconstpointer a, gconstpointer b)
{
    return strcmp(((const Column *)a)->first->name, ((const Column *)b)->first->name);
}

GPtrArray *ns_sweep_by_size(const NsResult *const *results, guint count, guint columns)
{
    const size_t prefix = common_prefix(results, count), suffix = common_suffix(results, count, prefix);
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Column));
    GPtrArray *tables = g_ptr_array_new_with_free_func((GDestroyNotify)ns_table_free);

    g_array_set_clear_func(all, column_clear);
    for (guint i = 0; i < count; i++) {
        const char *rest = results[i]->spec.id + prefix;
        g_autofree char *label = count > 1 ? g_strndup(rest, strlen(rest) - suffix) : NULL;

        add_columns(all, results[i], label);
    }
    if (count > 1)
        g_array_sort(all, compare_metrics); /* stable, so the cases keep their order */
    for (guint start = 0, taken = 0; start < all->len; start += taken) {
        const Column *first = &g_array_index(all, Column, start);

        taken = 1;
        while (taken < columns && start + taken < all->len &&
               (count == 1 || compare_metrics(first, first + taken) == 0))
            taken++;
        g_ptr_array_add(tables, table_of(first, taken));
    }
    return tables;
}

typedef struct {
    const NsMetric *row;
    GArray *values;
    const NsResult *lowest, *highest;
    double low, high;
} Spread;

static void spread_free(gpointer data)
{
    g_array_unref(((Spread *)data)->values);
    g_free(data);
}

static void spread_add(Spread *spread, const NsResult *result, double value)
{
    if (!spread->lowest || value < spread->low) {
        spread->lowest = result;
        spread->low = value;
    }
    if (!spread->highest || value > spread->high) {
        spread->highest = result;
        spread->high = value;
    }
    g_array_append_val(spread->values, value);
}

static void add_extreme(NsTable *table, double value, const char *unit, const NsResult *result)
{
    g_autofree char *hosts = ns_hostlist_format(ns_result_hosts(result));

    ns_table_add(table, ns_quantity_text(value, unit).text);
    ns_table_add(table, hosts);
    ns_table_tone(table, NS_TONE_FAINT);
}

NsTable *ns_sweep_spread(const NsResult *const *results, guint count)
{
    g_autoptr(GPtrArray) spreads = g_ptr_array_new_with_free_func(spread_free);
    g_autoptr(GHashTable) index = ns_row_index_new(NULL);
    NsTable *table = ns_table_new(NULL, "", ">lowest", "", ">median", ">highest", "", NULL);

    for (guint i = 0; i < count; i++) {
        NS_EACH_VALUE (NsMetric, metric, results[i]->metrics) {
            Spread *spread = g_hash_table_lookup(index, metric);

            if (!spread) {
                spread = g_new(Spread, 1);
                *spread = (Spread){.row = metric, .values = g_array_new(FALSE, FALSE, sizeof(double))};
                g_ptr_array_add(spreads, spread);
                g_hash_table_insert(index, metric, spread);
            }
            spread_add(spread, results[i], metric->value);
        }
    }
    NS_EACH (const Spread, spread, spreads) {
        const double median = ns_median(&g_array_index(spread->values, double, 0), spread->values->len);
        g_autofree char *label = ns_metric_label(spread->row);

        ns_table_add(table, label);
        add_extreme(table, spread->low, spread->row->unit, spread->lowest);
        ns_table_add(table, ns_quantity_text(median, spread->row->unit).text);
        add_extreme(table, spread->high, spread->row->unit, spread->highest);
    }
    return table;
}
