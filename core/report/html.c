/* One page that needs no other file. html/page.html has a {{slot}} for each part. What decides the verdict is
 * written as markup, so that it shows where scripts are blocked; the scripts draw the charts and the list. */
#include "report/html.h"

#include "report/overview.h"
#include "report/report.h"
#include "util/array.h"
#include "util/resource.h"

#include <string.h>

enum { MAX_PROBLEMS = 30, MAX_REMARKS = 100, SHA256_BYTES = 32 };

static const char *const scripts[] = {"base.js", "chart.js", "curves.js", "cases.js"};

static const char *resource(const char *name)
{
    g_autofree char *path = g_strconcat("core/report/html/", name, NULL);

    return ns_resource_find(path)->data;
}

static void print_text(FILE *out, const char *text)
{
    g_autofree char *escaped = ns_markup(text ? text : "");

    fputs(escaped, out);
}

/* Writes nothing for NULL text. `class` is the page's own, and may be NULL. */
static void print_element(FILE *out, const char *tag, const char *class, const char *text)
{
    if (!text)
        return;
    fprintf(out, class ? "<%s class=\"%s\">" : "<%s>", tag, class);
    print_text(out, text);
    fprintf(out, "</%s>", tag);
}

static void print_table(FILE *out, const NsTable *table)
{
    static const char *const tones[] = {"plain", "good", "bad", "warn", "faint", "strong"};

    gboolean headed = FALSE;

    for (guint column = 0; column < ns_table_columns(table); column++)
        headed |= *ns_table_cell(table, 0, column)->text != '\0';
    fputs("<div>", out);
    print_element(out, "h3", NULL, table->title);
    fputs("<div class=\"scroll\"><table>", out);
    for (guint row = !headed; row < ns_table_rows(table); row++) {
        fputs("\n<tr>", out);
        for (guint column = 0; column < ns_table_columns(table); column++) {
            const NsCell *cell = ns_table_cell(table, row, column);
            g_autofree char *class = g_strconcat(
                tones[cell->tone], g_array_index(table->right, gboolean, column) ? " right" : NULL, NULL);

            print_element(out, row ? "td" : "th", class, cell->text);
        }
        fputs("</tr>", out);
    }
    fputs("</table></div>\n", out);
    print_element(out, "p", "caption", table->caption);
    fputs("</div>", out);
}

static void print_fields(FILE *out, const GArray *fields, guint most)
{
    fputs("<dl>", out);
    for (guint i = 0; i < MIN(fields->len, most); i++) {
        const NsField *field = &g_array_index(fields, NsField, i);

        print_element(out, "dt", ns_field_alarming(field) ? "warn" : NULL, field->label);
        print_element(out, "dd", NULL, field->text);
        fputc('\n', out);
    }
    fputs("</dl>", out);
}

static void print_rest(FILE *out, guint count, guint shown)
{
    if (count > shown)
        fprintf(out, "<p class=\"rest\">And %u more; see the list of cases.</p>", count - shown);
}

static void print_suite(FILE *out, const NsRun *run)
{
    print_text(out, run->suite);
}

static void print_id(FILE *out, const NsRun *run)
{
    print_text(out, run->id);
}

static void print_status(FILE *out, const NsRun *run)
{
    fputs(ns_status_names[ns_run_verdict(run)], out);
}

static void print_verdict(FILE *out, const NsRun *run)
{
    g_autofree char *word = g_ascii_strup(ns_status_names[ns_run_verdict(run)], -1);

    fputs(word, out);
}

static void print_summary(FILE *out, const NsRun *run)
{
    g_autofree char *summary = ns_overview_summary(run);

    print_text(out, summary);
}

static void print_bar(FILE *out, const NsRun *run)
{
    const NsTally tally = ns_run_tally(run);

    for (NsStatus status = NS_PASS; status < NS_STATUSES; status++)
        if (tally.statuses[status])
            fprintf(out, "<i class=\"%s\" style=\"flex: %u\"></i>", ns_status_names[status],
                    tally.statuses[status]);
}

static void print_suspects(FILE *out, const NsRun *run)
{
    g_autoptr(NsTable) table = ns_overview_suspects(run);
    g_autofree char *option = ns_overview_exclude_option(run);

    if (!table)
        return;
    fputs("<section id=\"suspects\"><h2>Suspects</h2>", out);
    print_table(out, table);
    fputs("<p class=\"caption\">To keep jobs off them: ", out);
    print_element(out, "code", NULL, option);
    fputs("</p></section>", out);
}

static void print_problem(FILE *out, const NsGroup *group)
{
    const NsResult *first = ns_group_first(group);
    const char *status = ns_status_names[first->status];
    g_autofree char *name = ns_group_name(group);
    g_autofree char *hosts = ns_group_hosts(group);

    fprintf(out, "\n<tr><td><span class=\"badge %s\">%s</span></td><td><a href=\"#cases\" data-case=\"",
            status, status);
    print_text(out, group->members->len > 1 && first->message ? first->message : first->spec.id);
    fputs("\">", out);
    print_text(out, name);
    fprintf(out, "</a></td><td>%s%s", ns_cause_names[first->cause], first->cause ? ": " : "");
    print_text(out, first->message);
    fputs("</td>", out);
    print_element(out, "td", NULL, hosts);
    fputs("</tr>", out);
}

static void print_problems(FILE *out, const NsRun *run)
{
    g_autoptr(GPtrArray) problems = ns_overview_problems(run);

    if (problems->len == 0)
        return;
    fputs("<section id=\"problems\"><h2>Cases that did not pass</h2><div class=\"scroll\"><table>"
          "<tr><th>status</th><th>case</th><th>why</th><th>hosts</th></tr>",
          out);
    for (guint i = 0; i < MIN(problems->len, MAX_PROBLEMS); i++)
        print_problem(out, problems->pdata[i]);
    fputs("</table></div>", out);
    print_rest(out, problems->len, MAX_PROBLEMS);
    fputs("</section>", out);
}

static void print_remarks(FILE *out, const NsRun *run)
{
    g_autoptr(GArray) remarks = ns_overview_remarks(run);

    if (remarks->len == 0)
        return;
    fputs("<section id=\"remarks\"><h2>Remarks</h2>", out);
    print_fields(out, remarks, MAX_REMARKS);
    print_rest(out, remarks->len, MAX_REMARKS);
    fputs("</section>", out);
}

static void print_facts(FILE *out, const NsRun *run)
{
    g_autoptr(GArray) facts = ns_overview_facts(run);

    print_fields(out, facts, G_MAXUINT);
}

/* A case gets a card only if its section draws something. */
typedef struct {
    FILE *out;
    const NsResult *result;
    gboolean open;
} Card;

static FILE *open_card(const NsCanvas *canvas)
{
    Card *card = canvas->data;

    if (!card->open) {
        fputs("<section class=\"drawn\">", card->out);
        print_element(card->out, "h2", NULL, card->result->spec.id);
    }
    card->open = TRUE;
    return card->out;
}

static void draw_table(const NsCanvas *canvas, const NsTable *table)
{
    print_table(open_card(canvas), table);
}

static void draw_heatmap(const NsCanvas *canvas, const struct NsHeatmap *heatmap)
{
    ns_html_print_heatmap(open_card(canvas), heatmap);
}

static void print_sections(FILE *out, const NsRun *run)
{
    NS_EACH (const NsResult, result, run->results) {
        const NsSectionFunc section = ns_section_find(result);
        Card card = {out, result, FALSE};

        if (section)
            section(&(NsCanvas){draw_table, draw_heatmap, &card}, run, result);
        if (card.open)
            fputs("</section>\n", out);
    }
}

static void print_style(FILE *out, const NsRun *run G_GNUC_UNUSED)
{
    fputs(resource("page.css"), out);
}

static void print_script(FILE *out, const NsRun *run G_GNUC_UNUSED)
{
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++)
        fputs(resource(scripts[i]), out);
}

/* The page's security policy lets a browser run this script and no other. */
static void print_script_hash(FILE *out, const NsRun *run G_GNUC_UNUSED)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[SHA256_BYTES];
    gsize length = sizeof digest;

    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++)
        g_checksum_update(sum, (const guchar *)resource(scripts[i]), -1);
    g_checksum_get_digest(sum, digest, &length);

    g_autofree char *encoded = g_base64_encode(digest, length);
    fprintf(out, "sha256-%s", encoded);
}

static const struct {
    const char *name;
    void (*print)(FILE *out, const NsRun *run);
} slots[] = {
    {"{{suite}}", print_suite},
    {"{{run}}", print_id},
    {"{{status}}", print_status},
    {"{{verdict}}", print_verdict},
    {"{{summary}}", print_summary},
    {"{{bar}}", print_bar},
    {"{{suspects}}", print_suspects},
    {"{{problems}}", print_problems},
    {"{{remarks}}", print_remarks},
    {"{{facts}}", print_facts},
    {"{{sections}}", print_sections},
    {"{{data}}", ns_html_print_data},
    {"{{style}}", print_style},
    {"{{script}}", print_script},
    {"{{script-hash}}", print_script_hash},
};

static void write_run(FILE *out, const NsRun *run, const NsReportStyle *style G_GNUC_UNUSED)
{
    const char *rest = resource("page.html");

    for (const char *mark = NULL; (mark = strstr(rest, "{{")); rest = strstr(mark, "}}") + 2) {
        fwrite(rest, 1, mark - rest, out);
        for (size_t i = 0; i < G_N_ELEMENTS(slots); i++)
            if (g_str_has_prefix(mark, slots[i].name))
                slots[i].print(out, run);
    }
    fputs(rest, out);
}

const NsReportFormat ns_report_html = {.name = "html", .write_run = write_run, .shows_trends = TRUE};
