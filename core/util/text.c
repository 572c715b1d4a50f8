#include "util/text.h"

#include "util/error.h"

#include <string.h>

enum { MAX_SUGGESTED_LENGTH = 64, MAX_EXCERPT = 300 };

static char fold(char c)
{
    return c == '-' ? '_' : g_ascii_tolower(c);
}

gboolean ns_keyword_equal(const char *a, const char *b)
{
    while (*a && fold(*a) == fold(*b)) {
        a++;
        b++;
    }
    return *a == '\0' && *b == '\0';
}

int ns_keyword_index(const char *word, const char *const *known)
{
    for (int i = 0; known[i]; i++)
        if (ns_keyword_equal(word, known[i]))
            return i;
    return -1;
}

/* Counts the insertions, deletions, changes and swaps of neighbours that turn a into b. */
static guint edit_distance(const char *a, const char *b)
{
    const size_t rows = strlen(a), columns = strlen(b);
    guint cost[MAX_SUGGESTED_LENGTH + 1][MAX_SUGGESTED_LENGTH + 1];

    if (rows > MAX_SUGGESTED_LENGTH || columns > MAX_SUGGESTED_LENGTH)
        return G_MAXUINT;
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            guint best = cost[i - 1][j - 1] + (fold(a[i - 1]) != fold(b[j - 1]));
            best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) && fold(a[i - 2]) == fold(b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

char *ns_suggest(const char *word, const char *const *known)
{
    const char *nearest = NULL;
    guint least = MAX(2, strlen(word) / 3) + 1;

    for (const char *const *candidate = known; *candidate; candidate++) {
        const guint distance = edit_distance(word, *candidate);

        if (distance < least && distance < strlen(*candidate)) {
            least = distance;
            nearest = *candidate;
        }
    }
    if (nearest)
        return g_strdup_printf("did you mean '%s'?", nearest);

    GString *list = g_string_new(*known ? "use one of: " : "there is none to choose from");
    for (const char *const *candidate = known; *candidate; candidate++)
        g_string_append_printf(list, "%s%s", candidate == known ? "" : ", ", *candidate);
    return g_string_free(list, FALSE);
}

int ns_keyword_choose(const char *word, const char *const *known, const char *what, GError **error)
{
    const int index = ns_keyword_index(word, known);

    if (index < 0) {
        g_autofree char *hint = ns_suggest(word, known);

        ns_fail(error, NS_ERROR_INPUT, "unknown %s '%.200s'; %s", what, word, hint);
    }
    return index;
}

char *ns_text_printable(const char *text, gssize length)
{
    const char *end = text + (length < 0 ? strlen(text) : (gsize)length);
    GString *clean = g_string_sized_new(end - text);

    while (text < end) {
        const char *plain = text;

        while (text < end && *text >= ' ' && *text <= '~')
            text++;
        g_string_append_len(clean, plain, text - plain);
        if (text == end)
            break;

        const gunichar c = g_utf8_get_char_validated(text, end - text);
        const gboolean valid = c < 0x110000 && c != 0xfffe && c != 0xffff;

        if (valid && (c == '\n' || c == '\t' || !g_unichar_iscntrl(c))) {
            g_string_append_unichar(clean, c);
            text = g_utf8_offset_to_pointer(text, 1);
        } else {
            g_string_append_printf(clean, "\\x%02x", (guchar)*text++);
        }
    }
    return g_string_free(clean, FALSE);
}

/* Appends the part of a URL that follows "://", which ends at `end`. */
static void append_redacted_url(GString *out, const char *url, const char *end)
{
    const char *path = memchr(url, '/', end - url);
    const char *colon = path && *url != '[' ? memchr(url, ':', path - url) : NULL;
    /* After a colon that starts no port number, the slash belongs to a password. */
    const gboolean in_password =
        colon && !memchr(url, '@', path - url) && colon + 1 + strspn(colon + 1, "0123456789") != path;
    const char *at = memrchr(url, '@', (path && !in_password ? path : end) - url);
    gboolean in_query = FALSE;

    if (at) {
        g_string_append(out, "***");
        url = at;
    }
    while (url < end) {
        const char c = *url++;

        g_string_append_c(out, c);
        in_query |= c == '?';
        if (in_query && (c == '=' || (c == '?' && url < end && !memchr(url, '=', end - url)))) {
            g_string_append(out, "***");
            while (url < end && *url != '&')
                url++;
        }
    }
}

char *ns_text_redact(const char *text)
{
    GString *out = g_string_new(NULL);

    for (const char *mark = NULL; (mark = strstr(text, "://"));) {
        const char *url = mark + 3;
        /* An apostrophe may end a quoted URL, and is legal in a password. */
        const char *at = url + strcspn(url, "@/ \t\r\n\"<>"), *rest = *at == '@' ? at : url;
        const char *end = rest + strcspn(rest, " \t\r\n\"'<>");

        /* In a YAML flow collection or a sentence, the punctuation after a URL is not part of it. */
        while (end > url && strchr(",]})", end[-1]))
            end--;
        g_string_append_len(out, text, url - text);
        append_redacted_url(out, url, end);
        text = end;
    }
    return g_string_free(g_string_append(out, text), FALSE);
}

static char *line_around(const char *text, const char *inside)
{
    const char *before = memrchr(text, '\n', inside - text);
    const char *start = before ? before + 1 : text;

    start += strspn(start, " \t");
    return g_strchomp(ns_text_printable(start, MIN(strcspn(start, "\r\n"), MAX_EXCERPT)));
}

char *ns_text_line_with(const char *text, const char *needle)
{
    const char *found = strstr(text, needle);

    return found ? line_around(text, found) : NULL;
}

char *ns_text_last_line(const char *text)
{
    for (size_t i = strlen(text); i-- > 0;)
        if (g_ascii_isalnum(text[i]))
            return line_around(text, text + i);
    return NULL;
}

const char *ns_plural(guint64 count)
{
    return count == 1 ? "" : "s";
}

gsize ns_identifier_length(const char *text)
{
    return g_ascii_isdigit(*text) ? 0 : strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
}
