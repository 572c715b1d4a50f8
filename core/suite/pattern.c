#include "suite/pattern.h"

#include "util/text.h"
#include "util/units.h"

#include <string.h>

enum { MAX_METRICS = 1000 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(pcre2_compile_context, pcre2_compile_context_free)

const char *const ns_pattern_keys[] = {"regex", "unit", "better", "pick", NULL};
const char *const ns_pick_names[] = {"only", "first", "last", "min", "max", "mean", NULL};

static void clear_pattern(gpointer data)
{
    pcre2_code_free(((NsPattern *)data)->code);
}

/* Returns a new element of patterns, or NULL. */
static NsPattern *compile(GArray *patterns, const NsNode *node, GError **error)
{
    g_autoptr(pcre2_compile_context) context = pcre2_compile_context_create(NULL);
    NsPattern pattern = {0};
    PCRE2_SIZE offset = 0;
    int problem = 0;

    if (!ns_node_text(node, &pattern.regex, error))
        return NULL;
    pcre2_set_newline(context, PCRE2_NEWLINE_ANYCRLF);
    pattern.code =
        pcre2_compile((PCRE2_SPTR)pattern.regex, PCRE2_ZERO_TERMINATED,
                      PCRE2_MULTILINE | PCRE2_AUTO_CALLOUT | PCRE2_NEVER_UTF, &problem, &offset, context);
    if (!pattern.code) {
        PCRE2_UCHAR reason[200];

        pcre2_get_error_message(problem, reason, sizeof reason);
        ns_node_fail(node, error, "the regex is wrong at its character %zu: %s", offset + 1,
                     (const char *)reason);
        return NULL;
    }
    g_array_append_val(patterns, pattern);
    return &g_array_index(patterns, NsPattern, patterns->len - 1);
}

static gboolean find_groups(NsPattern *pattern, const NsNode *node, GError **error)
{
    uint32_t groups = 0;

    pcre2_pattern_info(pattern->code, PCRE2_INFO_CAPTURECOUNT, &groups);
    pattern->size_group = pcre2_substring_number_from_name(pattern->code, (PCRE2_SPTR) "size");
    pattern->value_group = pcre2_substring_number_from_name(pattern->code, (PCRE2_SPTR) "value");
    if (pattern->value_group < 0)
        pattern->value_group = pattern->size_group == 1 ? 2 : 1;
    return (uint32_t)pattern->value_group <= groups ||
           ns_node_fail(node, error, "the regex captures no number; put it in a group, like 'rate (\\S+)'");
}

static gboolean read_unit(const NsNode *node, NsMetric *metric, GError **error)
{
    const char *text = "";
    NsUnit unit;

    if (!ns_node_text(node, &text, error))
        return FALSE;
    if (!ns_unit_parse(text, &unit, error))
        return ns_node_blame(node, error);
    metric->unit = g_intern_string(text);
    if (unit.kind == NS_UNIT_TIME)
        metric->better = NS_BETTER_LOWER;
    else if (unit.kind == NS_UNIT_RATE || unit.kind == NS_UNIT_FREQUENCY)
        metric->better = NS_BETTER_HIGHER;
    return TRUE;
}

static gboolean read_metric(GArray *patterns, const NsNode *key, const NsNode *node, GError **error)
{
    const NsNode *regex = node->kind == NS_NODE_SCALAR ? node : ns_node_get(node, "regex");
    const char *name = NULL;
    int direction = -1, pick = NS_PICK_ONLY;

    if (!ns_node_text(key, &name, error) ||
        (regex != node && !ns_node_check_map(node, "a metric", ns_pattern_keys, error)))
        return FALSE;
    if (!regex)
        return ns_node_fail(node, error, "the metric '%s' needs a 'regex'", name);

    NsPattern *pattern = compile(patterns, regex, error);
    if (!pattern || !find_groups(pattern, regex, error) ||
        !read_unit(ns_node_get(node, "unit"), &pattern->metric, error) ||
        !ns_node_choice(ns_node_get(node, "better"), "direction", ns_better_names + 1, &direction, error) ||
        !ns_node_choice(ns_node_get(node, "pick"), "pick", ns_pick_names, &pick, error))
        return FALSE;
    pattern->metric.name = g_intern_string(name);
    pattern->metric.size = NS_NO_SIZE;
    if (direction >= 0)
        pattern->metric.better = direction + 1;
    pattern->pick = pick;
    return TRUE;
}

static GArray *new_patterns(void)
{
    GArray *patterns = g_array_new(FALSE, FALSE, sizeof(NsPattern));

    g_array_set_clear_func(patterns, clear_pattern);
    return patterns;
}

GArray *ns_metric_patterns_parse(const NsNode *node, GError **error)
{
    g_autoptr(GArray) patterns = new_patterns();

    if (node && !ns_node_check_map(node, "'metrics'", NULL, error))
        return NULL;
    if (node && node->count > MAX_METRICS) {
        ns_node_fail(node, error, "a test can have at most %d metrics", MAX_METRICS);
        return NULL;
    }
    for (guint i = 0; node && i < node->count; i++)
        if (!read_metric(patterns, node->keys[i], node->values[i], error))
            return NULL;
    return g_steal_pointer(&patterns);
}

GArray *ns_required_patterns_parse(const NsNode *node, GError **error)
{
    g_autoptr(GArray) patterns = new_patterns();

    for (guint i = 0; i < ns_node_items(node); i++)
        if (!compile(patterns, ns_node_item(node, i), error))
            return NULL;
    return g_steal_pointer(&patterns);
}
