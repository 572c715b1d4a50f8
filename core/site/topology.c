#include "site/topology.h"

#include "util/error.h"
#include "util/text.h"

#include <string.h>

/* A node may hang from a leaf on each of its rails; beyond this the file is no real cluster's. */
enum { MAX_PORTS = 8 * NS_MAX_HOSTS, MAX_LEVELS = 16 };

struct NsTopology {
    GHashTable *leaves;  /* host -> leaf, both interned */
    GHashTable *parents; /* switch -> the switch above it, likewise */
    guint ports;
};

/* From KEY_BLOCK_SIZES on, the keys say nothing about leaves. The last ones come only from scontrol. */
typedef enum {
    KEY_SWITCH,
    KEY_BLOCK,
    KEY_NODES,
    KEY_SWITCHES,
    KEY_BLOCK_SIZES,
    KEY_AGGREGATE,
    KEYS = 10
} Key;
static const char *const keys[KEYS + 1] = {"SwitchName", "BlockName",       "Nodes",     "Switches",
                                           "BlockSizes", "AggregatedBlock", "LinkSpeed", "Level",
                                           "BlockIndex", "BlockSize",       NULL};

/* Points values into line, which it cuts up. */
static gboolean split_settings(char *line, const char *values[KEYS], GError **error)
{
    static const char blank[] = " \t\r";

    for (line += strspn(line, blank); *line; line += strspn(line, blank)) {
        char *key = line, *key_end = line + strcspn(line, "= \t\r");
        char *value = key_end + strspn(key_end, blank);
        const gboolean assigned = *value == '=';

        *key_end = '\0';
        if (!assigned)
            return ns_fail(error, NS_ERROR_INPUT,
                           "'%.60s' is no setting; a line reads like SwitchName=leaf1 Nodes=n[1-4]", key);
        value += 1 + strspn(value + 1, blank);
        const gboolean quoted = *value == '"';
        value += quoted;
        line = value + strcspn(value, quoted ? "\"" : blank);
        if (*line)
            *line++ = '\0';

        const int index = ns_keyword_choose(key, keys, "key", error);
        if (index < 0)
            return FALSE;
        if (values[index])
            return ns_fail(error, NS_ERROR_INPUT, "%s is given twice; write one switch a line", keys[index]);
        values[index] = strcmp(value, "(null)") == 0 ? "" : value;
    }
    return TRUE;
}

/* Enters the switch as the parent of each of the listed children that has none yet. */
static gboolean adopt(NsTopology *topology, GHashTable *table, const char *name, const char *list,
                      GError **error)
{
    g_autoptr(NsHostlist) children = ns_hostlist_parse(list, error);
    g_autofree char *word = g_strdelimit(ns_text_printable(name, -1), " \t", '_');

    if (!children)
        return FALSE;
    topology->ports += ns_hostlist_count(children);
    if (topology->ports > MAX_PORTS)
        return ns_fail(error, NS_ERROR_INPUT, "the switches have over %d ports in all", MAX_PORTS);

    gpointer parent = (gpointer)(guintptr)g_intern_string(word);
    for (guint i = 0; i < ns_hostlist_count(children); i++)
        if (!g_hash_table_contains(table, ns_hostlist_get(children, i)))
            g_hash_table_insert(table, (gpointer)(guintptr)ns_hostlist_get(children, i), parent);
    return TRUE;
}

static gboolean check_levels(const NsTopology *topology, const char *name, GError **error)
{
    const char *above = name;

    for (guint level = 0; above; level++) {
        if (level == MAX_LEVELS)
            return ns_fail(error, NS_ERROR_INPUT,
                           "the switches above '%.60s' form a loop, or over %d levels; they must form a tree",
                           name, MAX_LEVELS);
        above = g_hash_table_lookup(topology->parents, above);
    }
    return TRUE;
}

static gboolean read_line(NsTopology *topology, char *line, GError **error)
{
    const char *values[KEYS] = {0};

    if (!*g_strstrip(line))
        return TRUE;
    if (!split_settings(line, values, error))
        return FALSE;
    if (values[KEY_BLOCK_SIZES] || values[KEY_AGGREGATE])
        return TRUE;

    const char *name = values[KEY_SWITCH] ? values[KEY_SWITCH] : values[KEY_BLOCK];
    if (!name || !*name)
        return ns_fail(error, NS_ERROR_INPUT, "the line names no switch; start it with SwitchName=NAME");
    /* scontrol lists the nodes below a higher switch too. */
    if (values[KEY_SWITCHES] && *values[KEY_SWITCHES])
        return adopt(topology, topology->parents, name, values[KEY_SWITCHES], error) &&
               check_levels(topology, name, error);
    if (!values[KEY_NODES])
        return ns_fail(error, NS_ERROR_INPUT, "switch '%.60s' needs Nodes=LIST or Switches=LIST", name);
    return adopt(topology, topology->leaves, name, values[KEY_NODES], error);
}

/* Moves one line into `line`, without comments and joined across backslashes. Returns the rest of text. */
static const char *take_line(const char *text, GString *line, guint *lines_taken)
{
    gboolean continued = TRUE;

    g_string_truncate(line, 0);
    while (continued && *text) {
        gsize length = strcspn(text, "#\n");

        while (length && g_ascii_isspace(text[length - 1]))
            length--;
        continued = length && text[length - 1] == '\\';
        g_string_append_len(line, text, (gssize)length - continued);
        text += strcspn(text, "\n");
        text += *text == '\n';
        ++*lines_taken;
    }
    return text;
}

NsTopology *ns_topology_parse(const char *name, const char *text, GError **error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    g_autoptr(NsTopology) topology = g_new0(NsTopology, 1);
    g_autoptr(GString) line = g_string_new(NULL);

    topology->leaves = g_hash_table_new(g_str_hash, g_str_equal);
    topology->parents = g_hash_table_new(g_str_hash, g_str_equal);
    if (g_str_has_prefix(text, byte_order_mark))
        text += strlen(byte_order_mark);
    for (guint taken = 0; *text;) {
        const guint number = taken + 1;

        text = take_line(text, line, &taken);
        if (!read_line(topology, line->str, error)) {
            g_prefix_error(error, "%s:%u: ", name, number);
            return NULL;
        }
    }
    return g_steal_pointer(&topology);
}

void ns_topology_free(NsTopology *topology)
{
    if (!topology)
        return;
    g_hash_table_unref(topology->leaves);
    g_hash_table_unref(topology->parents);
    g_free(topology);
}

static const char *leaf_of(const NsTopology *topology, const char *host)
{
    return topology ? g_hash_table_lookup(topology->leaves, host) : NULL;
}

const char *ns_topology_route(const NsTopology *topology, const char *host)
{
    const char *above = leaf_of(topology, host);

    if (!above)
        return NULL;

    g_autoptr(GString) route = g_string_new(above);
    for (guint level = 1; level < MAX_LEVELS && (above = g_hash_table_lookup(topology->parents, above));
         level++)
        g_string_prepend(g_string_prepend_c(route, ' '), above);
    return g_intern_string(route->str);
}

guint ns_topology_span(const NsTopology *topology, const NsHostlist *hosts)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < ns_hostlist_count(hosts); i++) {
        const char *leaf = leaf_of(topology, ns_hostlist_get(hosts, i));

        if (!leaf)
            return 0;
        g_hash_table_add(seen, (gpointer)(guintptr)leaf);
    }
    return g_hash_table_size(seen);
}

guint ns_topology_size(const NsTopology *topology)
{
    return topology ? g_hash_table_size(topology->leaves) : 0;
}
