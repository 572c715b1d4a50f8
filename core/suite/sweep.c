#include "suite/sweep.h"

#include "util/array.h"
#include "util/text.h"

enum { MAX_ITEMS = 10000 };

const char *const ns_count_range_keys[] = {"from", "to", "limit", NULL};
const char *const ns_size_range_keys[] = {"from", "to", NULL};

static gboolean is_word(const NsNode *node, const char *word)
{
    return node && node->kind == NS_NODE_SCALAR && ns_keyword_equal(node->text, word);
}

static gboolean read_end(const NsNode *node, guint *value, GError **error)
{
    if (!is_word(node, "max") && !is_word(node, "all"))
        return ns_node_count(node, 1, NS_MAX_TASKS, value, error);
    *value = 0;
    return TRUE;
}

static gboolean check_range_keys(const NsNode *node, const char *const *keys, GError **error)
{
    return ns_node_check_map(node, "a range", keys, error) &&
           (ns_node_get(node, "to") ||
            ns_node_fail(node, error, "a range needs 'to', like {from: 2, to: 16}"));
}

static gboolean read_count_range(const NsNode *node, NsCountRange *range, GError **error)
{
    if (node->kind != NS_NODE_MAP)
        return read_end(node, &range->from, error) && read_end(node, &range->to, error);
    *range = (NsCountRange){.from = 2, .may_sink = !ns_node_get(node, "from")};
    if (!check_range_keys(node, ns_count_range_keys, error) ||
        !read_end(ns_node_get(node, "from"), &range->from, error) ||
        !read_end(ns_node_get(node, "to"), &range->to, error) ||
        !ns_node_count(ns_node_get(node, "limit"), 1, NS_MAX_TASKS, &range->limit, error))
        return FALSE;
    if (range->to && range->limit)
        range->to = MIN(range->to, range->limit);

    const guint end = range->to ? range->to : range->limit;
    if (range->to && !range->from)
        return ns_node_fail(node, error, "a range from max must go to max");
    return range->may_sink || !end || range->from <= end ||
           ns_node_fail(node, error, "the range starts at %u, above its end %u", range->from, end);
}

gboolean ns_sweep_parse(const NsNode *node, NsSweep *sweep, GError **error)
{
    *sweep = (NsSweep){.node = node};
    if (!node)
        return TRUE;
    if (ns_node_items(node) > MAX_ITEMS)
        return ns_node_fail(node, error, "a list of counts can have at most %d items", MAX_ITEMS);
    sweep->ranges = g_array_new(FALSE, FALSE, sizeof(NsCountRange));
    for (guint i = 0; i < ns_node_items(node); i++) {
        NsCountRange range = {0};

        if (!read_count_range(ns_node_item(node, i), &range, error))
            return FALSE;
        g_array_append_val(sweep->ranges, range);
    }
    return sweep->ranges->len || ns_node_fail(node, error, "give at least one count, or remove the key");
}

void ns_sweep_clear(NsSweep *sweep)
{
    g_clear_pointer(&sweep->ranges, g_array_unref);
}

static void add_once(GArray *values, GHashTable *seen, guint value)
{
    if (g_hash_table_add(seen, GUINT_TO_POINTER(value)))
        g_array_append_val(values, value);
}

static guint open_end(const NsCountRange *range, guint most, guint fallback)
{
    if (!most)
        return range->limit ? range->limit : fallback;
    return range->limit ? MIN(most, range->limit) : most;
}

GArray *ns_sweep_values(const NsSweep *sweep, guint most, guint fallback)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GArray *values = g_array_new(FALSE, FALSE, sizeof(guint));

    NS_EACH_VALUE (const NsCountRange, range, sweep->ranges) {
        const guint end = range->to ? range->to : open_end(range, most, fallback);
        guint64 count = !range->from || (range->may_sink && range->from > end) ? end : range->from;

        /* A start that was written is asked for even if there is less, so that the case says what is missing.
         */
        do
            add_once(values, seen, (guint)count);
        while (count && (count *= 2) <= end);
        if (!range->to && end > range->from)
            add_once(values, seen, end);
    }
    return values;
}

gboolean ns_sweep_is_open(const NsSweep *sweep)
{
    NS_EACH_VALUE (const NsCountRange, range, sweep->ranges)
        if (!range->to)
            return TRUE;
    return FALSE;
}

/* Returns the last count that a range states, or 0. */
static guint last_stated(const NsCountRange *range)
{
    guint count = range->may_sink ? MIN(range->from, range->to) : range->from;

    while (count && count * 2 <= range->to)
        count *= 2;
    return count;
}

gboolean ns_sweep_states(const NsSweep *sweep, guint count)
{
    NS_EACH_VALUE (const NsCountRange, range, sweep->ranges)
        for (guint own = last_stated(range); own >= count && own > 0; own = own > range->from ? own / 2 : 0)
            if (own == count)
                return TRUE;
    return FALSE;
}

guint ns_sweep_most_stated(const NsSweep *sweep)
{
    guint most = 0;

    NS_EACH_VALUE (const NsCountRange, range, sweep->ranges)
        most = MAX(most, last_stated(range));
    return most;
}

guint ns_sweep_ceiling(const NsSweep *sweep)
{
    g_autoptr(GArray) values = ns_sweep_values(sweep, 0, G_MAXUINT);
    guint ceiling = 0;

    NS_EACH_VALUE (const guint, value, values)
        ceiling = MAX(ceiling, *value);
    return ceiling;
}

static gboolean read_size_range(const NsNode *node, NsSizeRange *range, GError **error)
{
    *range = (NsSizeRange){.from = 1, .to = NS_NO_SIZE, .node = node};
    if (is_word(node, "all"))
        return TRUE;
    if (node->kind != NS_NODE_MAP)
        return ns_node_size(node, &range->from, error) && ns_node_size(node, &range->to, error);
    if (!check_range_keys(node, ns_size_range_keys, error) ||
        !ns_node_size(ns_node_get(node, "from"), &range->from, error) ||
        !ns_node_size(ns_node_get(node, "to"), &range->to, error))
        return FALSE;
    return (range->from > 0 && range->from <= range->to) ||
           ns_node_fail(node, error, "sizes double from 'from', which must be from 1 up to 'to'");
}

GArray *ns_sizes_parse(const NsNode *node, GError **error)
{
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(NsSizeRange));

    for (guint i = 0; i < ns_node_items(node); i++) {
        NsSizeRange range;

        if (!read_size_range(ns_node_item(node, i), &range, error))
            return NULL;
        g_array_append_val(ranges, range);
    }
    if (ranges->len == 0) {
        ns_node_fail(node, error, "give at least one size, or remove the key");
        return NULL;
    }
    return g_steal_pointer(&ranges);
}

gboolean ns_size_range_fit(NsSizeRange *range, const NsBenchmark *benchmark)
{
    const gint64 end = range->to == NS_NO_SIZE ? benchmark->all_size : range->to;

    if (range->from == 0)
        return benchmark->kind == NS_KIND_COMMAND;
    while (range->from <= end && range->from % benchmark->min_size != 0)
        range->from *= 2;
    for (range->to = range->from; range->to * 2 <= end;)
        range->to *= 2;
    return range->from <= end && range->to <= benchmark->max_size;
}

gint64 ns_size_range_next(const NsSizeRange *range, gint64 size)
{
    return size < range->to ? size * 2 : NS_NO_SIZE;
}

gboolean ns_size_range_has(const NsSizeRange *range, gint64 size)
{
    for (gint64 own = range->from; own != NS_NO_SIZE; own = ns_size_range_next(range, own))
        if (own == size)
            return TRUE;
    return FALSE;
}
