/* Prometheus text, for node_exporter's textfile collector: gauges in base units, with no timestamps. Labels
 * that change from run to run stay on the _info series, so that each figure is one series over time. */
#include "report/report.h"
#include "report/rows.h"
#include "util/array.h"
#include "util/text.h"

#include <math.h>

/* A family's samples must stand together, so each is gathered before any is written. */
typedef struct {
    GPtrArray *families; /* GString, in the order of their first samples */
    GHashTable *by_name;
    GHashTable *units; /* interned spelling -> NsUnit */
    GString *labels;   /* of the next sample */
} Exposition;

#define KIND_FAMILIES(suffix, words)                                                                         \
    {                                                                                                        \
        "figure_" suffix, "A measured figure, " words ".", "limit_" suffix,                                  \
            "A limit on a figure, " words "."                                                                \
    }

static const struct {
    const char *figure, *figure_help, *limit, *limit_help;
} kinds[] = {
    [NS_UNIT_NONE] = KIND_FAMILIES("value", "as a plain number or in the unit that its label names"),
    [NS_UNIT_TIME] = KIND_FAMILIES("seconds", "as a time"),
    [NS_UNIT_SIZE] = KIND_FAMILIES("bytes", "as a size"),
    [NS_UNIT_RATE] = KIND_FAMILIES("bytes_per_second", "as a data rate"),
    [NS_UNIT_FREQUENCY] = KIND_FAMILIES("per_second", "as a frequency"),
    [NS_UNIT_PERCENT] = KIND_FAMILIES("ratio", "as a fraction"),
};

/* To Prometheus, an empty label is the same as none. */
static void add_label(Exposition *page, const char *name, const char *value)
{
    if (!value || !*value)
        return;

    g_autofree char *printable = ns_text_printable(value, -1);
    g_string_append(g_string_append(g_string_append_c(page->labels, ','), name), "=\"");
    for (const char *at = printable; *at; at++) {
        if (*at == '\\' || *at == '"' || *at == '\n')
            g_string_append_c(page->labels, '\\');
        g_string_append_c(page->labels, *at == '\n' ? 'n' : *at);
    }
    g_string_append_c(page->labels, '"');
}

static void add_sample(Exposition *page, const char *name, const char *help, double value)
{
    GString *family = g_hash_table_lookup(page->by_name, name);

    if (!isfinite(value))
        return;
    if (!family) {
        family = g_string_new(NULL);
        g_string_printf(family, "# HELP netsuite_%s %s\n# TYPE netsuite_%s gauge\n", name, help, name);
        g_ptr_array_add(page->families, family);
        g_hash_table_insert(page->by_name, g_strdup(name), family);
    }
    g_string_append_printf(family, "netsuite_%s{%s} %s\n", name, page->labels->str + 1,
                           ns_number_text(value).text);
}

/* Adds a sample with one more label. */
static void add_variant(Exposition *page, const char *name, const char *help, const char *label,
                        const char *text, double value)
{
    const gsize mark = page->labels->len;

    add_label(page, label, text);
    add_sample(page, name, help, value);
    g_string_truncate(page->labels, mark);
}

static void add_run(Exposition *page, const NsRun *run)
{
    const NsTally tally = ns_run_tally(run);
    const int status = ns_run_exit_status(run);

    add_sample(page, "run_success", "1 if a case passed and none failed or was an error.",
               status == NS_EXIT_PASS);
    add_sample(page, "run_exit_status", "0 for a pass, 1 for a fail, 3 for an error or if nothing ran.",
               status);
    add_sample(page, "run_start_timestamp_seconds", "When the run began.", (double)run->started);
    add_sample(page, "run_duration_seconds", "How long the run took.",
               run->ended ? (double)(run->ended - run->started) : NAN);
    for (NsStatus each = NS_PASS; each < NS_STATUSES; each++)
        add_variant(page, "run_cases", "Cases by status.", "status", ns_status_names[each],
                    tally.statuses[each]);
    add_sample(page, "run_unlimited_passes", "Passes that had no limit to meet.", tally.unlimited);
    add_sample(page, "run_warned_cases", "Cases that missed a limit of severity warn.", tally.warned);
    add_sample(page, "run_learning_cases", "Cases whose baseline is still being learnt.", tally.learning);
    add_sample(page, "run_untested_nodes", "Nodes that were asked for and not tested.", run->untested->len);
    add_sample(page, "run_suspects", "Parts of the network that are suspected.", run->suspects->len);
    add_label(page, "run", run->id);
    add_label(page, "launcher", run->launcher);
    add_label(page, "version", run->version);
    add_sample(page, "run_info", "The run that these figures are from.", 1);
}

static void add_suspects(Exposition *page, const NsRun *run)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const gsize mark = page->labels->len;

    NS_EACH (const NsSuspect, suspect, run->suspects) {
        for (guint i = 0; i < ns_hostlist_count(suspect->hosts); i++) {
            add_label(page, "kind", ns_suspect_kind_names[suspect->kind]);
            add_label(page, "name", suspect->name);
            add_label(page, "host", ns_hostlist_get(suspect->hosts, i));
            if (g_hash_table_add(seen, g_strdup(page->labels->str)))
                add_sample(page, "suspect", "A host that is, or is part of, a suspect.", 1);
            g_string_truncate(page->labels, mark);
        }
    }
}

static const NsUnit *unit_of(Exposition *page, const char *spelling)
{
    NsUnit *unit = g_hash_table_lookup(page->units, spelling);

    if (!unit) {
        unit = g_new(NsUnit, 1);
        if (!ns_unit_parse(spelling, unit, NULL))
            *unit = (NsUnit){NS_UNIT_OTHER, 1};
        g_hash_table_insert(page->units, g_strdup(spelling), unit);
    }
    return unit;
}

static void add_row(Exposition *page, const NsRow *row)
{
    const NsMetric *metric = &row->metric;
    const NsUnit *unit = unit_of(page, metric->unit);
    const NsUnitKind kind = unit->kind == NS_UNIT_OTHER ? NS_UNIT_NONE : unit->kind;

    add_label(page, "metric", metric->name);
    add_label(page, "size", metric->size == NS_NO_SIZE ? NULL : ns_number_text((double)metric->size).text);
    add_label(page, "device", metric->device);
    add_label(page, "unit", unit->kind == NS_UNIT_OTHER ? metric->unit : NULL);
    add_sample(page, kinds[kind].figure, kinds[kind].figure_help, metric->value * unit->factor);
    add_variant(page, kinds[kind].limit, kinds[kind].limit_help, "bound", "min", row->min * unit->factor);
    add_variant(page, kinds[kind].limit, kinds[kind].limit_help, "bound", "max", row->max * unit->factor);
    if (row->state >= NS_ROW_OK)
        add_sample(page, "check_success", "0 if a figure missed a limit that fails its case.",
                   row->state != NS_ROW_MISSED);
}

static void add_case(Exposition *page, const NsResult *result)
{
    g_autoptr(GArray) rows = ns_rows_of(result);
    g_autofree char *hosts = ns_hostlist_format(ns_result_hosts(result));

    add_label(page, "case", result->spec.id);
    add_label(page, "test", result->spec.test);
    add_label(page, "benchmark", result->spec.benchmark);
    if (result->status != NS_SKIP)
        add_sample(page, "case_success", "1 for a pass, 0 for a fail or an error.",
                   result->status == NS_PASS);
    add_sample(page, "case_attempts", "How many attempts the case had.", result->attempts->len);

    const gsize mark = page->labels->len;
    NS_EACH_VALUE (const NsRow, row, rows) {
        if (row->state != NS_ROW_UNJUDGED)
            add_row(page, row);
        g_string_truncate(page->labels, mark);
    }
    add_label(page, "status", ns_status_names[result->status]);
    add_label(page, "cause", ns_cause_names[result->cause]);
    add_label(page, "hosts", hosts);
    add_sample(page, "case_info", "A case's status, cause and hosts.", 1);
}

static void write_run(FILE *out, const NsRun *run, const NsReportStyle *style G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) families = g_ptr_array_new();
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) units = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GString) labels = g_string_new(NULL);
    Exposition page = {families, by_name, units, labels};

    add_label(&page, "suite", run->suite && *run->suite ? run->suite : "netsuite");
    add_label(&page, "site", run->site);

    const gsize mark = labels->len;
    add_run(&page, run);
    g_string_truncate(labels, mark);
    add_suspects(&page, run);
    NS_EACH (const NsResult, result, run->results) {
        g_string_truncate(labels, mark);
        add_case(&page, result);
    }
    NS_EACH (GString, family, families) {
        fwrite(family->str, 1, family->len, out);
        g_string_free(family, TRUE);
    }
}

const NsReportFormat ns_report_prometheus = {.name = "prometheus", .write_run = write_run};
