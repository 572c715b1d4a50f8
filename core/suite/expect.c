#include "suite/expect.h"

#include "suite/recipe.h"
#include "suite/sweep.h"
#include "util/array.h"
#include "util/text.h"
#include "util/units.h"
#include "util/words.h"

#include <math.h>
#include <string.h>

const char *const ns_expect_keys[] = {"metric",   "min",   "max",      "reference", "tolerance",
                                      "baseline", "where", "severity", NULL};
const char *const ns_severity_names[] = {"fail", "warn", NULL};
const char *const ns_where_keys[] = {"benchmark", "tasks", "nodes", "size", "variant", "device", NULL};

const NsMetric *ns_expect_find_metric(const NsNode *node, const GArray *metrics, GError **error)
{
    const NsNode *named = ns_node_get(node, "metric");
    const char *name = NULL;

    if (!named)
        ns_node_fail(node, error, "a limit needs a 'metric', like {metric: latency, max: 2 us}");
    if (!named || !ns_node_text(named, &name, error))
        return NULL;

    const NsMetric *exact = ns_metrics_find(metrics, name, NS_NO_SIZE, NULL);
    if (exact)
        return exact;

    GPtrArray *words = ns_words_new();
    NS_EACH_VALUE (const NsMetric, metric, metrics)
        ns_words_add(words, metric->name);

    g_auto(GStrv) names = ns_words_end(words);
    const int index = ns_keyword_index(name, NS_WORDS(names));
    if (index >= 0)
        return &g_array_index(metrics, NsMetric, index);

    /* It may be a known one that the test's options rule out. */
    g_autofree char *hint = ns_suggest(name, NS_WORDS(names));
    ns_node_fail(named, error, "the test gives no metric '%s'; %s", name,
                 *names ? hint : "declare it under 'metrics'");
    return NULL;
}

static gboolean need_direction(const NsNode *node, const NsMetric *metric, GError **error)
{
    return metric->better != NS_BETTER_UNKNOWN ||
           ns_node_fail(node, error,
                        "it is not known which way %s is bad; use min or max, or give the metric 'better: "
                        "lower' or 'higher'",
                        metric->name);
}

/* A tolerance is a share of the reference, or an amount in the metric's kind of unit. */
static gboolean read_margin(const NsNode *node, const NsMetric *metric, double reference, double *margin,
                            GError **error)
{
    double share = 0;

    if (node->text && ns_number_parse(node->text, &share) && share != 0)
        return ns_node_fail(node, error, "'%s' could be a share or an amount; write it like 15%%%s%s",
                            node->text, *metric->unit ? " or 2 " : "", metric->unit);
    if (node->text && !ns_quantity_parse(node->text, "%", &share, NULL))
        return ns_node_quantity(node, metric->unit, margin, error) &&
               (*margin >= 0 || ns_node_fail(node, error, "'%s' cannot be negative", node->text));
    if (!ns_node_fraction(node, &share, error))
        return FALSE;
    *margin = fabs(reference) * share;
    return TRUE;
}

static gboolean read_reference(const NsNode *node, const NsMetric *metric, NsLimit *limit, GError **error)
{
    const NsNode *tolerance = ns_node_get(node, "tolerance");
    double reference = 0, margin = 0;

    if (!tolerance)
        return ns_node_fail(node, error, "a reference needs a 'tolerance', such as 10%%");
    if (!need_direction(node, metric, error) ||
        !ns_node_quantity(ns_node_get(node, "reference"), metric->unit, &reference, error) ||
        !read_margin(tolerance, metric, reference, &margin, error))
        return FALSE;

    const gboolean lower = metric->better == NS_BETTER_LOWER;
    *(lower ? &limit->max : &limit->min) = ns_number_tidy(lower ? reference + margin : reference - margin);
    return isfinite(lower ? limit->max : limit->min) || ns_node_fail(node, error, "the limit is too large");
}

static gboolean read_baseline(const NsNode *node, const NsMetric *metric, NsLimit *limit, GError **error)
{
    int kind = 0;

    if (!ns_node_choice(ns_node_get(node, "baseline"), "baseline", ns_limit_kind_names + 1, &kind, error))
        return FALSE;
    limit->kind = kind + 1;
    return need_direction(node, metric, error) &&
           ns_node_fraction(ns_node_get(node, "tolerance"), &limit->tolerance, error);
}

static gboolean read_bounds(const NsNode *node, const NsMetric *metric, NsLimit *limit, GError **error)
{
    if (ns_node_get(node, "tolerance"))
        return ns_node_fail(node, error,
                            "'tolerance' goes with 'reference' or 'baseline', not with min or max");
    if (!ns_node_quantity(ns_node_get(node, "min"), metric->unit, &limit->min, error) ||
        !ns_node_quantity(ns_node_get(node, "max"), metric->unit, &limit->max, error))
        return FALSE;
    return !(limit->min > limit->max) ||
           ns_node_fail(node, error, "min (%s) is above max (%s), so nothing could pass",
                        ns_quantity_text(limit->min, metric->unit).text,
                        ns_quantity_text(limit->max, metric->unit).text);
}

gboolean ns_limit_parse(const NsNode *node, const NsMetric *metric, NsLimit *limit, GError **error)
{
    const gboolean bounds = ns_node_get(node, "min") || ns_node_get(node, "max");
    const gboolean reference = ns_node_get(node, "reference") != NULL;
    const gboolean baseline = ns_node_get(node, "baseline") != NULL;

    *limit = (NsLimit){.metric = metric->name,
                       .size = NS_NO_SIZE,
                       .unit = metric->unit,
                       .min = NAN,
                       .max = NAN,
                       .tolerance = NAN};
    if (bounds + reference + baseline != 1)
        return ns_node_fail(node, error, "a limit takes exactly one of: min and max, reference, baseline");
    if (!ns_node_choice(ns_node_get(node, "severity"), "severity", ns_severity_names, &limit->warn, error))
        return FALSE;
    return (bounds ? read_bounds : reference ? read_reference : read_baseline)(node, metric, limit, error);
}

static gboolean read_numbers(const NsNode *node, gboolean sizes, GArray **values, GError **error)
{
    if (node && ns_node_items(node) == 0)
        return ns_node_fail(node, error, "give at least one value, or remove the key");
    if (node)
        *values = g_array_new(FALSE, FALSE, sizeof(gint64));
    for (guint i = 0; i < ns_node_items(node); i++) {
        gint64 value = 0;
        guint count = 0;

        if (!(sizes ? ns_node_size(ns_node_item(node, i), &value, error)
                    : ns_node_count(ns_node_item(node, i), 1, NS_MAX_TASKS, &count, error)))
            return FALSE;
        value += count;
        g_array_append_val(*values, value);
    }
    return TRUE;
}

static gboolean read_variants(const NsNode *node, char ***variants, GError **error)
{
    int index = 0;

    for (guint i = 0; i < ns_node_items(node); i++)
        if (!ns_node_choice(ns_node_item(node, i), "variant", ns_variant_names, &index, error))
            return FALSE;
    return ns_node_words(node, variants, error);
}

gboolean ns_expect_parse(const NsNode *node, const NsMetric *metric, NsExpect *expect, GError **error)
{
    const NsNode *where = ns_node_get(node, "where");
    const char *device = NULL;

    *expect = (NsExpect){.node = node};
    if (!ns_limit_parse(node, metric, &expect->limit, error) ||
        (where && !ns_node_check_map(where, "'where'", ns_where_keys, error)) ||
        !ns_node_words(ns_node_get(where, "benchmark"), &expect->benchmarks, error) ||
        !read_variants(ns_node_get(where, "variant"), &expect->variants, error) ||
        !ns_node_text(ns_node_get(where, "device"), &device, error))
        return FALSE;
    expect->limit.device = g_intern_string(device);
    for (char **name = expect->benchmarks; name && *name; name++) {
        const char *bare = ns_bare_benchmark(*name);

        memmove(*name, bare, strlen(bare) + 1);
    }
    return read_numbers(ns_node_get(where, "tasks"), FALSE, &expect->tasks, error) &&
           read_numbers(ns_node_get(where, "nodes"), FALSE, &expect->nodes, error) &&
           read_numbers(ns_node_get(where, "size"), TRUE, &expect->sizes, error);
}

void ns_expect_clear(NsExpect *expect)
{
    g_strfreev(expect->benchmarks);
    g_strfreev(expect->variants);
    g_clear_pointer(&expect->tasks, g_array_unref);
    g_clear_pointer(&expect->nodes, g_array_unref);
    g_clear_pointer(&expect->sizes, g_array_unref);
}

gboolean ns_where_allows(const GArray *values, gint64 value)
{
    NS_EACH_VALUE (const gint64, allowed, values)
        if (*allowed == value)
            return TRUE;
    return !values;
}

gboolean ns_where_allows_word(char *const *words, const char *word)
{
    return !words || ns_keyword_index(word, NS_WORDS(words)) >= 0;
}

gboolean ns_where_allows_benchmark(const NsExpect *expect, const char *name, const char *group)
{
    return ns_where_allows_word(expect->benchmarks, ns_bare_benchmark(name)) ||
           (group && ns_where_allows_word(expect->benchmarks, group));
}

gboolean ns_expect_is_off(const NsNode *node)
{
    const NsNode *min = ns_node_get(node, "min"), *max = ns_node_get(node, "max");
    const char *text = min ? min->text : max ? max->text : NULL;

    return text && ns_keyword_equal(text, "none") && !(min && max) && !ns_node_get(node, "reference") &&
           !ns_node_get(node, "baseline");
}
