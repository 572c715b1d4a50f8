#include "report/table.h"

#include "util/text.h"

enum { GAP = 2 };

static void cell_clear(gpointer data)
{
    g_free(((NsCell *)data)->text);
}

NsTable *ns_table_new(const char *title, ...)
{
    NsTable *table = g_new0(NsTable, 1);
    va_list args;

    table->title = g_strdup(title);
    table->right = g_array_new(FALSE, FALSE, sizeof(gboolean));
    table->cells = g_array_new(FALSE, FALSE, sizeof(NsCell));
    g_array_set_clear_func(table->cells, cell_clear);
    va_start(args, title);
    for (const char *heading = NULL; (heading = va_arg(args, const char *));)
        ns_table_add_column(table, heading);
    va_end(args);
    return table;
}

void ns_table_free(NsTable *table)
{
    if (!table)
        return;
    g_free(table->title);
    g_free(table->caption);
    g_array_unref(table->right);
    g_array_unref(table->cells);
    g_free(table);
}

void ns_table_add_column(NsTable *table, const char *heading)
{
    const gboolean right = *heading == '>';

    g_return_if_fail(table->cells->len == table->right->len);
    g_array_append_val(table->right, right);
    ns_table_add(table, heading + right);
    ns_table_tone(table, NS_TONE_FAINT);
}

void ns_table_add(NsTable *table, const char *text)
{
    const NsCell cell = {g_strdelimit(ns_text_printable(text ? text : "", -1), "\n\t", ' '), NS_TONE_PLAIN};

    g_array_append_val(table->cells, cell);
}

void ns_table_addf(NsTable *table, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    ns_table_add(table, text);
}

void ns_table_tone(NsTable *table, NsTone tone)
{
    g_array_index(table->cells, NsCell, table->cells->len - 1).tone = tone;
}

guint ns_table_columns(const NsTable *table)
{
    return table->right->len;
}

guint ns_table_rows(const NsTable *table)
{
    return table->right->len ? table->cells->len / table->right->len : 0;
}

const NsCell *ns_table_cell(const NsTable *table, guint row, guint column)
{
    return &g_array_index(table->cells, NsCell, row * table->right->len + column);
}

/* Spaces are written only when text follows them, so no line ends in one and an empty row has no line. */
static void append_row(GString *text, const NsTable *table, guint row, const guint *widths, guint indent,
                       const NsReportStyle *style)
{
    const gsize start = text->len;
    guint spaces = indent;

    for (guint column = 0; column < ns_table_columns(table); column++) {
        const NsCell *cell = ns_table_cell(table, row, column);
        const guint slack = widths[column] - ns_text_width(cell->text);
        const guint before = g_array_index(table->right, gboolean, column) ? slack : 0;

        spaces += before;
        if (*cell->text) {
            for (; spaces > 0; spaces--)
                g_string_append_c(text, ' ');
            ns_paint(text, style, cell->tone, cell->text);
        }
        spaces += slack - before + (widths[column] ? GAP : 0);
    }
    if (text->len > start)
        g_string_append_c(text, '\n');
}

static void append_line(GString *text, const char *line, guint indent, const NsReportStyle *style,
                        NsTone tone)
{
    if (!line)
        return;
    g_string_append_printf(text, "%*s", (int)indent, "");
    ns_paint(text, style, tone, line);
    g_string_append_c(text, '\n');
}

void ns_table_print(FILE *out, const NsTable *table, guint indent, const NsReportStyle *style)
{
    const guint rows = ns_table_rows(table), columns = ns_table_columns(table);
    g_autofree guint *widths = g_new0(guint, columns);
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint row = 0; row < rows; row++) {
        for (guint column = 0; column < columns; column++) {
            const guint width = ns_text_width(ns_table_cell(table, row, column)->text);

            widths[column] = MAX(widths[column], width);
        }
    }
    append_line(text, table->title, indent, style, NS_TONE_STRONG);
    for (guint row = 0; row < rows; row++)
        append_row(text, table, row, widths, indent, style);
    append_line(text, table->caption, indent, style, NS_TONE_PLAIN);
    fputs(text->str, out);
}
