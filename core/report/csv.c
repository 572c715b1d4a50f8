/* CSV after RFC 4180: a record for each figure, or one for a case that has none. */
#include "report/report.h"
#include "report/rows.h"
#include "util/array.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

static const char header[] =
    "run,suite,verdict,case,test,benchmark,variant,tasks,nodes,hosts,status,cause,attempts,"
    "metric,size,device,value,unit,min,max,check,message\r\n";

/* Each appends a field and the comma after it. */
static void append_text(GString *record, const char *text)
{
    g_autofree char *printable = ns_text_printable(text ? text : "", -1);
    const char first = printable[strspn(printable, " \t\n")];
    /* Spreadsheets in some languages split at a semicolon. */
    const char *quote = strpbrk(printable, ",;\"\n\t") ? "\"" : "";

    g_string_append(record, quote);
    if (first && strchr("=+-@", first))
        g_string_append_c(record, '\''); /* or a spreadsheet would run it as a formula */
    for (const char *at = printable; *at; at++) {
        if (*at == '"')
            g_string_append_c(record, '"');
        g_string_append_c(record, *at);
    }
    g_string_append_c(g_string_append(record, quote), ',');
}

static void append_number(GString *record, double value)
{
    if (isfinite(value))
        g_string_append(record, ns_number_text(value).text);
    g_string_append_c(record, ',');
}

static void append_case(GString *record, const NsResult *result)
{
    g_autofree char *hosts = ns_hostlist_format(ns_result_hosts(result));

    append_text(record, result->spec.id);
    append_text(record, result->spec.test);
    append_text(record, result->spec.benchmark);
    append_text(record, result->spec.variant);
    append_number(record, result->spec.tasks);
    append_number(record, result->spec.nodes);
    append_text(record, hosts);
    append_text(record, ns_status_names[result->status]);
    append_text(record, ns_cause_names[result->cause]);
    append_number(record, result->attempts->len);
}

static void append_row(GString *record, const NsRow *row)
{
    append_text(record, row->metric.name);
    append_number(record, row->metric.size == NS_NO_SIZE ? NAN : (double)row->metric.size);
    append_text(record, row->metric.device);
    append_number(record, row->metric.value);
    append_text(record, row->metric.unit);
    append_number(record, row->min);
    append_number(record, row->max);
    append_text(record, ns_row_state_names[row->state]);
}

static void end_record(FILE *out, GString *record, const char *message)
{
    append_text(record, message);
    fwrite(record->str, 1, record->len - 1, out);
    fputs("\r\n", out);
}

static void print_case(FILE *out, GString *record, const NsResult *result)
{
    g_autoptr(GArray) rows = ns_rows_of(result);

    append_case(record, result);

    const gsize shared = record->len;
    NS_EACH_VALUE (const NsRow, row, rows) {
        append_row(g_string_truncate(record, shared), row);
        end_record(out, record, result->message);
    }
    if (rows->len == 0)
        end_record(out, g_string_append(record, ",,,,,,,,"), result->message);
}

static void write_run(FILE *out, const NsRun *run, const NsReportStyle *style G_GNUC_UNUSED)
{
    g_autoptr(GString) record = g_string_new(NULL);

    fputs(header, out);
    append_text(record, run->id);
    append_text(record, run->suite);
    append_text(record, ns_status_names[ns_run_verdict(run)]);

    const gsize shared = record->len;
    NS_EACH (const NsResult, result, run->results)
        print_case(out, g_string_truncate(record, shared), result);
    if (run->results->len == 0)
        end_record(out, g_string_append(record, ",,,,,,,error,,,,,,,,,,,"), "nothing ran");
}

const NsReportFormat ns_report_csv = {.name = "csv", .write_run = write_run};
