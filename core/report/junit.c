/* JUnit XML, as Jenkins and GitLab read it: a testsuite for the run and a testcase for each case. */
#include "report/overview.h"
#include "report/report.h"
#include "report/text.h"
#include "util/array.h"
#include "util/text.h"

#include <stdlib.h>

static void print_attribute(FILE *out, const char *name, const char *value)
{
    g_autofree char *escaped = ns_markup(value ? value : "");

    fprintf(out, " %s=\"%s\"", name, g_strdelimit(escaped, "\n\t", ' '));
}

static void print_seconds(FILE *out, double seconds)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    print_attribute(out, "time", g_ascii_formatd(digits, sizeof digits, "%.3f", seconds));
}

/* Ends the start tag, and writes the case's message and details as the element's text. */
static void print_details(FILE *out, const char *element, const NsRun *run, const NsResult *result)
{
    char *text = NULL;
    size_t length = 0;
    FILE *memory = open_memstream(&text, &length);

    if (!memory)
        g_error("out of memory");
    if (result->message)
        fprintf(memory, "%s\n", result->message);
    ns_text_print_case(memory, run, result);
    fclose(memory);

    g_autofree char *escaped = ns_markup(text);
    free(text);
    fprintf(out, ">%s</%s>\n", escaped, element);
}

static void start_case(FILE *out, const NsRun *run, const char *test, const char *name, double seconds)
{
    g_autofree char *class = g_strjoin(".", run->suite ? run->suite : "netsuite", test, NULL);

    fputs("    <testcase", out);
    print_attribute(out, "classname", class);
    print_attribute(out, "name", name);
    print_seconds(out, seconds);
    fputs(">\n", out);
}

static void print_case(FILE *out, const NsRun *run, const NsResult *result)
{
    static const char *const elements[NS_STATUSES] = {"system-out", "failure", "error", "skipped"};

    start_case(out, run, result->spec.test, result->spec.id, ns_case_seconds(result));
    fprintf(out, "      <%s", elements[result->status]);
    if (result->cause != NS_CAUSE_NONE)
        print_attribute(out, "type", ns_cause_names[result->cause]);
    if (result->status != NS_PASS)
        print_attribute(out, "message", result->message);
    print_details(out, elements[result->status], run, result);
    fputs("    </testcase>\n", out);
}

static void print_property(FILE *out, const char *name, const char *value)
{
    if (!value || !*value)
        return;
    fputs("      <property", out);
    print_attribute(out, "name", name);
    print_attribute(out, "value", value);
    fputs("/>\n", out);
}

static void print_properties(FILE *out, const NsRun *run)
{
    g_autoptr(GArray) facts = ns_overview_facts(run);
    g_autofree char *exclude = ns_overview_exclude(run);

    fputs("    <properties>\n", out);
    print_property(out, "verdict", ns_status_names[ns_run_verdict(run)]);
    print_property(out, "suspects", exclude);
    NS_EACH_VALUE (const NsField, fact, facts)
        print_property(out, fact->label, fact->text);
    fputs("    </properties>\n", out);
}

static void print_remarks(FILE *out, const NsRun *run, const char *summary)
{
    g_autoptr(GArray) remarks = ns_overview_remarks(run);
    g_autoptr(NsTable) suspects = ns_overview_suspects(run);
    g_autoptr(GString) text = g_string_new(summary);

    for (guint row = 1; suspects && row < ns_table_rows(suspects); row++) {
        g_string_append(text, "\nsuspect:");
        for (guint column = 0; column < ns_table_columns(suspects); column++)
            g_string_append_printf(text, "  %s", ns_table_cell(suspects, row, column)->text);
    }
    NS_EACH_VALUE (const NsField, remark, remarks)
        g_string_append_printf(text, "\n%s: %s", remark->label, remark->text);

    g_autofree char *escaped = ns_markup(text->str);
    fprintf(out, "    <system-out>%s\n</system-out>\n", escaped);
}

static void write_run(FILE *out, const NsRun *run, const NsReportStyle *style G_GNUC_UNUSED)
{
    const NsTally tally = ns_run_tally(run);
    /* Consumers take a file without failures or errors as green, so a run that measured nothing gets one. */
    const guint empty = ns_run_verdict(run) == NS_ERRORED && tally.statuses[NS_ERRORED] == 0;
    g_autofree char *summary = ns_overview_summary(run);
    g_autofree char *counts =
        g_strdup_printf(" tests=\"%u\" failures=\"%u\" errors=\"%u\"", run->results->len + empty,
                        tally.statuses[NS_FAIL], tally.statuses[NS_ERRORED] + empty);

    fprintf(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"netsuite\"%s>\n  <testsuite",
            counts);
    print_attribute(out, "name", run->suite ? run->suite : "netsuite");
    fprintf(out, "%s skipped=\"%u\" timestamp=\"%.19s\"", counts, tally.statuses[NS_SKIP],
            ns_time_text(run->started).text);
    print_seconds(out, (double)MAX(run->ended - run->started, 0));
    fputs(">\n", out);
    print_properties(out, run);
    NS_EACH (const NsResult, result, run->results)
        print_case(out, run, result);
    if (empty) {
        start_case(out, run, NULL, "verdict", 0);
        fputs("      <error type=\"empty\"", out);
        print_attribute(out, "message", summary);
        fputs("/>\n    </testcase>\n", out);
    }
    print_remarks(out, run, summary);
    fputs("  </testsuite>\n</testsuites>\n", out);
}

const NsReportFormat ns_report_junit = {.name = "junit", .write_run = write_run};
