#include "site/topology.h"

#include "util/error.h"
#include "util/text.h"

#include <string.h>

/* A node may hang from a leaf on each of its rails; beyond this the file is no real cluster's. */
enum { MAX_PORTS = 8 * NS_MAX_HOSTS };

struct NsTopology {
    GHashTable *leaves; /* host -> leaf, both interned */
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

        const int index = ns_keyword_index(key, keys);
        if (index < 0) {
            g_autofree char *hint = ns_suggest(key, keys);

            return ns_fail(error, NS_ERROR_INPUT, "unknown key '%.60s'; %s", key, hint);
        }
        if (values[index])
            return ns_fail(error, NS_ERROR_INPUT, "%s is given twice; write one switch a line", keys[index]);
        values[index] = strcmp(value, "(null)") == 0 ? "" : value;
    }
    return TRUE;
}

static gboolean add_leaf(NsTopology *topology, const char *name, const char *nodes, GError **error)
{
    g_autoptr(NsHostlist) hosts = ns_hostlist_parse(nodes, error);
    g_autofree char *printable = ns_text_printable(name, -1);

    if (!hosts)
        return FALSE;
    topology->ports += ns_hostlist_count(hosts);
    if (topology->ports > MAX_PORTS)
        return ns_fail(error, NS_ERROR_INPUT, "the switches list over %d nodes in all", MAX_PORTS);

    gpointer leaf = (gpointer)(guintptr)g_intern_string(printable);
    for (guint i = 0; i < ns_hostlist_count(hosts); i++)
        if (!ns_topology_leaf(topology, ns_hostlist_get(hosts, i)))
            g_hash_table_insert(topology->leaves, (gpointer)(guintptr)ns_hostlist_get(hosts, i), leaf);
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
        return TRUE;
    if (!values[KEY_NODES])
        return ns_fail(error, NS_ERROR_INPUT, "switch '%.60s' needs Nodes=LIST or Switches=LIST", name);
    return add_leaf(topology, name, values[KEY_NODES], error);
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
    g_free(topology);
}

const char *ns_topology_leaf(const NsTopology *topology, const char *host)
{
    return topology ? g_hash_table_lookup(topology->leaves, host) : NULL;
}

guint ns_topology_span(const NsTopology *topology, const NsHostlist *hosts)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < ns_hostlist_count(hosts); i++) {
        const char *leaf = ns_topology_leaf(topology, ns_hostlist_get(hosts, i));

        if (!leaf)
            return 0;
        g_hash_table_add(seen, (gpointer)(guintptr)leaf);
    }
    return g_hash_table_size(seen);
}
