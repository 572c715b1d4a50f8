#include "suite/benchmark.h"

#include "suite/document.h"
#include "util/array.h"
#include "util/text.h"
#include "util/words.h"

#include <string.h>

#define MAX_MESSAGE ((gint64)1 << 30) /* MPI counts are ints */

const NsBenchmark ns_command_benchmark = {.kind = NS_KIND_COMMAND,
                                          .min_tasks = 1,
                                          .default_tasks = 1,
                                          .default_size = NS_NO_SIZE,
                                          .min_size = 1,
                                          .all_size = 4 << 20,
                                          .max_size = G_MAXINT64,
                                          .buffers = NS_BUFFERS_DEVICE};

static GPtrArray *osu_benchmarks, *builtin_benchmarks;
static GArray *columns;

static const char *interned(const NsNode *map, const char *key)
{
    const NsNode *node = ns_node_get(map, key);

    return node ? g_intern_string(node->text) : NULL;
}

static gboolean read_column(const char *name, const NsNode *node, GError **error)
{
    NsColumn column = {
        .metric = {.name = g_intern_string(name), .size = NS_NO_SIZE, .unit = interned(node, "unit")},
        .option = interned(node, "option")};
    int better = NS_BETTER_UNKNOWN;

    if (!ns_node_choice(ns_node_get(node, "better"), "direction", ns_better_names, &better, error) ||
        !ns_node_words(ns_node_get(node, "headers"), &column.headers, error))
        return FALSE;
    column.metric.better = better;
    g_array_append_val(columns, column);
    return TRUE;
}

static gboolean read_benchmark(const char *name, const NsNode *node, GError **error)
{
    enum { TWO, EVEN, MANY };
    static const char *const task_rules[] = {"two", "even", "many", NULL};
    static const char *const buffer_names[] = {"none", "device", "each-side", "host-only", NULL};
    const NsNode *metrics = ns_node_get(node, "metrics");
    NsBenchmark *benchmark = g_new(NsBenchmark, 1);
    int tasks = TWO, buffers = NS_BUFFERS_NONE;

    *benchmark = (NsBenchmark){.name = g_intern_string(name),
                               .kind = NS_KIND_OSU,
                               .group = interned(node, "group"),
                               .min_tasks = 2,
                               .default_size = NS_NO_SIZE,
                               .max_size = MAX_MESSAGE,
                               .metrics = ns_metrics_new(),
                               .main_metric = g_intern_string(ns_node_item(metrics, 0)->text),
                               .validate_from = interned(node, "validate_from")};
    g_ptr_array_add(osu_benchmarks, benchmark);
    if (!ns_node_choice(ns_node_get(node, "tasks"), "rule", task_rules, &tasks, error) ||
        !ns_node_choice(ns_node_get(node, "buffers"), "place", buffer_names, &buffers, error) ||
        !ns_node_size(ns_node_get(node, "size"), &benchmark->default_size, error) ||
        !ns_node_size(ns_node_get(node, "smallest"), &benchmark->min_size, error) ||
        !ns_node_size(ns_node_get(node, "largest"), &benchmark->all_size, error))
        return FALSE;
    benchmark->max_tasks = tasks == TWO ? 2 : 0;
    benchmark->default_tasks = tasks == MANY ? 0 : 2;
    benchmark->even_tasks = tasks == EVEN;
    benchmark->buffers = buffers;
    for (guint i = 0; i < ns_node_items(metrics); i++)
        NS_EACH_VALUE (const NsColumn, column, columns)
            if (strcmp(column->metric.name, ns_node_item(metrics, i)->text) == 0)
                g_array_append_val(benchmark->metrics, column->metric);
    return TRUE;
}

static gboolean read_each(const NsNode *map, gboolean (*read)(const char *, const NsNode *, GError **),
                          GError **error)
{
    for (guint i = 0; i < map->count; i++)
        if (!read(map->keys[i]->text, map->values[i], error))
            return FALSE;
    return TRUE;
}

static void load_catalogue(void)
{
    if (columns)
        return;

    g_autoptr(GError) error = NULL;
    g_autoptr(NsDocument) document = ns_document_load_resource("fixtures/osu-benchmarks.yaml", &error);
    const NsNode *root = document ? ns_document_root(document) : NULL;

    columns = g_array_new(FALSE, FALSE, sizeof(NsColumn));
    osu_benchmarks = g_ptr_array_new();
    if (!root || !read_each(ns_node_get(root, "metrics"), read_column, &error) ||
        !read_each(ns_node_get(root, "benchmarks"), read_benchmark, &error))
        g_error("netsuite was built with a broken catalogue: %s", error->message);
}

static NsBenchmark *describe_builtin(const NsrBuiltin *builtin)
{
    static const NsBetter directions[] = {[NSR_NEUTRAL] = NS_BETTER_UNKNOWN,
                                          [NSR_LOWER_IS_BETTER] = NS_BETTER_LOWER,
                                          [NSR_HIGHER_IS_BETTER] = NS_BETTER_HIGHER};
    const gint64 max_size = builtin->max_size ? (gint64)builtin->max_size : MAX_MESSAGE;
    const gint64 default_size = (gint64)builtin->default_size;
    NsBenchmark *benchmark = g_new(NsBenchmark, 1);

    *benchmark =
        (NsBenchmark){.name = g_intern_string(builtin->name),
                      .kind = NS_KIND_BUILTIN,
                      .min_tasks = MAX(builtin->min_tasks, 1),
                      .max_tasks = builtin->max_tasks,
                      .default_tasks = builtin->default_tasks,
                      .default_size = default_size ? default_size : NS_NO_SIZE,
                      .min_size = MAX((gint64)builtin->min_size, 1),
                      .all_size = MIN(max_size, MAX(default_size, builtin->max_tasks ? 4 << 20 : 1 << 20)),
                      .max_size = max_size,
                      .metrics = ns_metrics_new(),
                      .main_metric = g_intern_string(builtin->main_metric),
                      .buffers = builtin->takes_variant ? NS_BUFFERS_DEVICE : NS_BUFFERS_NONE,
                      .builtin = builtin};
    for (const NsrMetricSpec *spec = builtin->metrics; spec && spec->name; spec++) {
        const NsMetric metric = {.name = g_intern_string(spec->name),
                                 .size = NS_NO_SIZE,
                                 .unit = g_intern_string(spec->unit),
                                 .better = directions[spec->better]};

        g_array_append_val(benchmark->metrics, metric);
    }
    return benchmark;
}

const GPtrArray *ns_benchmarks(NsKind kind)
{
    if (kind == NS_KIND_OSU) {
        load_catalogue();
        return osu_benchmarks;
    }
    if (!builtin_benchmarks) {
        const NsrBuiltin *builtin = NULL;

        builtin_benchmarks = g_ptr_array_new();
        for (size_t i = 0; (builtin = nsr_builtin_at(i)); i++)
            if (!builtin->hidden)
                g_ptr_array_add(builtin_benchmarks, describe_builtin(builtin));
    }
    return builtin_benchmarks;
}

char **ns_benchmark_names(NsKind kind)
{
    GPtrArray *names = ns_words_new();

    NS_EACH (const NsBenchmark, benchmark, ns_benchmarks(kind))
        ns_words_add(names, benchmark->name);
    NS_EACH (const NsBenchmark, benchmark, ns_benchmarks(kind))
        if (benchmark->group && !g_ptr_array_find_with_equal_func(names, benchmark->group, g_str_equal, NULL))
            ns_words_add(names, benchmark->group);
    return ns_words_end(names);
}

const char *ns_bare_benchmark(const char *name)
{
    const gboolean prefixed = g_ascii_strncasecmp(name, "osu", 3) == 0 && (name[3] == '_' || name[3] == '-');

    return prefixed ? name + 4 : name;
}

const GArray *ns_osu_columns(void)
{
    load_catalogue();
    return columns;
}

gboolean ns_benchmark_accepts_tasks(const NsBenchmark *benchmark, guint tasks)
{
    return tasks >= benchmark->min_tasks && (!benchmark->max_tasks || tasks <= benchmark->max_tasks) &&
           !(benchmark->even_tasks && tasks % 2);
}

char *ns_benchmark_describe_tasks(const NsBenchmark *benchmark)
{
    const guint least = benchmark->min_tasks, most = benchmark->max_tasks;

    if (benchmark->even_tasks)
        return g_strdup("an even number of tasks");
    if (most > least)
        return g_strdup_printf("%u to %u tasks", least, most);
    return g_strdup_printf("%s %u task%s", most ? "exactly" : "at least", least, ns_plural(least));
}

gboolean ns_benchmark_validates(const NsBenchmark *benchmark, const char *release)
{
    return benchmark->validate_from && (!release || strverscmp(release, benchmark->validate_from) >= 0);
}
