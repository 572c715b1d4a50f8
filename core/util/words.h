/* words.h: building and printing argument vectors. */
#pragma once
#include <glib.h>

/* C does not add this const by itself. */
#define NS_WORDS(strv) ((const char *const *)(strv))

/* Returns an array that owns its strings. */
GPtrArray *ns_words_new(void);
void ns_words_add(GPtrArray *words, const char *word);
void ns_words_addf(GPtrArray *words, const char *format, ...) G_GNUC_PRINTF(2, 3);
void ns_words_extend(GPtrArray *words, const char *const *more); /* accepts NULL */

/* Consumes words. Free the result with g_strfreev(). */
char **ns_words_end(GPtrArray *words);

/* Returns a line that a POSIX shell splits back into the same words. The caller frees it. */
char *ns_words_quote(const char *const *words);

/* Consumes env, a list of "NAME=value" that may be NULL, and returns it with the settings on top. */
char **ns_environment_merge(char **env, const char *const *settings);

/* Returns a copy without the credentials in URLs, or NULL for NULL. Free it with g_strfreev(). */
char **ns_words_redact(const char *const *words);
