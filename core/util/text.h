/* text.h: comparing, cleaning and excerpting text. The caller frees each char * result. */
#pragma once
#include <glib.h>

/* Compares keywords as people type them: letter case is ignored, and '-' equals '_'. */
gboolean ns_keyword_equal(const char *a, const char *b);

/* Returns the index of word in a NULL-terminated list by that comparison, or -1. */
int ns_keyword_index(const char *word, const char *const *known);

/* Returns "did you mean 'X'?" if one of known is near word, and otherwise "use one of: ...". */
char *ns_suggest(const char *word, const char *const *known);

/* Like ns_keyword_index(), but -1 comes with an NS_ERROR_INPUT error: "unknown WHAT 'word'", and a
 * suggestion. */
int ns_keyword_choose(const char *word, const char *const *known, const char *what, GError **error);

/* Returns valid UTF-8 in which control characters, but for newline and tab, are written like \x1b.
 * A negative length means up to the NUL. */
char *ns_text_printable(const char *text, gssize length);

/* Returns text with the credentials in its URLs (user information and query values) replaced by ***. */
char *ns_text_redact(const char *text);

/* Returns the first line that contains needle, stripped, printable and at most 300 bytes long, or NULL. */
char *ns_text_line_with(const char *text, const char *needle);

/* Returns the last line that has a letter or digit, in the same form, or NULL. */
char *ns_text_last_line(const char *text);

/* Returns "s" unless count is 1. */
const char *ns_plural(guint64 count);

/* Returns the length of the name, such as MY_VAR2, that text starts with; 0 if it starts with none. */
gsize ns_identifier_length(const char *text);
