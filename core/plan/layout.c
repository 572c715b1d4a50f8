#include "plan/layout.h"

#include "util/array.h"
#include "util/text.h"

typedef struct {
    const NsTest *test;
    const NsBenchmark *benchmark;
    const NsPlanOptions *options;
    guint pool;     /* nodes that one case may use */
    guint capacity; /* tasks that fit on each; 0 if unknown */
    gboolean exact; /* the tasks and nodes are all stated, so a combination of them can contradict itself */
    GArray *layouts;
    GHashTable *seen;
} Arranger;

static guint divide_up(guint a, guint b)
{
    return (guint)(((guint64)a + b - 1) / b);
}

static guint times(guint a, guint b)
{
    return (guint)MIN((guint64)a * b, NS_MAX_TASKS);
}

/* An absent key gives the one value 0. */
static GArray *values_of(const NsSweep *sweep, guint most, guint fallback)
{
    GArray *values = ns_sweep_values(sweep, most, fallback);
    const guint unset = 0;

    return values->len ? values : g_array_append_val(values, unset);
}

/* The nearest count below that the benchmark takes, or else its least. */
static guint fit_tasks(const NsBenchmark *benchmark, guint tasks)
{
    if (benchmark->max_tasks)
        tasks = MIN(tasks, benchmark->max_tasks);
    if (benchmark->even_tasks)
        tasks -= tasks % 2;
    return MAX(tasks, benchmark->min_tasks);
}

static guint default_tasks(const Arranger *arranger, guint nodes, guint per_node)
{
    const NsBenchmark *benchmark = arranger->benchmark;
    const guint span = nodes ? nodes : arranger->pool;

    if (per_node)
        return times(per_node, nodes || !benchmark->even_tasks ? span : MIN(span, 2));
    if (!benchmark->default_tasks)
        return span;
    if (arranger->capacity && arranger->options->slots_binding)
        return MAX(nodes, MIN(benchmark->default_tasks, times(span, arranger->capacity)));
    return MAX(nodes, benchmark->default_tasks);
}

/* Leaves out a combination that contradicts itself. */
static void add_layout(Arranger *arranger, guint tasks, guint stated_nodes, guint per_node)
{
    const NsTest *test = arranger->test;
    const guint by_density = per_node ? divide_up(tasks, per_node) : 0;
    NsLayout layout = {tasks, stated_nodes ? stated_nodes : by_density ? by_density : arranger->pool, FALSE};

    if (arranger->exact && stated_nodes &&
        (tasks < stated_nodes || (by_density && by_density != stated_nodes)))
        return;
    /* The case would vouch for a host that ran nothing. */
    if (test->each && tasks < arranger->pool)
        return;
    layout.nodes = arranger->options->single_node ? 1 : MIN(layout.nodes, tasks);
    if (arranger->options->even_only)
        layout.nodes = divide_up(tasks, divide_up(tasks, layout.nodes));
    layout.alone_by_choice = arranger->options->single_node || test->single_node ||
                             test->each == NS_EACH_NODE ||
                             (stated_nodes == 1 && ns_sweep_states(&test->nodes, 1));

    gint64 *key = g_new(gint64, 1);
    *key = (gint64)layout.tasks * (NS_MAX_TASKS + 1) + layout.nodes;
    if (g_hash_table_add(arranger->seen, key))
        g_array_append_val(arranger->layouts, layout);
}

static gboolean add_task_counts(Arranger *arranger, guint nodes, guint per_node, GError **error)
{
    const NsTest *test = arranger->test;
    const NsBenchmark *benchmark = arranger->benchmark;
    const guint span = nodes ? nodes : arranger->pool;
    g_autoptr(GArray) counts =
        ns_sweep_values(&test->tasks, times(span, per_node ? per_node : arranger->capacity), span);
    gboolean any = FALSE;

    NS_EACH_VALUE (const guint, count, counts) {
        if (ns_benchmark_accepts_tasks(benchmark, *count) || !ns_sweep_states(&test->tasks, *count)) {
            add_layout(arranger, fit_tasks(benchmark, *count), nodes, per_node);
            any = TRUE;
        } else if (ns_test_insists_on(test, "tasks")) {
            g_autofree char *rule = ns_benchmark_describe_tasks(benchmark);

            return ns_node_fail(test->tasks.node, error, "%s needs %s, not %u", benchmark->name, rule,
                                *count);
        }
    }
    if (!any)
        add_layout(arranger, fit_tasks(benchmark, default_tasks(arranger, nodes, per_node)), nodes, per_node);
    return TRUE;
}

static gboolean add_all(Arranger *arranger, GError **error)
{
    const NsTest *test = arranger->test;
    const NsBenchmark *benchmark = arranger->benchmark;
    g_autoptr(GArray) node_counts = values_of(&test->nodes, arranger->pool, arranger->pool);
    g_autoptr(GArray) densities = values_of(&test->tasks_per_node, arranger->capacity, 1);
    g_autoptr(GArray) task_counts = values_of(&test->tasks, 0, 1);

    if ((double)node_counts->len * densities->len * task_counts->len > NS_MAX_CASES)
        return ns_node_fail(test->node, error, "the test's sweeps pass the limit of %d cases", NS_MAX_CASES);
    NS_EACH_VALUE (const guint, nodes, node_counts) {
        if (benchmark->max_tasks && *nodes > benchmark->max_tasks && ns_test_insists_on(test, "nodes") &&
            ns_sweep_states(&test->nodes, *nodes))
            return ns_node_fail(test->nodes.node, error,
                                "%s uses at most %u node%s; to cover more, use 'each'", benchmark->name,
                                benchmark->max_tasks, ns_plural(benchmark->max_tasks));
        NS_EACH_VALUE (const guint, per_node, densities)
            if (!add_task_counts(arranger, test->each ? arranger->pool : *nodes, *per_node, error))
                return FALSE;
    }
    return arranger->layouts->len || ns_node_fail(test->tasks.node ? test->tasks.node : test->node, error,
                                                  "these tasks do not fit the test's 'nodes', 'each' and "
                                                  "'tasks_per_node'; every node needs a task");
}

GArray *ns_layouts_for(const NsTest *test, const NsBenchmark *benchmark, gboolean on_device,
                       const NsPlanOptions *options, GError **error)
{
    g_autoptr(GArray) layouts = g_array_new(FALSE, FALSE, sizeof(NsLayout));
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    const guint hosts = ns_hostlist_count(options->hosts);
    Arranger arranger = {
        .test = test, .benchmark = benchmark, .options = options, .layouts = layouts, .seen = seen};

    arranger.pool = test->each == NS_EACH_NODE ? 1 : test->each == NS_EACH_PAIR ? 2 : MAX(hosts, 1);
    arranger.exact = test->tasks.ranges && !ns_sweep_is_open(&test->tasks) &&
                     !ns_sweep_is_open(&test->nodes) &&
                     !(benchmark->max_tasks && !ns_test_insists_on(test, "tasks"));
    arranger.capacity = options->slots ? MAX(options->slots / MAX(test->cpus_per_task, 1), 1) : 0;
    if (on_device && test->gpus_per_node)
        arranger.capacity =
            arranger.capacity ? MIN(arranger.capacity, test->gpus_per_node) : test->gpus_per_node;
    else if (on_device)
        arranger.capacity = 1;
    return add_all(&arranger, error) ? g_steal_pointer(&layouts) : NULL;
}

char *ns_layout_obstacle(const NsLayout *layout, const NsTest *test, gboolean on_device,
                         const NsPlanOptions *options)
{
    const guint hosts = ns_hostlist_count(options->hosts);
    const guint per_node = divide_up(layout->tasks, layout->nodes);
    const guint cpus = times(per_node, MAX(test->cpus_per_task, 1));

    if (layout->nodes > hosts)
        return g_strdup_printf("it needs %u nodes and the run has %u; ask for more with --nodes or --hosts%s",
                               layout->nodes, hosts,
                               hosts == 1 ? ", or pass --single-node to measure shared memory" : "");
    if (layout->nodes < test->outlook.least_nodes)
        return g_strdup_printf("it needs at least %u nodes and has %u; %s", test->outlook.least_nodes,
                               layout->nodes,
                               hosts < test->outlook.least_nodes ? "ask for more with --nodes or --hosts"
                                                                 : "give the test more nodes");
    if (layout->tasks > 1 && layout->nodes == 1 && !layout->alone_by_choice)
        return g_strdup_printf(
            "its %u tasks would share one host, which measures shared memory and not the network; "
            "give it more nodes, or say 'nodes: 1' or --single-node",
            layout->tasks);
    if (options->slots_binding && options->slots && cpus > options->slots)
        return g_strdup_printf(
            "it needs %u CPUs on a node and the run has %u; ask for more nodes, or for whole ones", cpus,
            options->slots);
    if (on_device && test->gpus_per_node && per_node > test->gpus_per_node)
        return g_strdup_printf("%u tasks on a node would share its %u GPU%s; ask for more nodes", per_node,
                               test->gpus_per_node, ns_plural(test->gpus_per_node));
    if (test->each && options->anonymous)
        return g_strdup("'each' needs to know the nodes; name them with --hosts");
    return NULL;
}
