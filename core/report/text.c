/* The report for a terminal. What matters most comes last, where it stays on the screen. */
#include "report/text.h"

#include "report/heatmap.h"
#include "report/overview.h"
#include "report/report.h"
#include "report/section.h"
#include "report/sweep.h"
#include "util/array.h"
#include "util/text.h"

#include <string.h>

enum {
    INDENT = 7, /* past the status */
    LABEL_WIDTH = 12,
    MAX_ID_WIDTH = 48,
    DEFAULT_COLUMNS = 110,
    FIGURE_WIDTH = 11,
    FOLDED_FROM = 9, /* passes of one `each` group */
    LISTED_ROWS = 3, /* as many as a case's own line shows */
    LOG_LINES = 8,
    LOG_BYTES = 2048,
};

typedef struct {
    FILE *out;
    const NsRun *run;
    const NsReportStyle *style;
    guint indent;
} Printer;

static const char *const status_words[NS_STATUSES] = {"pass", "FAIL", "ERROR", "skip"};

static void pad(GString *line, guint used, guint width)
{
    for (; used < width; used++)
        g_string_append_c(line, ' ');
}

static GString *start_line(NsStatus status, const char *word, const char *name, const NsReportStyle *style)
{
    GString *line = g_string_new(NULL);

    ns_paint(line, style, ns_status_tone(status), word);
    pad(line, strlen(word), INDENT);
    ns_paint(line, style, NS_TONE_PLAIN, name);
    g_strdelimit(line->str, "\n", ' ');
    return line;
}

static void end_line(FILE *out, GString *line)
{
    fprintf(out, "%s\n", line->str);
    g_string_free(line, TRUE);
}

static guint id_width(const NsResult *result)
{
    g_autofree char *id = ns_text_printable(result->spec.id, -1);

    return ns_text_width(id);
}

static GString *case_line(const NsResult *result, const GArray *rows, guint width, const NsReportStyle *style)
{
    GString *line = start_line(result->status, status_words[result->status], result->spec.id, style);
    g_autofree char *gist = ns_case_gist(result, rows);

    if (!*gist && result->cause == NS_CAUSE_NONE)
        return line;
    pad(line, id_width(result), width);
    g_string_append(line, "  ");
    if (result->cause != NS_CAUSE_NONE)
        g_string_append_printf(line, "%s: ", ns_cause_names[result->cause]);
    gist[strcspn(gist, "\n")] = '\0';
    ns_paint(line, style, NS_TONE_PLAIN, gist);
    return line;
}

char *ns_report_case_line(const NsResult *result, const NsReportStyle *style)
{
    /* One failed build stops many cases, so its words are left for the report, which has them once. */
    if (result->status == NS_ERRORED && result->cause == NS_CAUSE_FIXTURE) {
        GString *brief = start_line(result->status, status_words[result->status], result->spec.id, style);

        return g_string_free(g_string_append(brief, "  fixture"), FALSE);
    }

    g_autoptr(GArray) rows = ns_rows_of(result);
    GString *line = case_line(result, rows, 0, style);

    if (result->attempts->len > 1)
        g_string_append_printf(line, " [%u attempts]", result->attempts->len);
    return g_string_free(line, FALSE);
}

/* A command is printed as it is, since spaces inside its quotes would change it. */
static void append_lines(GString *out, const NsField *field, guint indent)
{
    const gboolean command = strcmp(field->label, "repeat") == 0 || strcmp(field->label, "command") == 0;
    g_autofree char *text = ns_text_printable(field->text, -1);

    for (const char *at = text; *at; at++) {
        g_string_append_c(out, *at);
        if (*at == '\n' && at[1] != '\n' && !command)
            pad(out, 0, indent);
    }
}

void ns_text_print_fields(FILE *out, const GArray *fields, guint indent, const NsReportStyle *style)
{
    const char *previous = "";

    NS_EACH_VALUE (const NsField, field, fields) {
        const char *label = indent && strcmp(field->label, previous) == 0 ? "" : field->label;
        GString *line = g_string_new(NULL);

        pad(line, 0, indent);
        ns_paint(line, style, ns_field_alarming(field) ? NS_TONE_WARN : NS_TONE_FAINT, label);
        pad(line, strlen(label), LABEL_WIDTH);
        append_lines(line, field, indent + LABEL_WIDTH);
        end_line(out, line);
        previous = field->label;
    }
}

static void draw_table(const NsCanvas *canvas, const NsTable *table)
{
    const Printer *printer = canvas->data;

    fputc('\n', printer->out);
    ns_table_print(printer->out, table, printer->indent, printer->style);
}

static void draw_heatmap(const NsCanvas *canvas, const NsHeatmap *map)
{
    const Printer *printer = canvas->data;

    fputc('\n', printer->out);
    ns_heatmap_print(printer->out, map, printer->indent, printer->style);
}

/* Prints the case's section, or else its figures if there are at least `least`. */
static void print_figures(Printer *printer, const NsResult *result, const GArray *rows, guint least)
{
    const NsCanvas canvas = {.table = draw_table, .heatmap = draw_heatmap, .data = printer};
    const NsSectionFunc section = ns_section_find(result);

    if (section) {
        section(&canvas, printer->run, result);
    } else if (rows->len >= least) {
        g_autoptr(NsTable) table = ns_rows_table(rows);

        ns_table_print(printer->out, table, printer->indent, printer->style);
    }
}

/* The log of a case that was measured holds only the figures again. */
static gboolean log_helps(const NsResult *result)
{
    const NsAttempt *last = ns_result_last(result);

    return last && last->cause != NS_CAUSE_NONE && last->cause != NS_CAUSE_INTERRUPTED;
}

void ns_text_print_case(FILE *out, const NsRun *run, const NsResult *result)
{
    Printer printer = {out, run, &(NsReportStyle){0}, 0};
    g_autoptr(GArray) rows = ns_rows_of(result);
    g_autoptr(GArray) fields = ns_fields_new();

    ns_fields_take(fields, "hosts", ns_hostlist_format(ns_result_hosts(result)));
    ns_case_add_warnings(fields, result);
    ns_case_add_notes(fields, result);
    ns_case_add_evidence(fields, run, result, rows);
    if (log_helps(result))
        ns_case_add_log_ends(fields, run, result, LOG_LINES, LOG_BYTES);
    ns_text_print_fields(out, fields, 0, printer.style);
    print_figures(&printer, result, rows, 1);
}

static void print_pass(Printer *printer, const NsResult *result, guint width)
{
    g_autoptr(GArray) rows = ns_rows_of(result);
    g_autoptr(GArray) fields = ns_fields_new();

    end_line(printer->out, case_line(result, rows, width, printer->style));
    ns_case_add_attempts(fields, result, rows);
    ns_text_print_fields(printer->out, fields, INDENT, printer->style);
    print_figures(printer, result, rows, ns_sweep_has_sizes(result) ? G_MAXUINT : LISTED_ROWS + 1);
}

/* Passes of one test and benchmark, then their sizes side by side. */
static void print_family(Printer *printer, const NsResult *const *family, guint count, guint width)
{
    const guint screen = printer->style->columns ? printer->style->columns : DEFAULT_COLUMNS;
    g_autofree const NsResult **swept = g_new(const NsResult *, count);
    guint sweeps = 0;

    for (guint i = 0; i < count; i++) {
        print_pass(printer, family[i], width);
        if (ns_sweep_has_sizes(family[i]) && family[i]->metrics->len > LISTED_ROWS &&
            !ns_section_find(family[i]))
            swept[sweeps++] = family[i];
    }
    if (sweeps == 0)
        return;

    const NsCanvas canvas = {.data = printer};
    g_autoptr(GPtrArray) tables = ns_sweep_by_size(swept, sweeps, MAX(screen / FIGURE_WIDTH, 4) - 2);
    NS_EACH (const NsTable, table, tables)
        draw_table(&canvas, table);
    fputc('\n', printer->out);
}

/* Many passes of one `each` group, of which only those that took a second look have lines of their own. */
static void print_folded(Printer *printer, const NsResult *const *group, guint count)
{
    g_autoptr(NsTable) table = ns_sweep_spread(group, count);
    GString *line = start_line(NS_PASS, status_words[NS_PASS], group[0]->spec.group, printer->style);

    g_string_append_printf(line, "  %u cases", count);
    end_line(printer->out, line);
    if (ns_table_rows(table) > 1)
        ns_table_print(printer->out, table, INDENT, printer->style);
    for (guint i = 0; i < count; i++)
        if (group[i]->attempts->len > 1 && ns_case_ever_missed(group[i]))
            print_pass(printer, group[i], 0);
}

static gboolean related(const NsCase *a, const NsCase *b)
{
    return a->test == b->test && a->benchmark == b->benchmark && a->group == b->group;
}

static void print_passes(Printer *printer)
{
    g_autofree const NsResult **passes = g_new(const NsResult *, printer->run->results->len);
    guint count = 0, width = 0;

    NS_EACH (const NsResult, result, printer->run->results) {
        if (result->status == NS_PASS) {
            passes[count++] = result;
            width = MAX(width, MIN(id_width(result), MAX_ID_WIDTH));
        }
    }
    if (count)
        fputc('\n', printer->out);
    for (guint start = 0, end = 0; start < count; start = end) {
        while (end < count && related(&passes[start]->spec, &passes[end]->spec))
            end++;
        if (passes[start]->spec.group && end - start >= FOLDED_FROM)
            print_folded(printer, passes + start, end - start);
        else
            print_family(printer, passes + start, end - start, width);
    }
}

static void print_problem(Printer *printer, const NsGroup *group)
{
    const NsRun *run = printer->run;
    const NsResult *first = ns_group_first(group);
    g_autofree char *name = ns_group_name(group);
    g_autoptr(GArray) rows = ns_rows_of(first);
    g_autoptr(GArray) fields = ns_fields_new();
    const NsAttempt *last = ns_result_last(first);

    fputc('\n', printer->out);
    end_line(printer->out, start_line(first->status, status_words[first->status], name, printer->style));
    ns_fields_take(fields, first->cause ? ns_cause_names[first->cause] : "reason", g_strdup(first->message));
    ns_fields_take(fields, "hosts", ns_group_hosts(group));
    if (first->status == NS_SKIP) {
        ns_text_print_fields(printer->out, fields, INDENT, printer->style);
        return;
    }
    if (group->members->len > 1 && last && last->argv)
        ns_fields_take(fields, "example", g_strdup(first->spec.id));
    ns_case_add_evidence(fields, run, first, rows);
    if (log_helps(first))
        ns_case_add_log_ends(fields, run, first, LOG_LINES, LOG_BYTES);
    ns_text_print_fields(printer->out, fields, INDENT, printer->style);
    print_figures(printer, first, rows, first->status == NS_FAIL && !log_helps(first) ? 2 : 1);
}

static void print_suspects(const Printer *printer)
{
    g_autoptr(NsTable) table = ns_overview_suspects(printer->run);
    g_autofree char *option = ns_overview_exclude_option(printer->run);

    if (!table)
        return;
    table->title = g_strdup("Suspects");
    table->caption = g_strconcat("To keep jobs off them: ", option, NULL);
    fputc('\n', printer->out);
    ns_table_print(printer->out, table, 0, printer->style);
}

static void print_heading(const Printer *printer)
{
    const NsRun *run = printer->run;
    const guint nodes = ns_hostlist_count(run->hosts);
    g_autofree char *hosts = ns_hostlist_format(run->hosts);
    g_autoptr(GString) rest = g_string_new(NULL);
    GString *line = g_string_new(NULL);

    if (run->id)
        g_string_append_printf(rest, ", run %s", run->id);
    if (nodes)
        g_string_append_printf(rest, ", %u node%s (%s)", nodes, ns_plural(nodes), hosts);
    if (run->launcher)
        g_string_append_printf(rest, ", %s", run->launcher);
    if (run->ended)
        g_string_append_printf(rest, ", %s", ns_duration_text((double)(run->ended - run->started)).text);
    ns_paint(line, printer->style, NS_TONE_STRONG, run->suite ? run->suite : "netsuite");
    ns_paint(line, printer->style, NS_TONE_PLAIN, rest->str);
    end_line(printer->out, line);
}

static void write_run(FILE *out, const NsRun *run, const NsReportStyle *style)
{
    Printer printer = {out, run, style, INDENT};
    const NsStatus verdict = ns_run_verdict(run);
    g_autoptr(GPtrArray) problems = ns_overview_problems(run);
    g_autoptr(GArray) remarks = ns_overview_remarks(run);
    g_autofree char *summary = ns_overview_summary(run);

    print_heading(&printer);
    print_passes(&printer);
    for (NsStatus status = NS_SKIP; status > NS_PASS; status--)
        NS_EACH (const NsGroup, group, problems)
            if (ns_group_first(group)->status == status)
                print_problem(&printer, group);
    if (remarks->len)
        fputc('\n', out);
    ns_text_print_fields(out, remarks, 0, style);
    print_suspects(&printer);
    fputc('\n', out);
    end_line(out, start_line(verdict, verdict == NS_PASS ? "PASS" : status_words[verdict], summary, style));
}

const NsReportFormat ns_report_text = {
    .name = "text", .write_run = write_run, .write_plan = ns_text_write_plan};
