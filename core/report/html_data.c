#include "report/html.h"

#include "report/detail.h"
#include "util/array.h"

#include <math.h>
#include <string.h>

enum {
    MAX_TRENDS = 360,
    LOG_LINES = 40,
    /* The ends of all logs share a budget, so that a run in which everything failed still opens at once. */
    LOG_BUDGET = 4 << 20,
    MIN_LOG_BYTES = 400,
    MAX_LOG_BYTES = 4096,
};

/* Takes over value. A '<' can only be inside a JSON string, where it could end the element. */
static void print_item(FILE *out, guint index, json_t *value)
{
    g_autoptr(GString) text = g_string_new(index ? ",\n" : "\n");

    ns_json_append(text, value);
    json_decref(value);
    for (const char *rest = text->str; *rest;) {
        rest += fwrite(rest, 1, strcspn(rest, "<"), out);
        if (*rest != '<')
            break;
        fputs("\\u003c", out);
        rest++;
    }
}

static json_t *encode_rows(const GArray *rows)
{
    json_t *array = json_array();

    NS_EACH_VALUE (const NsRow, row, rows) {
        const NsMetric *metric = &row->metric;

        json_array_append_new(array, json_pack("[o o? o? o o s o? o?]", ns_json_text(metric->name),
                                               metric->size == NS_NO_SIZE ? NULL : json_integer(metric->size),
                                               ns_json_text(metric->device), ns_json_number(metric->value),
                                               ns_json_text(metric->unit), ns_row_state_names[row->state],
                                               ns_json_number(row->min), ns_json_number(row->max)));
    }
    return array;
}

static json_t *encode_fields(const NsRun *run, const NsResult *result, const GArray *rows, gsize log_bytes)
{
    g_autoptr(GArray) fields = ns_fields_new();
    json_t *array = json_array();

    ns_case_add_warnings(fields, result);
    ns_case_add_notes(fields, result);
    ns_case_add_evidence(fields, run, result, rows);
    if (result->status == NS_FAIL || result->status == NS_ERRORED)
        ns_case_add_log_ends(fields, run, result, LOG_LINES, log_bytes);
    NS_EACH_VALUE (const NsField, field, fields)
        json_array_append_new(array, json_pack("[s o]", field->label, ns_json_text(field->text)));
    return array;
}

static json_t *encode_case(const NsRun *run, const NsResult *result, gsize log_bytes)
{
    const NsCase *spec = &result->spec;
    g_autoptr(GArray) rows = ns_rows_of(result);
    g_autofree char *gist = ns_case_gist(result, rows);
    g_autofree char *hosts = ns_hostlist_format(ns_result_hosts(result));

    return json_pack("{s:o, s:o*, s:o*, s:o*, s:I, s:s, s:s*, s:o, s:o, s:o*, s:o, s:o}", "id",
                     ns_json_text(spec->id), "test", ns_json_text(spec->test), "benchmark",
                     ns_json_text(spec->benchmark), "group", ns_json_text(spec->group), "tasks",
                     (json_int_t)spec->tasks, "status", ns_status_names[result->status], "cause",
                     result->cause ? ns_cause_names[result->cause] : NULL, "gist", ns_json_text(gist),
                     "hosts", ns_json_text(hosts), "drawn", ns_section_find(result) ? json_true() : NULL,
                     "rows", encode_rows(rows), "fields", encode_fields(run, result, rows, log_bytes));
}

static json_t *encode_trend(const NsTrend *trend)
{
    g_autofree char *label = ns_metric_label(&trend->row);
    json_t *points = json_array();

    NS_EACH_VALUE (const NsTrendPoint, point, trend->points)
        json_array_append_new(points, json_pack("[o I o o? o? b]", ns_json_text(point->run),
                                                (json_int_t)point->started, ns_json_number(point->value),
                                                ns_json_number(point->min), ns_json_number(point->max),
                                                point->missed));
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "id", ns_json_text(trend->case_id), "label",
                     ns_json_text(label), "unit", ns_json_text(trend->row.unit), "shape",
                     ns_json_text(trend->shape), "points", points);
}

static double change_of(const NsTrend *trend)
{
    const double centre = ns_trend_latest(trend)->centre;
    const double from = isnan(centre) ? g_array_index(trend->points, NsTrendPoint, 0).value : centre;

    return from == 0 ? 0 : fabs(ns_trend_latest(trend)->value / from - 1);
}

/* Misses first, then the largest changes. */
static gint compare_trends(gconstpointer a, gconstpointer b)
{
    const int missed = !!ns_trend_latest(b)->missed - !!ns_trend_latest(a)->missed;

    return missed ? missed : (change_of(b) > change_of(a)) - (change_of(b) < change_of(a));
}

static void print_trends(FILE *out, const NsRun *run)
{
    g_autoptr(GArray) trends = g_array_new(FALSE, FALSE, sizeof(NsTrend)); /* borrows the points */

    if (run->trends)
        g_array_append_vals(trends, run->trends->data, run->trends->len);
    g_array_sort(trends, compare_trends);
    fprintf(out, "\"trendCount\":%u,\"trends\":[", trends->len);
    for (guint i = 0; i < MIN(trends->len, MAX_TRENDS); i++)
        print_item(out, i, encode_trend(&g_array_index(trends, NsTrend, i)));
    fputc(']', out);
}

void ns_html_print_data(FILE *out, const NsRun *run)
{
    const NsTally tally = ns_run_tally(run);
    const guint share = LOG_BUDGET / (1 + tally.statuses[NS_FAIL] + tally.statuses[NS_ERRORED]);

    fputs("{\"cases\":[", out);
    NS_EACH (const NsResult, result, run->results)
        print_item(out, result_index, encode_case(run, result, CLAMP(share, MIN_LOG_BYTES, MAX_LOG_BYTES)));
    fputs("],\n", out);
    print_trends(out, run);
    fputc('}', out);
}
