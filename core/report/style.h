/* style.h: how text for people may look. */
#pragma once
#include <glib.h>
#include <stdio.h>

typedef struct {
    gboolean colour;
    guint columns; /* the terminal's width; 0 if there is none */
} NsReportStyle;

/* What a piece of text means. A terminal and the HTML page each have a look for it. */
typedef enum { NS_TONE_PLAIN, NS_TONE_GOOD, NS_TONE_BAD, NS_TONE_WARN, NS_TONE_FAINT, NS_TONE_STRONG } NsTone;

/* Appends text with its control characters spelt out, in the tone's colour if the style allows colour.
 * A NULL style allows none. */
void ns_paint(GString *out, const NsReportStyle *style, NsTone tone, const char *text);

/* Returns text as it may stand in XML or HTML, between tags or in a quoted attribute. The caller frees it. */
char *ns_markup(const char *text);

/* Returns how many cells of a terminal the printable text fills. */
guint ns_text_width(const char *text);
