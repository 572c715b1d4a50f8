/* table.h: a table of text that any format can draw, and its drawing for a terminal. */
#pragma once
#include "report/style.h"

typedef struct {
    char *text; /* printable, and on one line */
    NsTone tone;
} NsCell;

typedef struct {
    char *title;   /* may be NULL */
    char *caption; /* a sentence under the table; NULL unless the caller sets it. The table frees it */
    GArray *right; /* gboolean for each column: it is aligned to the right */
    GArray *cells; /* NsCell, row by row; the first row holds the headings */
} NsTable;

/* The headings end with NULL. One that starts with '>' is that of a right-aligned column:
 * ns_table_new("Sizes", "metric", ">value", NULL). */
NsTable *ns_table_new(const char *title, ...) G_GNUC_NULL_TERMINATED;
void ns_table_free(NsTable *table); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsTable, ns_table_free)

/* Adds one more column. The table must have no cell yet. */
void ns_table_add_column(NsTable *table, const char *heading);

/* Each adds the next cell, from left to right; a new row starts when one is full. NULL is an empty cell. */
void ns_table_add(NsTable *table, const char *text);
void ns_table_addf(NsTable *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Sets the tone of the cell that was added last. */
void ns_table_tone(NsTable *table, NsTone tone);

guint ns_table_columns(const NsTable *table);
guint ns_table_rows(const NsTable *table); /* full rows, the headings among them */
const NsCell *ns_table_cell(const NsTable *table, guint row, guint column);

/* Starts each line with `indent` spaces. Headings that are all empty take no line. style may be NULL. */
void ns_table_print(FILE *out, const NsTable *table, guint indent, const NsReportStyle *style);
