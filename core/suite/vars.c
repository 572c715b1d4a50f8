#include "suite/vars.h"

#include "util/error.h"
#include "util/text.h"
#include "util/words.h"

#include <string.h>

/* Returns the name that the `$` at text refers to and sets *end to what follows it, or returns NULL. */
static char *reference_at(const char *text, const char **end)
{
    const gboolean braced = text[1] == '{';
    const char *name = text + 1 + braced;
    const gsize length = ns_identifier_length(name);

    if (length == 0 || (braced && name[length] != '}'))
        return NULL;
    *end = name + length + braced;
    return g_strndup(name, length);
}

char *ns_vars_expand(const char *text, NsVarFunc lookup, void *data)
{
    GString *out = g_string_new(NULL);

    for (const char *dollar = NULL; out->len <= NS_MAX_EXPANDED && (dollar = strchr(text, '$'));) {
        const char *end = NULL;
        g_autofree char *name = reference_at(dollar, &end);
        const char *value = name ? lookup(name, data) : NULL;

        g_string_append(g_string_append_len(out, text, dollar - text), value ? value : "$");
        text = value ? end : dollar + 1;
    }
    return g_string_free(g_string_append(out, text), FALSE);
}

typedef struct {
    NsDocument *document;
    GHashTable *values;    /* name -> NsNode, already expanded */
    const NsNode *misused; /* a list or map that was referred to inside other text */
    guint64 weight;
} Scope;

static const char *text_of(const char *name, void *data)
{
    Scope *scope = data;
    const NsNode *value = g_hash_table_lookup(scope->values, name);

    if (value && value->kind != NS_NODE_SCALAR)
        scope->misused = value;
    return value ? value->text : NULL;
}

/* Counts a tree that is used once more. Returns FALSE as soon as that is too much. */
static gboolean weigh(Scope *scope, const NsNode *node, guint depth)
{
    scope->weight += 1 + (node->text ? strlen(node->text) / NS_BYTES_PER_NODE : 0);
    for (guint i = 0; i < node->count; i++)
        if (!weigh(scope, node->values[i], depth + 1))
            return FALSE;
    return scope->weight <= NS_MAX_NODES && depth <= NS_MAX_NESTING;
}

static const NsNode *expand_scalar(Scope *scope, const NsNode *node, GError **error)
{
    const char *end = NULL;
    g_autofree char *name = node->text[0] == '$' ? reference_at(node->text, &end) : NULL;
    const NsNode *result = name && *end == '\0' ? g_hash_table_lookup(scope->values, name) : NULL;

    if (!result || result->kind == NS_NODE_SCALAR) {
        g_autofree char *text = ns_vars_expand(node->text, text_of, scope);
        NsNode *copy = ns_document_new_node(scope->document, node, 0);

        copy->text = ns_document_keep_text(scope->document, text);
        result = copy;
    }
    if (scope->misused)
        ns_node_fail(node, error, "a var that is a list or a map cannot be part of other text");
    else if ((result->text && strlen(result->text) > NS_MAX_EXPANDED) || !weigh(scope, result, 0))
        ns_node_fail(
            node, error,
            "with its vars expanded, the suite passes the limit of 1 MiB a value, %d values or %d levels",
            NS_MAX_NODES, NS_MAX_NESTING);
    else
        return result;
    return NULL;
}

/* Subtrees without a reference are shared with the original. */
static const NsNode *expand(Scope *scope, const NsNode *node, GError **error)
{
    NsNode *copy = NULL;

    if (node->kind == NS_NODE_SCALAR)
        return strchr(node->text, '$') ? expand_scalar(scope, node, error) : node;
    for (guint i = 0; i < node->count; i++) {
        const NsNode *value = expand(scope, node->values[i], error);

        if (!value)
            return NULL;
        if (!copy && value != node->values[i]) {
            copy = ns_document_new_node(scope->document, node, node->count);
            memcpy(copy->values, node->values, node->count * sizeof(NsNode *));
            copy->keys = node->keys;
        }
        if (copy)
            copy->values[i] = value;
    }
    return copy ? copy : node;
}

/* overrides maps a name to the value that replaces its declared one. */
static gboolean declare(Scope *scope, const NsNode *vars, GHashTable *overrides, GError **error)
{
    static const char *const of_the_case[] = {"tasks", "nodes", "size", NULL};

    if (vars && !ns_node_check_map(vars, "'vars'", NULL, error))
        return FALSE;
    for (guint i = 0; vars && i < vars->count; i++) {
        const char *name = vars->keys[i]->text;
        const NsNode *value = g_hash_table_lookup(overrides, name);

        if (!*name || name[ns_identifier_length(name)])
            return ns_node_fail(vars->keys[i], error, "'%s' cannot name a var: use letters, digits and '_'",
                                name);
        if (g_strv_contains(of_the_case, name))
            return ns_node_fail(vars->keys[i], error, "$%s is each case's own; give this var another name",
                                name);
        if (!value && g_hash_table_contains(scope->values, name))
            continue;
        value = expand(scope, value ? value : vars->values[i], error);
        if (!value)
            return FALSE;
        g_hash_table_insert(scope->values, g_strdup(name), (gpointer)(guintptr)value);
    }
    return TRUE;
}

/* A value is plain text, unless it opens a YAML list or map. */
static const NsNode *parse_set(const char *setting, const char *value, GPtrArray *keep_alive, GError **error)
{
    const gboolean structured = *value == '[' || *value == '{';
    g_autofree char *name = g_strconcat("--set ", setting, NULL);
    NsDocument *document = ns_document_parse(name, value, structured ? strlen(value) : 0, error);

    if (!document)
        return NULL;
    g_ptr_array_add(keep_alive, document);
    if (structured)
        return ns_document_root(document);

    const NsNode like = {
        .document = document, .line = 1, .column = 1, .text = ns_document_keep_text(document, value)};
    return ns_document_new_node(document, &like, 0);
}

static char **declared_names(const NsNode *site_vars, const NsNode *suite_vars)
{
    const NsNode *maps[] = {site_vars, suite_vars};
    GPtrArray *names = ns_words_new();

    for (size_t m = 0; m < G_N_ELEMENTS(maps); m++)
        for (guint i = 0; maps[m] && maps[m]->keys && i < maps[m]->count; i++)
            ns_words_add(names, maps[m]->keys[i]->text);
    return ns_words_end(names);
}

static gboolean read_sets(const char *const *sets, const char *const *declared, GHashTable *overrides,
                          GPtrArray *keep_alive, GError **error)
{
    for (; sets && *sets; sets++) {
        const char *equals = strchr(*sets, '=');

        if (!equals || !g_utf8_validate(*sets, -1, NULL))
            return ns_fail(error, NS_ERROR_INPUT, "--set %s: write NAME=VALUE, in UTF-8", *sets);

        g_autofree char *name = g_strndup(*sets, equals - *sets);
        if (!g_strv_contains(declared, name)) {
            g_autofree char *hint = ns_suggest(name, declared);

            return ns_fail(error, NS_ERROR_INPUT, "--set: the suite declares no var '%s'; %s", name, hint);
        }

        const NsNode *value = parse_set(*sets, equals + 1, keep_alive, error);
        if (!value)
            return FALSE;
        g_hash_table_insert(overrides, g_steal_pointer(&name), (gpointer)(guintptr)value);
    }
    return TRUE;
}

const NsNode *ns_vars_apply(NsDocument *document, const NsNode *site_vars, const char *const *sets,
                            GPtrArray *keep_alive, GError **error)
{
    const NsNode *root = ns_document_root(document);
    const NsNode *suite_vars = ns_node_get(root, "vars");
    g_auto(GStrv) declared = declared_names(site_vars, suite_vars);
    g_autoptr(GHashTable) overrides = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Scope scope = {.document = document, .values = values};

    if (!read_sets(sets, NS_WORDS(declared), overrides, keep_alive, error) ||
        !declare(&scope, site_vars, overrides, error) || !declare(&scope, suite_vars, overrides, error))
        return NULL;
    return expand(&scope, root, error);
}
