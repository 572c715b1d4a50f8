#include "util/hostlist.h"

#include "util/error.h"

#include <stdlib.h>
#include <string.h>

/* Most lists hold a case's few hosts, and a run holds many of them: only long ones get a hash table. */
enum { INDEXED_FROM = 32, MAX_DIGITS = 9, MAX_NAME = 255 };

struct NsHostlist {
    GPtrArray *names;
    GHashTable *positions; /* name -> index + 1 */
    gboolean borrowed;     /* positions is that of a list which starts with these names, and may have more */
};

NsHostlist *ns_hostlist_new(void)
{
    NsHostlist *hosts = g_new0(NsHostlist, 1);

    hosts->names = g_ptr_array_new();
    return hosts;
}

NsHostlist *ns_hostlist_first(const NsHostlist *hosts, guint count)
{
    NsHostlist *first = g_new0(NsHostlist, 1);

    count = MIN(count, ns_hostlist_count(hosts));
    first->names = g_ptr_array_sized_new(count);
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(first->names, hosts->names->pdata[i]);
    first->borrowed = count >= INDEXED_FROM;
    first->positions = first->borrowed ? g_hash_table_ref(hosts->positions) : NULL;
    return first;
}

NsHostlist *ns_hostlist_copy(const NsHostlist *hosts)
{
    return ns_hostlist_first(hosts, G_MAXUINT);
}

void ns_hostlist_free(NsHostlist *hosts)
{
    if (!hosts)
        return;
    g_ptr_array_unref(hosts->names);
    g_clear_pointer(&hosts->positions, g_hash_table_unref);
    g_free(hosts);
}

guint ns_hostlist_count(const NsHostlist *hosts)
{
    return hosts ? hosts->names->len : 0;
}

const char *ns_hostlist_get(const NsHostlist *hosts, guint index)
{
    return hosts->names->pdata[index];
}

int ns_hostlist_index(const NsHostlist *hosts, const char *name)
{
    if (hosts && hosts->positions) {
        const guint position = GPOINTER_TO_UINT(g_hash_table_lookup(hosts->positions, name));

        return position <= hosts->names->len ? (int)position - 1 : -1;
    }
    for (guint i = 0; i < ns_hostlist_count(hosts); i++)
        if (strcmp(ns_hostlist_get(hosts, i), name) == 0)
            return (int)i;
    return -1;
}

gboolean ns_hostlist_contains(const NsHostlist *hosts, const char *name)
{
    return ns_hostlist_index(hosts, name) >= 0;
}

static void index_from(NsHostlist *hosts, guint first)
{
    if (hosts->names->len < INDEXED_FROM)
        return;
    /* Others may have borrowed the table, so it only ever grows, and only by its owner. */
    if (!hosts->positions || hosts->borrowed || first == 0) {
        g_clear_pointer(&hosts->positions, g_hash_table_unref);
        hosts->positions = g_hash_table_new(g_str_hash, g_str_equal);
        hosts->borrowed = FALSE;
        first = 0;
    }
    for (guint i = first; i < hosts->names->len; i++)
        g_hash_table_insert(hosts->positions, hosts->names->pdata[i], GUINT_TO_POINTER(i + 1));
}

void ns_hostlist_add(NsHostlist *hosts, const char *name)
{
    if (ns_hostlist_contains(hosts, name))
        return;
    g_ptr_array_add(hosts->names, (gpointer)(guintptr)g_intern_string(name));
    index_from(hosts, hosts->names->len - 1);
}

void ns_hostlist_add_all(NsHostlist *hosts, const NsHostlist *more)
{
    for (guint i = 0; i < ns_hostlist_count(more); i++)
        ns_hostlist_add(hosts, ns_hostlist_get(more, i));
}

NsHostlist *ns_hostlist_without(const NsHostlist *hosts, const NsHostlist *unwanted)
{
    NsHostlist *kept = ns_hostlist_new();

    for (guint i = 0; i < ns_hostlist_count(hosts); i++)
        if (!ns_hostlist_contains(unwanted, ns_hostlist_get(hosts, i)))
            ns_hostlist_add(kept, ns_hostlist_get(hosts, i));
    return kept;
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

void ns_hostlist_sort(NsHostlist *hosts)
{
    g_ptr_array_sort(hosts->names, compare_names);
    index_from(hosts, 0);
}

typedef struct {
    NsHostlist *hosts;
    GString *name;  /* the part of the current name that is expanded so far */
    guint expanded; /* counts repeated names too, so that the work is bounded */
} Expansion;

static gboolean read_digits(const char **text, guint *number, int *width)
{
    *width = (int)strspn(*text, "0123456789");
    *number = (guint)strtoul(*text, NULL, 10);
    *text += *width;
    return *width > 0 && *width <= MAX_DIGITS;
}

/* Adds every name of the pattern that ends at `end`. Returns what is wrong with it, or NULL. */
static const char *expand(Expansion *state, const char *pattern, const char *end)
{
    for (; pattern < end && *pattern != '['; pattern++) {
        if (!g_ascii_isalnum(*pattern) && (!strchr("-_.", *pattern) || state->name->len == 0))
            return "a name starts with a letter or digit, and has only those, '-', '_' and '.'";
        g_string_append_c(state->name, *pattern);
    }
    if (state->name->len > MAX_NAME)
        return "a name is longer than 255 characters";
    if (pattern == end) {
        ns_hostlist_add(state->hosts, state->name->str);
        return ++state->expanded > NS_MAX_HOSTS ? "it has over " G_STRINGIFY(NS_MAX_HOSTS) " names" : NULL;
    }

    const char *close = memchr(pattern, ']', end - pattern);
    const gsize stem = state->name->len;
    if (!close)
        return "a '[' is not closed";
    while (pattern < close) {
        guint first = 0, last = 0;
        int width = 0, ignored = 0;

        pattern++;
        gboolean ok = read_digits(&pattern, &first, &width);
        last = first;
        if (ok && *pattern == '-') {
            pattern++;
            ok = read_digits(&pattern, &last, &ignored);
        }
        if (!ok || last < first || (pattern < close && *pattern != ','))
            return "brackets hold numbers and rising ranges, like [1-4,7]";
        for (guint number = first; number <= last; number++) {
            g_string_append_printf(g_string_truncate(state->name, stem), "%0*u", width, number);
            const char *problem = expand(state, close + 1, end);
            if (problem)
                return problem;
        }
    }
    return NULL;
}

static gboolean is_separator(char c)
{
    return c == ',' || g_ascii_isspace(c);
}

NsHostlist *ns_hostlist_parse(const char *text, GError **error)
{
    g_autoptr(NsHostlist) hosts = ns_hostlist_new();
    g_autoptr(GString) name = g_string_new(NULL);
    Expansion state = {hosts, name, 0};

    for (const char *start = text; *start;) {
        const char *end = start;

        for (gboolean bracketed = FALSE; *end && (bracketed || !is_separator(*end)); end++)
            bracketed = *end == '[' || (bracketed && *end != ']');

        g_string_truncate(name, 0);
        const char *problem = end > start ? expand(&state, start, end) : NULL;
        if (problem) {
            ns_fail(error, NS_ERROR_INPUT, "'%.200s' is not a host list: %s", text, problem);
            return NULL;
        }
        start = *end ? end + 1 : end;
    }
    return g_steal_pointer(&hosts);
}

/* A name split before its final digits; a name without them has no width. */
typedef struct {
    const char *name;
    int stem, width;
    guint number;
} Numbered;

static Numbered split_name(const NsHostlist *hosts, guint index)
{
    Numbered split = {.name = ns_hostlist_get(hosts, index)};

    split.stem = (int)strlen(split.name);
    for (; split.stem > 0 && split.width < MAX_DIGITS && g_ascii_isdigit(split.name[split.stem - 1]);
         split.stem--)
        split.width++;
    for (const char *digit = split.name + split.stem; *digit; digit++)
        split.number = split.number * 10 + (guint)(*digit - '0');
    return split;
}

static gboolean share_stem(Numbered a, Numbered b)
{
    return a.width && b.width && a.stem == b.stem && strncmp(a.name, b.name, a.stem) == 0;
}

/* Appends "1-4" for the range that starts at index, and returns the index after it. */
static guint append_range(GString *text, const NsHostlist *hosts, guint index, guint end)
{
    const Numbered first = split_name(hosts, index);
    guint next = index + 1;

    for (; next < end; next++) {
        const Numbered host = split_name(hosts, next);
        const gboolean outgrew = host.width > first.width && host.name[host.stem] != '0';

        if (host.number != first.number + next - index || (host.width != first.width && !outgrew))
            break;
    }
    g_string_append(text, first.name + first.stem);
    if (next > index + 1)
        g_string_append_printf(text, "-%s", ns_hostlist_get(hosts, next - 1) + first.stem);
    return next;
}

char *ns_hostlist_format(const NsHostlist *hosts)
{
    GString *text = g_string_new(NULL);

    for (guint index = 0; index < ns_hostlist_count(hosts);) {
        const Numbered first = split_name(hosts, index);
        guint end = index + 1;

        while (end < ns_hostlist_count(hosts) && share_stem(first, split_name(hosts, end)))
            end++;
        if (index)
            g_string_append_c(text, ',');
        if (end == index + 1) {
            g_string_append(text, ns_hostlist_get(hosts, index++));
            continue;
        }
        g_string_append_c(g_string_append_len(text, first.name, first.stem), '[');
        while (index < end) {
            index = append_range(text, hosts, index, end);
            g_string_append_c(text, index < end ? ',' : ']');
        }
    }
    return g_string_free(text, FALSE);
}

char *ns_hostlist_join(const NsHostlist *hosts)
{
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < ns_hostlist_count(hosts); i++)
        g_string_append(i ? g_string_append_c(text, ',') : text, ns_hostlist_get(hosts, i));
    return g_string_free(text, FALSE);
}
