/* A plan for a terminal: each case, its limits and its command line. */
#include "report/text.h"
#include "util/array.h"
#include "util/text.h"

#include <math.h>

static char *describe_limit(const NsLimit *limit)
{
    const NsMetric row = {.name = limit->metric, .size = limit->size, .device = limit->device};
    g_autofree char *label = ns_metric_label(&row);
    g_autofree char *bounds = limit->kind == NS_LIMIT_FIXED
                                  ? ns_bounds_text(limit->min, limit->max, limit->unit)
                                  : g_strconcat("against ", ns_limit_kind_names[limit->kind], NULL);
    GString *text = g_string_new(label);

    g_string_append(g_string_append(text, ": "), bounds);
    if (limit->kind != NS_LIMIT_FIXED && !isnan(limit->tolerance))
        g_string_append_printf(text, ", tolerance %s", ns_quantity_text(limit->tolerance * 100, "%").text);
    return g_string_free(g_string_append(text, limit->warn ? " (warning only)" : ""), FALSE);
}

static void print_case(FILE *out, const NsResult *result, const NsReportStyle *style)
{
    const NsCase *spec = &result->spec;
    const NsAttempt *attempt = ns_result_last(result);
    g_autofree char *hosts = ns_hostlist_format(ns_result_hosts(result));
    g_autoptr(GArray) fields = ns_fields_new();
    g_autoptr(GString) line = g_string_sized_new(128);

    ns_paint(line, style, NS_TONE_STRONG, spec->id);
    g_string_append_printf(line, "  %u task%s on %u node%s%s", spec->tasks, ns_plural(spec->tasks),
                           spec->nodes, ns_plural(spec->nodes), *hosts ? ": " : "");
    ns_paint(line, style, NS_TONE_PLAIN, hosts);
    fputs(g_string_append_c(line, '\n')->str, out);
    if (attempt && attempt->status != NS_PASS)
        ns_fields_take(fields, attempt->status == NS_SKIP ? "skipped" : "cannot run",
                       g_strdup(attempt->message));
    NS_EACH_VALUE (const NsLimit, limit, spec->limits)
        ns_fields_take(fields, "expect", describe_limit(limit));
    ns_fields_take(fields, "command", ns_attempt_command(attempt));
    ns_text_print_fields(out, fields, 2, style);
}

void ns_text_write_plan(FILE *out, const NsRun *plan, const NsReportStyle *style)
{
    g_autoptr(GArray) notes = ns_fields_new();
    guint statuses[NS_STATUSES] = {0}, unlimited = 0;

    NS_EACH (const NsResult, result, plan->results) {
        const NsAttempt *attempt = ns_result_last(result);

        print_case(out, result, style);
        statuses[attempt ? attempt->status : NS_PASS]++;
        unlimited += !result->spec.limits || result->spec.limits->len == 0;
    }
    fputc('\n', out);
    NS_EACH (const char, note, plan->notes)
        ns_fields_take(notes, "note", g_strdup(note));
    ns_text_print_fields(out, notes, 0, style);
    fprintf(out, "%u case%s", plan->results->len, ns_plural(plan->results->len));
    if (statuses[NS_ERRORED])
        fprintf(out, ", %u cannot run", statuses[NS_ERRORED]);
    if (statuses[NS_SKIP])
        fprintf(out, ", %u skipped", statuses[NS_SKIP]);
    if (unlimited)
        fprintf(out, ", %u with no limit to meet", unlimited);
    fputc('\n', out);
}
