/* `netsuite baseline`: limits as YAML, and what was accepted. */
#include "report/history.h"

#include "history/accept.h"
#include "report/table.h"
#include "util/array.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

static gboolean can_stand_plain(const char *text)
{
    const size_t length = strlen(text);

    return g_ascii_isalnum(text[*text == '-']) && text[length - 1] != ' ' &&
           g_ascii_strcasecmp(text, "null") != 0 &&
           strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+./=% ") == length;
}

/* In quotes, everything but plain ASCII is escaped, so the text is also safe in a comment. */
static void print_scalar(FILE *out, const char *text)
{
    if (can_stand_plain(text)) {
        fputs(text, out);
        return;
    }

    g_autofree char *valid = g_utf8_make_valid(text, -1);
    fputc('"', out);
    for (const char *at = valid; *at; at = g_utf8_find_next_char(at, NULL)) {
        const gunichar c = g_utf8_get_char(at);

        if (c < ' ' || c > '~')
            fprintf(out, c > 0xffff ? "\\U%08x" : "\\u%04x", c);
        else
            fprintf(out, c == '"' || c == '\\' ? "\\%c" : "%c", (int)c);
    }
    fputc('"', out);
}

static void print_member(FILE *out, const char *lead, const char *text)
{
    fputs(lead, out);
    print_scalar(out, text);
}

static void print_limit(FILE *out, const NsDrawnLimit *limit)
{
    const NsMetric *row = &limit->row;

    print_member(out, "  - {case: ", limit->case_id);
    print_member(out, ", metric: ", row->name);
    if (row->size != NS_NO_SIZE)
        print_member(out, ", size: ", ns_size_text(row->size).text);
    if (row->device)
        print_member(out, ", device: ", row->device);
    if (!isnan(limit->bounds.min))
        print_member(out, ", min: ", ns_quantity_text(limit->bounds.min, row->unit).text);
    if (!isnan(limit->bounds.max))
        print_member(out, ", max: ", ns_quantity_text(limit->bounds.max, row->unit).text);
    print_member(out, "}  # median ", ns_quantity_text(limit->bounds.centre, row->unit).text);
    fprintf(out, " of %u\n", limit->bounds.samples);
}

void ns_drawn_limits_print(FILE *out, const NsDrawnLimits *drawn)
{
    fputs("# Bring these in with `limits: FILE` in the suite, or `netsuite run SUITE --limits FILE`.\n"
          "# They are drawn from the cases that passed in these runs:\n",
          out);
    NS_EACH (const char, id, drawn->runs) {
        print_member(out, "#   ", id);
        fputc('\n', out);
    }
    NS_EACH (const char, id, drawn->left_out) {
        print_member(out, "# Left out, since it passed in none of them: ", id);
        fputc('\n', out);
    }
    fputs("limits:\n", out);
    NS_EACH_VALUE (const NsDrawnLimit, limit, drawn->limits)
        print_limit(out, limit);
}

json_t *ns_drawn_limits_encode(const NsDrawnLimits *drawn)
{
    json_t *limits = json_array();

    NS_EACH_VALUE (const NsDrawnLimit, limit, drawn->limits) {
        json_t *object = ns_row_encode(limit->case_id, &limit->row);

        ns_json_set(object, "min", ns_json_number(limit->bounds.min));
        ns_json_set(object, "max", ns_json_number(limit->bounds.max));
        ns_json_set(object, "centre", ns_json_number(limit->bounds.centre));
        ns_json_set(object, "samples", json_integer(limit->bounds.samples));
        json_array_append_new(limits, object);
    }
    return json_pack("{so so so}", "runs", ns_json_texts(drawn->runs), "limits", limits, "left_out",
                     ns_json_texts(drawn->left_out));
}

void ns_acceptance_print(FILE *out, const NsRun *run, const GArray *accepted, const NsReportStyle *style)
{
    g_autofree char *title =
        accepted->len ? g_strdup_printf("Accepted %u figure%s of run %s as the new normal", accepted->len,
                                        ns_plural(accepted->len), run->id)
                      : g_strdup_printf("The figures of run %s are normal already; nothing changed", run->id);
    g_autoptr(NsTable) table = accepted->len
                                   ? ns_table_new(title, "case", "metric", ">was", ">now", ">change", NULL)
                                   : ns_table_new(title, NULL);

    NS_EACH_VALUE (const NsAccepted, entry, accepted) {
        const NsMetric *row = &entry->row;
        g_autofree char *label = ns_metric_label(row);

        ns_table_add(table, entry->case_id);
        ns_table_add(table, label);
        ns_table_add(table,
                     isnan(entry->former) ? "no baseline" : ns_quantity_text(entry->former, row->unit).text);
        ns_table_add(table, ns_quantity_text(row->value, row->unit).text);
        ns_table_add(table, ns_change_text(ns_relative_change(entry->former, row->value)).text);
    }
    ns_table_print(out, table, 0, style);
}

json_t *ns_acceptance_encode(const NsRun *run, const GArray *accepted)
{
    json_t *rows = json_array();

    NS_EACH_VALUE (const NsAccepted, entry, accepted) {
        json_t *object = ns_row_encode(entry->case_id, &entry->row);

        ns_json_set(object, "before", ns_json_number(entry->former));
        ns_json_set(object, "after", ns_json_number(entry->row.value));
        json_array_append_new(rows, object);
    }
    return json_pack("{so so}", "run", ns_json_text(run->id), "accepted", rows);
}
