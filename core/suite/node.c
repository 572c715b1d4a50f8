#include "suite/node.h"

#include "suite/document.h"
#include "util/error.h"
#include "util/text.h"
#include "util/units.h"
#include "util/words.h"

#include <math.h>
#include <string.h>

#define MAX_SECONDS (14 * 86400)

gboolean(ns_node_fail)(const NsNode *node, GError **error, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);

    g_autofree char *text = ns_document_describe(node->document, node->line, node->column, message);
    return ns_fail(error, NS_ERROR_INPUT, "%s", text);
}

gboolean ns_node_blame(const NsNode *node, GError **error)
{
    g_autoptr(GError) bare = error ? g_steal_pointer(error) : NULL;

    return bare && ns_node_fail(node, error, "%s", bare->message);
}

gboolean ns_node_is_blank(const NsNode *node)
{
    return node && node->kind == NS_NODE_SCALAR && *node->text == '\0';
}

gboolean ns_node_check_map(const NsNode *node, const char *what, const char *const *known, GError **error)
{
    if (node->kind != NS_NODE_MAP && !ns_node_is_blank(node))
        return ns_node_fail(node, error, "%s must be a map of keys and values, like {%s: ...}", what,
                            known && *known ? *known : "name");
    for (guint i = 0; known && i < node->count; i++) {
        const NsNode *key = node->keys[i];

        if (ns_keyword_index(key->text, known) < 0) {
            g_autofree char *hint = ns_suggest(key->text, known);

            return ns_node_fail(key, error, "unknown key '%s' in %s; %s", key->text, what,
                                strchr(key->text, ':') ? "put a plain space after the colon" : hint);
        }
        for (guint earlier = 0; earlier < i; earlier++)
            if (ns_keyword_equal(node->keys[earlier]->text, key->text))
                return ns_node_fail(key, error, "'%s' is given twice; remove one", key->text);
    }
    return TRUE;
}

const NsNode *ns_node_get(const NsNode *map, const char *key)
{
    for (guint i = 0; map && map->keys && i < map->count; i++)
        if (ns_keyword_equal(map->keys[i]->text, key))
            return map->values[i];
    return NULL;
}

guint ns_node_items(const NsNode *node)
{
    if (!node || ns_node_is_blank(node))
        return 0;
    return node->kind == NS_NODE_LIST ? node->count : 1;
}

const NsNode *ns_node_item(const NsNode *node, guint index)
{
    return node->kind == NS_NODE_LIST ? node->values[index] : node;
}

static gboolean check_scalar(const NsNode *node, GError **error)
{
    return node->kind == NS_NODE_SCALAR ||
           ns_node_fail(node, error, "a single value is needed here, not a %s",
                        node->kind == NS_NODE_MAP ? "map" : "list");
}

static gboolean check_filled(const NsNode *node, GError **error)
{
    return check_scalar(node, error) &&
           (!ns_node_is_blank(node) ||
            ns_node_fail(node, error, "the value is missing; give one, or remove the key"));
}

gboolean ns_node_text(const NsNode *node, const char **value, GError **error)
{
    if (node && !check_filled(node, error))
        return FALSE;
    if (node)
        *value = node->text;
    return TRUE;
}

gboolean ns_node_flag(const NsNode *node, gboolean *value, GError **error)
{
    static const char *const spellings[] = {"false", "true", "no", "yes", "off", "on", "0", "1", NULL};

    if (!node || !check_filled(node, error))
        return !node;

    const int index = ns_keyword_index(node->text, spellings);
    *value = index % 2 == 1;
    return index >= 0 || ns_node_fail(node, error, "'%s' is neither true nor false", node->text);
}

gboolean ns_node_count(const NsNode *node, guint min, guint max, guint *value, GError **error)
{
    double number = 0;

    if (!node || !ns_node_quantity(node, "", &number, error))
        return !node;
    if (number != floor(number) || number < min || number > max)
        return ns_node_fail(node, error, "'%s' is not a whole number from %u to %u", node->text, min, max);
    *value = (guint)number;
    return TRUE;
}

gboolean ns_node_size(const NsNode *node, gint64 *value, GError **error)
{
    if (!node || !check_filled(node, error))
        return !node;
    return ns_size_parse(node->text, value, error) || ns_node_blame(node, error);
}

gboolean ns_node_duration(const NsNode *node, double *value, GError **error)
{
    if (!node || !check_filled(node, error))
        return !node;
    if (!ns_duration_parse(node->text, value, error))
        return ns_node_blame(node, error);
    return (*value > 0 && *value <= MAX_SECONDS) ||
           ns_node_fail(node, error, "'%s' must be above 0 and at most 14 days", node->text);
}

gboolean ns_node_quantity(const NsNode *node, const char *unit, double *value, GError **error)
{
    if (!node || !check_filled(node, error))
        return !node;
    return ns_quantity_parse(node->text, unit, value, error) || ns_node_blame(node, error);
}

gboolean ns_node_fraction(const NsNode *node, double *value, GError **error)
{
    if (!node || !check_filled(node, error))
        return !node;
    if (ns_number_parse(node->text, value)) {
        if (*value >= 1)
            return ns_node_fail(node, error, "'%s' could be a percentage or a factor; write %s%% or %g%%",
                                node->text, node->text, *value * 100);
    } else if (ns_node_quantity(node, "%", value, error)) {
        *value /= 100;
    } else {
        return FALSE;
    }
    return *value >= 0 || ns_node_fail(node, error, "'%s' cannot be negative", node->text);
}

gboolean ns_node_choice(const NsNode *node, const char *what, const char *const *choices, int *value,
                        GError **error)
{
    if (!node || !check_filled(node, error))
        return !node;

    const int index = ns_keyword_choose(node->text, choices, what, error);
    if (index < 0)
        return ns_node_blame(node, error);
    *value = index;
    return TRUE;
}

gboolean ns_node_words(const NsNode *node, char ***value, GError **error)
{
    g_autoptr(GPtrArray) words = ns_words_new();

    for (guint i = 0; i < ns_node_items(node); i++) {
        if (!check_scalar(ns_node_item(node, i), error))
            return FALSE;
        ns_words_add(words, ns_node_item(node, i)->text);
    }
    if (node)
        *value = ns_words_end(g_steal_pointer(&words));
    return TRUE;
}

gboolean ns_node_environment(const NsNode *node, char ***value, GError **error)
{
    g_autoptr(GPtrArray) settings = ns_words_new();

    if (!node || !ns_node_check_map(node, "'env'", NULL, error))
        return !node;
    for (guint i = 0; i < node->count; i++) {
        const char *name = node->keys[i]->text;

        if (!*name || name[ns_identifier_length(name)])
            return ns_node_fail(node->keys[i], error,
                                "'%s' is not a variable's name: use letters, digits and '_'", name);
        if (!check_scalar(node->values[i], error))
            return FALSE;
        ns_words_addf(settings, "%s=%s", name, node->values[i]->text);
    }
    *value = ns_words_end(g_steal_pointer(&settings));
    return TRUE;
}
