#include "util/words.h"

#include "util/text.h"

#include <string.h>

GPtrArray *ns_words_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

void ns_words_add(GPtrArray *words, const char *word)
{
    g_ptr_array_add(words, g_strdup(word));
}

void ns_words_addf(GPtrArray *words, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_ptr_array_add(words, g_strdup_vprintf(format, args));
    va_end(args);
}

void ns_words_extend(GPtrArray *words, const char *const *more)
{
    for (; more && *more; more++)
        ns_words_add(words, *more);
}

char **ns_words_end(GPtrArray *words)
{
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, FALSE);
}

static gboolean needs_quotes(const char *word)
{
    for (const char *at = word; *at; at++)
        if (!g_ascii_isalnum(*at) && !strchr("_-+=:,./@%", *at))
            return TRUE;
    return *word == '\0';
}

char *ns_words_quote(const char *const *words)
{
    GString *line = g_string_new(NULL);

    for (; words && *words; words++) {
        g_autofree char *quoted = needs_quotes(*words) ? g_shell_quote(*words) : NULL;

        if (line->len)
            g_string_append_c(line, ' ');
        g_string_append(line, quoted ? quoted : *words);
    }
    return g_string_free(line, FALSE);
}

char **ns_environment_merge(char **env, const char *const *settings)
{
    for (; settings && *settings; settings++) {
        g_auto(GStrv) pair = g_strsplit(*settings, "=", 2);

        env = g_environ_setenv(env, pair[0], pair[1] ? pair[1] : "", TRUE);
    }
    return env;
}

char **ns_words_redact(const char *const *words)
{
    GPtrArray *copy = words ? ns_words_new() : NULL;

    for (; words && *words; words++)
        g_ptr_array_add(copy, strstr(*words, "://") ? ns_text_redact(*words) : g_strdup(*words));
    return copy ? ns_words_end(copy) : NULL;
}
