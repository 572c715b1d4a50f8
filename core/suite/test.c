#include "suite/test.h"

#include "suite/subject.h"
#include "suite/with.h"
#include "util/array.h"
#include "util/text.h"
#include "util/units.h"
#include "util/words.h"

#include <string.h>

enum {
    DEFAULT_TIMEOUT = 8 * 60,
    MAX_NAME = 200,
    MAX_REPEATS = 1000,
    MAX_ITERATIONS = 1000000000,
    MAX_PER_NODE = 4096
};

const char *const ns_test_keys[] = {
    "name",    "osu",           "command",  "builtin",        "args",   "with",        "fixture",
    "variant", "tasks",         "nodes",    "tasks_per_node", "each",   "single_node", "cpus_per_task",
    "bind",    "gpus_per_node", "sizes",    "iterations",     "warmup", "validate",    "env",
    "timeout", "tags",          "optional", "disruptive",     "repeat", "confirm",     "require",
    "metrics", "expect",        NULL};
const char *const ns_each_names[] = {"none", "node", "pair", NULL};
const char *const ns_bind_names[] = {"default", "none", "cores", NULL};

static const NsBenchmark *first_benchmark(const NsTest *test)
{
    return test->benchmarks->pdata[0];
}

gboolean ns_test_insists_on(const NsTest *test, const char *key)
{
    return test->benchmarks->len == 1 && ns_node_get(test->node, key);
}

static gboolean refuse_misplaced_keys(const NsTest *test, GError **error)
{
    const NsBenchmark *first = first_benchmark(test);
    const gboolean iterates =
        test->kind == NS_KIND_OSU || (first->builtin && first->builtin->takes_iterations);
    const struct {
        const char *key;
        gboolean applies;
    } keys[] = {
        {"args", test->kind == NS_KIND_OSU},
        {"with", test->kind == NS_KIND_BUILTIN},
        {"fixture", test->kind != NS_KIND_BUILTIN},
        {"validate", test->kind != NS_KIND_COMMAND},
        {"iterations", iterates},
        {"warmup", iterates},
        {"sizes", test->kind != NS_KIND_BUILTIN || first->default_size != NS_NO_SIZE},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const NsNode *node = ns_node_get(test->node, keys[i].key);

        if (node && !keys[i].applies)
            return ns_node_fail(node, error, "'%s' does not apply to %s; remove it", keys[i].key,
                                first->name ? first->name : "a command");
    }
    return TRUE;
}

static gboolean read_name(NsTest *test, GError **error)
{
    const NsNode *node = ns_node_get(test->node, "name");

    if (!ns_node_text(node, &test->name, error))
        return FALSE;
    if (strlen(test->name) > MAX_NAME)
        return ns_node_fail(node ? node : test->node, error, "a test's name can be at most %d bytes long",
                            MAX_NAME);
    test->name = g_intern_string(test->name);
    return TRUE;
}

/* The test's variables go on top of the defaults'. */
static gboolean read_env(NsTest *test, GError **error)
{
    g_auto(GStrv) own = NULL;

    if (!ns_node_environment(ns_node_get(test->defaults, "env"), &test->env, error) ||
        !ns_node_environment(ns_node_get(test->node, "env"), &own, error))
        return FALSE;
    test->env = ns_environment_merge(test->env, NS_WORDS(own));
    return TRUE;
}

static gboolean mentions_size(const char *const *words)
{
    for (; words && *words; words++)
        if (strstr(*words, "$size") || strstr(*words, "${size}"))
            return TRUE;
    return FALSE;
}

/* The defaults' sizes are not for a command that has no use for them. */
static gboolean read_sizes(NsTest *test, GError **error)
{
    const gboolean used = test->kind != NS_KIND_COMMAND || mentions_size(NS_WORDS(test->words)) ||
                          mentions_size(NS_WORDS(test->env));
    const NsNode *node = used ? ns_test_get(test, "sizes") : ns_node_get(test->node, "sizes");

    test->sizes = node ? ns_sizes_parse(node, error) : NULL;
    return !node || test->sizes;
}

static gboolean read_placement(NsTest *test, GError **error)
{
    int each = NS_EACH_NONE, bind = NS_BIND_DEFAULT;

    if (!ns_node_choice(ns_test_get(test, "each"), "'each'", ns_each_names, &each, error) ||
        !ns_node_choice(ns_test_get(test, "bind"), "binding", ns_bind_names, &bind, error))
        return FALSE;
    test->each = each;
    test->bind = bind;
    if (each && ns_node_get(test->node, "nodes"))
        return ns_node_fail(ns_node_get(test->node, "nodes"), error,
                            "'each' sets the nodes; remove one of the two");
    return ns_sweep_parse(ns_test_get(test, "tasks"), &test->tasks, error) &&
           ns_sweep_parse(each ? NULL : ns_test_get(test, "nodes"), &test->nodes, error) &&
           ns_sweep_parse(ns_test_get(test, "tasks_per_node"), &test->tasks_per_node, error) &&
           ns_node_count(ns_test_get(test, "cpus_per_task"), 1, MAX_PER_NODE, &test->cpus_per_task, error) &&
           ns_node_count(ns_test_get(test, "gpus_per_node"), 0, MAX_PER_NODE, &test->gpus_per_node, error);
}

static gboolean read_outlook(NsTest *test, GError **error)
{
    const NsrBuiltin *builtin = first_benchmark(test)->builtin;

    if (builtin && builtin->foresee)
        test->outlook = builtin->foresee(NS_WORDS(test->words));
    return !test->outlook.option || ns_node_fail(ns_node_get(ns_test_get(test, "with"), test->outlook.option),
                                                 error, "'%s' %s", test->outlook.option, test->outlook.fault);
}

/* A builtin that is told how long to run, as by a `duration`, gets that on top of the usual time. */
static gboolean read_timeout(NsTest *test, GError **error)
{
    const NsrBuiltin *builtin = first_benchmark(test)->builtin;
    const char *given = builtin && ns_node_get(ns_test_get(test, "with"), "duration")
                            ? ns_with_get(NS_WORDS(test->words), builtin, "duration")
                            : NULL;
    const NsNode *own = ns_node_get(test->node, "timeout");
    double duration = test->outlook.seconds;

    test->timeout = DEFAULT_TIMEOUT;
    if (!ns_node_duration(ns_test_get(test, "timeout"), &test->timeout, error))
        return FALSE;
    if (given)
        ns_number_parse(given, &duration);
    if (!own)
        test->timeout += duration;
    return test->timeout > duration ||
           ns_node_fail(own, error, "the timeout must be longer than the duration, %s",
                        ns_duration_text(duration).text);
}

static gboolean read_settings(NsTest *test, GError **error)
{
    return ns_node_count(ns_test_get(test, "iterations"), 1, MAX_ITERATIONS, &test->iterations, error) &&
           ns_node_count(ns_test_get(test, "warmup"), 0, MAX_ITERATIONS, &test->warmup, error) &&
           ns_node_flag(ns_test_get(test, "validate"), &test->validate, error) &&
           ns_node_flag(ns_test_get(test, "optional"), &test->optional, error) &&
           ns_node_flag(ns_test_get(test, "single_node"), &test->single_node, error) &&
           ns_node_flag(ns_test_get(test, "disruptive"), &test->disruptive, error) &&
           ns_node_count(ns_test_get(test, "repeat"), 1, MAX_REPEATS, &test->repeat, error) &&
           ns_node_count(ns_test_get(test, "confirm"), 0, MAX_REPEATS, &test->confirm, error) &&
           ns_node_words(ns_test_get(test, "tags"), &test->tags, error) && read_outlook(test, error) &&
           read_timeout(test, error);
}

static const NsMetric *own_metric(const NsTest *test, const NsBenchmark *benchmark, const char *name)
{
    const NsMetric *own = ns_metrics_find(benchmark->metrics, name, NS_NO_SIZE, NULL);

    if (own && benchmark->builtin && benchmark->builtin->gives &&
        !benchmark->builtin->gives(NS_WORDS(test->words), name))
        return NULL;
    if (own || benchmark->kind != NS_KIND_OSU || !test->words)
        return own;
    NS_EACH_VALUE (const NsColumn, column, ns_osu_columns())
        if (column->option && strcmp(column->metric.name, name) == 0 &&
            g_str_has_prefix(name, benchmark->main_metric) &&
            g_strv_contains(NS_WORDS(test->words), column->option))
            return &column->metric;
    return NULL;
}

const NsMetric *ns_test_metric(const NsTest *test, const NsBenchmark *benchmark, const char *name)
{
    NS_EACH_VALUE (const NsPattern, pattern, test->patterns)
        if (strcmp(pattern->metric.name, name) == 0)
            return &pattern->metric;
    return own_metric(test, benchmark, name);
}

static void add_metric(NsTest *test, const NsMetric *metric)
{
    if (metric && !ns_metrics_find(test->metrics, metric->name, NS_NO_SIZE, NULL))
        g_array_append_val(test->metrics, *metric);
}

/* The defaults' regexes are for commands. */
static gboolean read_metrics(NsTest *test, GError **error)
{
    const gboolean inherits = test->kind == NS_KIND_COMMAND;
    const NsNode *metrics = inherits ? ns_test_get(test, "metrics") : ns_node_get(test->node, "metrics");
    const NsNode *require = inherits ? ns_test_get(test, "require") : ns_node_get(test->node, "require");

    NS_EACH (const NsBenchmark, benchmark, test->benchmarks) {
        NS_EACH_VALUE (const NsMetric, metric, benchmark->metrics)
            add_metric(test, own_metric(test, benchmark, metric->name));
        NS_EACH_VALUE (const NsColumn, column, benchmark->kind == NS_KIND_OSU ? ns_osu_columns() : NULL)
            add_metric(test, own_metric(test, benchmark, column->metric.name));
    }
    test->patterns = ns_metric_patterns_parse(metrics, error);
    test->required = test->patterns ? ns_required_patterns_parse(require, error) : NULL;
    NS_EACH_VALUE (const NsPattern, pattern, test->required ? test->patterns : NULL) {
        if (ns_metrics_find(test->metrics, pattern->metric.name, NS_NO_SIZE, NULL))
            return ns_node_fail(metrics->keys[pattern_index], error,
                                "the benchmark has a metric '%s' of its own; choose another name",
                                pattern->metric.name);
        g_array_append_val(test->metrics, pattern->metric);
    }
    return test->required != NULL;
}

/* A builtin that uses ports gives a row for each device, and those are each other's peers. */
static gboolean lacks_peers(const NsTest *test, const NsExpect *expect)
{
    NS_EACH (const NsBenchmark, benchmark, test->each ? NULL : test->benchmarks)
        if (ns_where_allows_benchmark(expect, ns_test_benchmark_name(test, benchmark), benchmark->group) &&
            !(benchmark->builtin && nsr_builtin_option(benchmark->builtin, "port")))
            return TRUE;
    return FALSE;
}

/* An entry of the defaults is for the tests that have its metric; the plan refuses one that is for none. */
static gboolean read_expects(NsTest *test, GError **error)
{
    const NsNode *entries = ns_test_get(test, "expect");
    const gboolean own = ns_node_get(test->node, "expect") != NULL;

    for (guint i = 0; i < ns_node_items(entries); i++) {
        const NsNode *node = ns_node_item(entries, i);

        if (!ns_node_check_map(node, "a limit", ns_expect_keys, error))
            return FALSE;

        const NsMetric *metric = ns_expect_find_metric(node, test->metrics, own ? error : NULL);
        if (!metric && own)
            return FALSE;
        if (!metric || ns_expect_is_off(node))
            continue;
        g_array_set_size(test->expects, test->expects->len + 1);

        NsExpect *expect = &g_array_index(test->expects, NsExpect, test->expects->len - 1);
        if (!ns_expect_parse(node, metric, expect, error))
            return FALSE;
        if (expect->limit.kind == NS_LIMIT_PEERS && lacks_peers(test, expect))
            return ns_node_fail(node, error, "'%s' has no peers; give it 'each: node' or 'each: pair'",
                                test->name);
    }
    return TRUE;
}

NsTest *ns_test_parse(const NsNode *node, const NsNode *defaults, NsRecipeFunc find_recipe, void *data,
                      GError **error)
{
    g_autoptr(NsTest) test = g_new(NsTest, 1);

    *test = (NsTest){.node = node,
                     .defaults = defaults,
                     .benchmarks = g_ptr_array_new(),
                     .variants = g_ptr_array_new(),
                     .iterations = NS_UNSET,
                     .warmup = NS_UNSET,
                     .validate = TRUE,
                     .repeat = 1,
                     .confirm = NS_UNSET,
                     .metrics = ns_metrics_new(),
                     .expects = g_array_new(FALSE, TRUE, sizeof(NsExpect))};
    g_array_set_clear_func(test->expects, (GDestroyNotify)ns_expect_clear);

    const gboolean ok = ns_node_check_map(node, "a test", ns_test_keys, error) &&
                        ns_test_read_subject(test, find_recipe, data, error) &&
                        refuse_misplaced_keys(test, error) && read_name(test, error) &&
                        read_env(test, error) && read_sizes(test, error) && read_placement(test, error) &&
                        read_settings(test, error) && read_metrics(test, error) && read_expects(test, error);
    return ok ? g_steal_pointer(&test) : NULL;
}

void ns_test_free(NsTest *test)
{
    if (!test)
        return;
    g_ptr_array_unref(test->benchmarks);
    g_strfreev(test->words);
    g_strfreev(test->env);
    g_strfreev(test->tags);
    g_ptr_array_unref(test->variants);
    ns_sweep_clear(&test->tasks);
    ns_sweep_clear(&test->nodes);
    ns_sweep_clear(&test->tasks_per_node);
    g_clear_pointer(&test->sizes, g_array_unref);
    g_clear_pointer(&test->patterns, g_array_unref);
    g_clear_pointer(&test->required, g_array_unref);
    g_array_unref(test->metrics);
    g_array_unref(test->expects);
    g_free(test);
}

const char *ns_test_benchmark_name(const NsTest *test, const NsBenchmark *benchmark)
{
    g_autofree char *program = benchmark->name ? NULL : g_path_get_basename(test->words[0]);

    return program ? g_intern_string(program) : benchmark->name;
}

char *ns_test_binary(const NsTest *test, const NsBenchmark *benchmark)
{
    if (test->kind == NS_KIND_OSU)
        return g_strconcat("osu_", benchmark->name, NULL);
    return g_strdup(test->kind == NS_KIND_COMMAND ? test->words[0] : "netsuite-runner");
}
