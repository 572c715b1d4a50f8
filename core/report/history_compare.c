/* `netsuite compare`: two runs side by side. */
#include "report/history.h"

#include "judge/changes.h"
#include "report/table.h"
#include "util/array.h"
#include "util/text.h"

#include <math.h>

static NsTone tone_of(NsDiffKind kind)
{
    if (kind <= NS_DIFF_UNMEASURED)
        return NS_TONE_BAD;
    if (kind <= NS_DIFF_CHANGED)
        return NS_TONE_WARN;
    return kind == NS_DIFF_MENDED || kind == NS_DIFF_BETTER ? NS_TONE_GOOD : NS_TONE_PLAIN;
}

static void add_run(NsTable *table, const char *label, const NsRun *run)
{
    ns_table_add(table, label);
    ns_table_addf(table, "%s, %s on %s, %s", run->id, run->suite, run->site,
                  ns_status_names[ns_run_verdict(run)]);
}

static void print_circumstances(FILE *out, const NsComparison *comparison, const NsReportStyle *style)
{
    g_autoptr(GArray) changes = ns_changes_between(comparison->before, comparison->after);
    g_autoptr(NsTable) table = ns_table_new(NULL, "", "", NULL);

    add_run(table, "before", comparison->before);
    add_run(table, "after", comparison->after);
    NS_EACH_VALUE (const NsChange, change, changes) {
        g_autofree char *text = ns_change_describe(change);

        ns_table_add(table, change_index ? NULL : "differs");
        ns_table_add(table, text);
    }
    ns_table_print(out, table, 0, style);
}

static void add_value(NsTable *table, double value, const NsMetric *row)
{
    ns_table_add(table, row && !isnan(value) ? ns_quantity_text(value, row->unit).text : NULL);
}

static void print_differences(FILE *out, const NsComparison *comparison, gboolean all,
                              const NsReportStyle *style)
{
    g_autoptr(NsTable) table =
        ns_table_new(NULL, "", "case", "metric", ">before", ">after", ">change", "", NULL);

    NS_EACH_VALUE (const NsDifference, difference, comparison->differences) {
        if (difference->kind == NS_DIFF_SAME && !all)
            break;

        g_autofree char *label = difference->row ? ns_metric_label(difference->row) : NULL;
        ns_table_add(table, ns_diff_kind_names[difference->kind]);
        ns_table_tone(table, tone_of(difference->kind));
        ns_table_add(table, difference->case_id);
        ns_table_add(table, label);
        add_value(table, difference->before, difference->row);
        add_value(table, difference->after, difference->row);
        ns_table_add(table, ns_change_text(difference->change).text);
        ns_table_add(table, difference->message);
    }
    if (ns_table_rows(table) > 1) {
        fputc('\n', out);
        ns_table_print(out, table, 0, style);
    }
}

void ns_comparison_print(FILE *out, const NsComparison *comparison, gboolean all, const NsReportStyle *style)
{
    const guint regressions = ns_comparison_regressions(comparison);

    print_circumstances(out, comparison, style);
    print_differences(out, comparison, all, style);
    if (regressions)
        fprintf(out, "\n%u regression%s", regressions, ns_plural(regressions));
    else
        fputs(comparison->compared ? "\nno regression" : "\nthe runs have no figure in common", out);
    for (NsDiffKind kind = NS_DIFF_UNMEASURED; kind < NS_DIFF_KINDS; kind++)
        if (comparison->counts[kind])
            fprintf(out, ", %u %s", comparison->counts[kind], ns_diff_kind_names[kind]);
    fputc('\n', out);
}

static json_t *encode_run(const NsRun *run)
{
    return json_pack("{so so so ss}", "id", ns_json_text(run->id), "suite", ns_json_text(run->suite), "site",
                     ns_json_text(run->site), "verdict", ns_status_names[ns_run_verdict(run)]);
}

static json_t *encode_difference(const NsDifference *difference)
{
    json_t *object = difference->row ? ns_row_encode(difference->case_id, difference->row)
                                     : json_pack("{so}", "case", ns_json_text(difference->case_id));

    ns_json_set(object, "kind", json_string(ns_diff_kind_names[difference->kind]));
    ns_json_set(object, "before", ns_json_number(difference->before));
    ns_json_set(object, "after", ns_json_number(difference->after));
    ns_json_set(object, "change", ns_json_number(difference->change));
    ns_json_set(object, "tolerance", ns_json_number(difference->tolerance));
    ns_json_set(object, "message", ns_json_text(difference->message));
    return object;
}

json_t *ns_comparison_encode(const NsComparison *comparison)
{
    g_autoptr(GArray) changes = ns_changes_between(comparison->before, comparison->after);
    json_t *facts = json_array(), *differences = json_array();

    NS_EACH_VALUE (const NsChange, change, changes)
        json_array_append_new(facts,
                              json_pack("{so so* so*}", "name", ns_json_text(change->name), "before",
                                        ns_json_text(change->before), "after", ns_json_text(change->after)));
    NS_EACH_VALUE (const NsDifference, difference, comparison->differences)
        json_array_append_new(differences, encode_difference(difference));
    return json_pack("{so so si so so}", "before", encode_run(comparison->before), "after",
                     encode_run(comparison->after), "regressions", ns_comparison_regressions(comparison),
                     "facts", facts, "changes", differences);
}
