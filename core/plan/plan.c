#include "plan/plan.h"

#include "plan/layout.h"
#include "plan/limits.h"
#include "util/array.h"
#include "util/error.h"
#include "util/text.h"
#include "util/units.h"

#include <string.h>

enum { BASELINE_CONFIRMATIONS = 2, DEFAULT_NODES = 2, SIDE_BY_SIDE = 64 };

typedef struct {
    const NsPlanOptions *options;
    NsLimitBook *limits;
    NsRun *run;
    GArray *plan;
    guint64 count;     /* with those that --only leaves out */
    gboolean *matched; /* for each pattern of --only */
} Planner;

/* What the cases of one benchmark in one variant have in common. */
typedef struct {
    const NsTest *test;
    const NsBenchmark *benchmark;
    const char *name, *variant;
    gboolean on_device;
} Family;

static void clear_planned(gpointer data)
{
    g_free(((NsPlanned *)data)->obstacle);
}

static gboolean test_selected(const NsTest *test, const char *const *only)
{
    for (; *only; only++) {
        for (char **tag = test->tags; tag && *tag; tag++)
            if (g_pattern_match_simple(*only, *tag))
                return TRUE;
        if (g_pattern_match_simple(*only, test->name))
            return TRUE;
    }
    return FALSE;
}

static gboolean select_case(const Planner *planner, const NsTest *test, const char *id)
{
    const char *const *only = planner->options->only;
    gboolean selected = !only || !*only;

    for (guint i = 0; only && only[i]; i++) {
        const char *const one[] = {only[i], NULL};
        const gboolean too_soon = planner->options->provisional && test->each && strstr(only[i], "host");

        if (too_soon || test_selected(test, one) || ns_case_selected(id, one))
            selected = planner->matched[i] = TRUE;
    }
    return selected;
}

static gboolean varies(const NsSweep *sweep)
{
    const NsCountRange *first = ns_value_at(sweep->ranges, 0, sizeof *first);

    return first && (sweep->ranges->len > 1 || !first->to || first->from != first->to);
}

/* The caller frees it. */
static char *case_id(const Family *family, const NsLayout *layout, const NsSizeRange *sizes)
{
    const NsTest *test = family->test;
    GString *id = g_string_new(test->name);

    if (test->kind != NS_KIND_COMMAND)
        g_string_append(g_string_append_c(id, '/'), family->name);
    if (family->on_device)
        g_string_append(g_string_append(id, "/variant="), family->variant);
    g_string_append_printf(id, "/tasks=%u", layout->tasks);
    if (varies(&test->nodes) || varies(&test->tasks_per_node))
        g_string_append_printf(id, "/nodes=%u", layout->nodes);
    if (sizes->from != NS_NO_SIZE)
        g_string_append_printf(id, "/size=%" G_GINT64_FORMAT, sizes->from);
    if (sizes->to != sizes->from)
        g_string_append_printf(id, "-%" G_GINT64_FORMAT, sizes->to);
    return g_string_free(id, FALSE);
}

/* Under `each`, a case for every node or pair. An odd node out is paired with the first. */
static guint placements(const Planner *planner, const NsTest *test)
{
    const guint hosts = MAX(ns_hostlist_count(planner->options->hosts), 1);

    return test->each == NS_EACH_NODE ? hosts : test->each == NS_EACH_PAIR ? (hosts + 1) / 2 : 1;
}

static void pin(NsCase *spec, const NsHostlist *pool, NsEachMode each, guint index)
{
    const guint count = ns_hostlist_count(pool);
    const guint first = each == NS_EACH_PAIR ? 2 * index : index;
    g_autofree char *group = spec->id;

    spec->hosts = ns_hostlist_new();
    if (each == NS_EACH_PAIR && first + 1 == count)
        ns_hostlist_add(spec->hosts, ns_hostlist_get(pool, 0));
    for (guint i = first; i < MIN(first + (each == NS_EACH_PAIR ? 2 : 1), count); i++)
        ns_hostlist_add(spec->hosts, ns_hostlist_get(pool, i));

    g_autofree char *hosts = ns_hostlist_join(spec->hosts);
    spec->group = g_intern_string(group);
    spec->id = g_strdup_printf("%s/%s=%s", group, each == NS_EACH_PAIR ? "hosts" : "host", hosts);
}

static void find_obstacle(const Planner *planner, const Family *family, const NsLayout *layout,
                          NsPlanned *planned)
{
    planned->skipped = TRUE;
    if (family->test->disruptive && !planner->options->disruptive) {
        planned->obstacle = g_strdup("it disturbs other jobs; pass --disruptive to run it");
    } else if (family->on_device && family->benchmark->buffers == NS_BUFFERS_HOST_ONLY) {
        planned->obstacle = g_strdup_printf("%s uses host memory in every variant", family->name);
    } else {
        planned->obstacle = ns_layout_obstacle(layout, family->test, family->on_device, planner->options);
        planned->skipped = family->test->optional;
    }
}

static gboolean add_case(Planner *planner, const Family *family, const NsLayout *layout,
                         const NsSizeRange *sizes, guint placement, GError **error)
{
    const NsTest *test = family->test;
    g_autoptr(NsResult) result = ns_result_new();
    NsPlanned planned = {.result = result, .test = test, .benchmark = family->benchmark, .sizes = *sizes};

    result->spec = (NsCase){.id = case_id(family, layout, sizes),
                            .test = test->name,
                            .kind = test->kind,
                            .benchmark = family->name,
                            .variant = family->variant,
                            .tasks = layout->tasks,
                            .nodes = layout->nodes,
                            .size = sizes->from == sizes->to ? sizes->from : NS_NO_SIZE};
    if (test->each)
        pin(&result->spec, planner->options->hosts, test->each, placement);
    if (!ns_limit_book_apply(planner->limits, &planned, error))
        return FALSE;
    if (!select_case(planner, test, result->spec.id))
        return TRUE;
    find_obstacle(planner, family, layout, &planned);
    g_array_append_val(planner->plan, planned);
    g_ptr_array_add(planner->run->results, g_steal_pointer(&result));
    return TRUE;
}

static gboolean refuse_size(const NsSizeRange *range, const NsBenchmark *benchmark, GError **error)
{
    return ns_node_fail(range->node, error, "%s takes sizes that are multiples of %s, from that up to %s",
                        benchmark->name, ns_size_text(benchmark->min_size).text,
                        ns_size_text(benchmark->max_size).text);
}

/* Returns the distinct NsSizeRange values, or one of NS_NO_SIZE. */
static GArray *sizes_for(const NsTest *test, const NsBenchmark *benchmark, GError **error)
{
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(NsSizeRange));
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const gboolean takes_sizes = benchmark->default_size != NS_NO_SIZE || test->kind == NS_KIND_COMMAND;
    const NsSizeRange fallback = {benchmark->default_size, benchmark->default_size, NULL};

    if (!takes_sizes || !test->sizes) {
        g_array_append_val(ranges, fallback);
        return g_steal_pointer(&ranges);
    }
    NS_EACH_VALUE (const NsSizeRange, written, test->sizes) {
        NsSizeRange range = *written;

        if (!ns_size_range_fit(&range, benchmark)) {
            if (!ns_test_insists_on(test, "sizes") && range.to <= benchmark->max_size)
                continue;
            refuse_size(written, benchmark, error);
            return NULL;
        }
        /* A command is told one size at a time. */
        for (gint64 size = range.from; size != NS_NO_SIZE;
             size = test->kind == NS_KIND_COMMAND ? ns_size_range_next(&range, size) : NS_NO_SIZE) {
            const NsSizeRange one = {size, test->kind == NS_KIND_COMMAND ? size : range.to, range.node};

            if (g_hash_table_add(seen,
                                 g_strdup_printf("%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT, one.from, one.to)))
                g_array_append_val(ranges, one);
        }
    }
    if (ranges->len == 0)
        refuse_size(&g_array_index(test->sizes, NsSizeRange, 0), benchmark, error);
    return ranges->len ? g_steal_pointer(&ranges) : NULL;
}

static gboolean add_family(Planner *planner, const Family *family, GError **error)
{
    const NsTest *test = family->test;
    g_autoptr(GArray) layouts =
        ns_layouts_for(test, family->benchmark, family->on_device, planner->options, error);
    g_autoptr(GArray) ranges = layouts ? sizes_for(test, family->benchmark, error) : NULL;
    const guint copies = placements(planner, test);

    if (!ranges)
        return FALSE;
    planner->count += (guint64)layouts->len * ranges->len * copies;
    if (planner->count > NS_MAX_CASES)
        return ns_node_fail(test->node, error, "with this test the suite passes the limit of %d cases",
                            NS_MAX_CASES);
    NS_EACH_VALUE (const NsLayout, layout, layouts)
        NS_EACH_VALUE (const NsSizeRange, sizes, ranges)
            for (guint placement = 0; placement < copies; placement++)
                if (!add_case(planner, family, layout, sizes, placement, error))
                    return FALSE;
    return TRUE;
}

static gboolean add_test(Planner *planner, const NsTest *test, GError **error)
{
    NS_EACH (const NsBenchmark, benchmark, test->benchmarks) {
        NS_EACH (const char, variant, test->variants) {
            const Family family = {test, benchmark, ns_test_benchmark_name(test, benchmark), variant,
                                   strcmp(variant, "cpu") != 0};

            if (!add_family(planner, &family, error))
                return FALSE;
        }
    }
    return TRUE;
}

/* Only a name with a slash in it can make another test's id. */
static gboolean check_ids(const GArray *plan, GError **error)
{
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);

    NS_EACH_VALUE (const NsPlanned, planned, plan)
        if (!g_hash_table_add(ids, planned->result->spec.id))
            return ns_node_fail(planned->test->node, error, "two cases have the id %s; rename this test",
                                planned->result->spec.id);
    return TRUE;
}

GArray *ns_plan_make(const NsSuite *suite, const NsPlanOptions *options, NsRun *run, GError **error)
{
    g_autoptr(NsLimitBook) limits = ns_limit_book_new(suite, error);
    g_autoptr(GArray) plan = g_array_new(FALSE, FALSE, sizeof(NsPlanned));
    const guint patterns = options->only ? g_strv_length((char **)(guintptr)options->only) : 0;
    g_autofree gboolean *matched = g_new0(gboolean, patterns + 1);
    Planner planner = {options, limits, run, plan, 0, matched};

    if (!limits)
        return NULL;
    g_array_set_clear_func(plan, clear_planned);
    g_ptr_array_set_size(run->results, 0);
    g_ptr_array_set_size(run->notes, 0);
    NS_EACH (const NsTest, test, suite->tests)
        if (!add_test(&planner, test, error))
            return NULL;
    if (!check_ids(plan, error) || !ns_limit_book_check(limits, options->provisional, run->notes, error))
        return NULL;
    for (guint i = 0; i < patterns; i++) {
        if (!matched[i]) {
            ns_fail(error, NS_ERROR_INPUT,
                    "--only %s matches no test, tag or case id; `netsuite plan` shows the ids",
                    options->only[i]);
            return NULL;
        }
    }
    return g_steal_pointer(&plan);
}

/* Returns the most nodes that the test states, or 0. */
static guint stated_nodes(const NsTest *test)
{
    if (test->each)
        return test->each == NS_EACH_PAIR ? 2 : 0;
    if (test->nodes.ranges)
        return ns_sweep_most_stated(&test->nodes);
    if (!test->tasks_per_node.ranges || ns_sweep_is_open(&test->tasks_per_node))
        return 0;

    g_autoptr(GArray) densities = ns_sweep_values(&test->tasks_per_node, 0, 1);
    guint most = 0;
    NS_EACH_VALUE (const guint, per_node, densities)
        most = MAX(most, (ns_sweep_most_stated(&test->tasks) + *per_node - 1) / *per_node);
    return most;
}

static gboolean test_or_benchmark_selected(const NsTest *test, const char *const *only)
{
    NS_EACH (const NsBenchmark, benchmark, test->benchmarks)
        if (benchmark->name && ns_case_selected(benchmark->name, only))
            return TRUE;
    return ns_case_selected(test->name, only) || test_selected(test, only);
}

static gboolean names_a_test(const NsSuite *suite, const char *pattern)
{
    NS_EACH (const NsTest, test, suite->tests)
        if (test_or_benchmark_selected(test, (const char *[]){pattern, NULL}))
            return TRUE;
    return FALSE;
}

NsDemand ns_plan_demand(const NsSuite *suite, const char *const *only, gboolean disruptive)
{
    NsDemand demand = {.needed = 1, .wanted = 1};
    gboolean narrowed = only && *only;

    /* A pattern for case ids can be matched only once there are cases, so it narrows nothing here. */
    for (const char *const *pattern = only; narrowed && *pattern; pattern++)
        narrowed = names_a_test(suite, *pattern);
    NS_EACH (const NsTest, test, suite->tests) {
        const guint stated = stated_nodes(test);
        const guint ceiling = ns_sweep_ceiling(&test->nodes);

        if ((narrowed && !test_or_benchmark_selected(test, only)) || (test->disruptive && !disruptive))
            continue;
        demand.wanted =
            MAX(demand.wanted, ceiling && ceiling != G_MAXUINT ? ceiling : MAX(stated, DEFAULT_NODES));
        demand.wanted = MAX(demand.wanted, test->outlook.least_nodes);
        if (!test->optional) {
            demand.needed = MAX(demand.needed, stated);
            demand.gpus_per_node = MAX(demand.gpus_per_node, test->gpus_per_node);
        }
    }
    return demand;
}

guint ns_planned_confirmations(const NsPlanned *planned)
{
    if (planned->test->confirm != NS_UNSET)
        return planned->test->confirm;
    return ns_result_has_limit_of(planned->result, NS_LIMIT_HISTORY) ||
                   ns_result_has_limit_of(planned->result, NS_LIMIT_PEERS)
               ? BASELINE_CONFIRMATIONS
               : 0;
}

double ns_plan_longest(const GArray *plan)
{
    const char *group = NULL;
    guint place = 0;
    double seconds = 0;

    NS_EACH_VALUE (const NsPlanned, planned, plan) {
        const NsCase *spec = &planned->result->spec;

        if (planned->obstacle || planned->result->finished)
            continue;
        /* A group's cases run side by side, and few of them are measured again alone. */
        place = spec->group && spec->group == group ? place + 1 : 0;
        group = spec->group;
        if (place < 2 || place % SIDE_BY_SIDE == 0)
            seconds += planned->test->timeout * (planned->test->repeat + ns_planned_confirmations(planned));
    }
    return seconds;
}
