#include "plan/limits.h"

#include "util/array.h"
#include "util/text.h"
#include "util/words.h"

#include <string.h>

typedef enum { UNUSED, USABLE_ELSEWHERE, USED } Use;

struct NsLimitBook {
    const NsSuite *suite;
    GHashTable *uses;    /* an entry's node -> Use */
    GHashTable *by_case; /* the limits file: case id -> its entries' nodes */
};

static const NsNode *file_entries(const NsSuite *suite)
{
    return suite->limits ? ns_node_get(ns_document_root(suite->limits), "limits") : NULL;
}

static gboolean index_file(NsLimitBook *book, GError **error)
{
    static const char *const file_keys[] = {"limits", NULL};
    static const char *const keys[] = {"case", "metric",    "size",      "device",   "min",
                                       "max",  "reference", "tolerance", "severity", NULL};
    const NsNode *entries = file_entries(book->suite);

    if (!book->suite->limits)
        return TRUE;

    const NsNode *root = ns_document_root(book->suite->limits);
    if (!ns_node_check_map(root, "a limits file", file_keys, error))
        return FALSE;
    if (ns_node_items(entries) == 0)
        return ns_node_fail(root, error, "the file has no limits; `netsuite baseline` writes some");
    for (guint i = 0; i < ns_node_items(entries); i++) {
        const NsNode *entry = ns_node_item(entries, i);
        const char *id = NULL;

        if (!ns_node_check_map(entry, "a limit", keys, error) ||
            !ns_node_text(ns_node_get(entry, "case"), &id, error))
            return FALSE;
        if (!id)
            return ns_node_fail(entry, error, "a limit needs a 'case': an id that `netsuite plan` shows");
        if (!g_hash_table_contains(book->by_case, id))
            g_hash_table_insert(book->by_case, g_strdup(id), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(book->by_case, id), (gpointer)(guintptr)entry);
    }
    return TRUE;
}

NsLimitBook *ns_limit_book_new(const NsSuite *suite, GError **error)
{
    g_autoptr(NsLimitBook) book = g_new(NsLimitBook, 1);

    *book = (NsLimitBook){
        suite, g_hash_table_new(NULL, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref)};
    return index_file(book, error) ? g_steal_pointer(&book) : NULL;
}

void ns_limit_book_free(NsLimitBook *book)
{
    if (!book)
        return;
    g_hash_table_unref(book->uses);
    g_hash_table_unref(book->by_case);
    g_free(book);
}

static Use use_of(const NsLimitBook *book, const NsNode *entry)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(book->uses, entry));
}

static void note_use(NsLimitBook *book, const NsNode *entry, Use use)
{
    if (use > use_of(book, entry))
        g_hash_table_insert(book->uses, (gpointer)(guintptr)entry, GUINT_TO_POINTER(use));
}

static gboolean any_up_to(const GArray *values, guint ceiling)
{
    NS_EACH_VALUE (const gint64, value, values)
        if (*value <= ceiling)
            return TRUE;
    return FALSE;
}

static gboolean any_stated(const GArray *values, const NsSweep *sweep)
{
    NS_EACH_VALUE (const gint64, value, values)
        if (ns_sweep_states(sweep, (guint)*value))
            return TRUE;
    return FALSE;
}

/* Tells whether other nodes could give this case the tasks and nodes that `where` asks for. */
static gboolean could_match_elsewhere(const NsExpect *expect, const NsPlanned *planned)
{
    const NsTest *test = planned->test;
    const NsCase *spec = &planned->result->spec;
    const NsBenchmark *benchmark = planned->benchmark;
    guint most_tasks = spec->tasks;

    if (ns_sweep_is_open(&test->tasks))
        most_tasks = ns_sweep_ceiling(&test->tasks);
    else if (!test->tasks.ranges &&
             (!benchmark->default_tasks || test->tasks_per_node.ranges || ns_sweep_is_open(&test->nodes)))
        most_tasks = G_MAXUINT;
    if (benchmark->max_tasks)
        most_tasks = MIN(most_tasks, benchmark->max_tasks);

    const gboolean nodes_vary = !test->each && (!test->nodes.ranges || ns_sweep_is_open(&test->nodes));
    return (ns_where_allows(expect->tasks, spec->tasks) ||
            (most_tasks > spec->tasks && any_up_to(expect->tasks, most_tasks))) &&
           (ns_where_allows(expect->nodes, spec->nodes) ||
            (nodes_vary && any_up_to(expect->nodes, most_tasks)) || any_stated(expect->nodes, &test->nodes));
}

/* What sizes a regex will find is known only from the output. */
static gboolean finds_own_sizes(const NsTest *test, const char *metric)
{
    NS_EACH_VALUE (const NsPattern, pattern, test->patterns)
        if (pattern->metric.name == metric)
            return pattern->size_group >= 0;
    return FALSE;
}

static gboolean sweeps_sizes(const NsTest *test)
{
    const NsSizeRange *first = ns_value_at(test->sizes, 0, sizeof *first);

    return first && (test->sizes->len > 1 || first->from != first->to);
}

static void add_limit(NsCase *spec, NsLimit limit, gint64 size)
{
    if (!spec->limits)
        spec->limits = g_array_sized_new(FALSE, FALSE, sizeof limit, 1);
    limit.size = size;
    g_array_append_val(spec->limits, limit);
}

static Use apply_expect(const NsExpect *expect, const NsPlanned *planned)
{
    NsCase *spec = &planned->result->spec;
    const gboolean fits =
        ns_where_allows(expect->tasks, spec->tasks) && ns_where_allows(expect->nodes, spec->nodes);
    const gboolean any_size = finds_own_sizes(planned->test, expect->limit.metric);
    gboolean sized = !expect->sizes;

    if (!ns_test_metric(planned->test, planned->benchmark, expect->limit.metric) ||
        !ns_where_allows_benchmark(expect, spec->benchmark, planned->benchmark->group) ||
        !ns_where_allows_word(expect->variants, spec->variant))
        return UNUSED;
    if (fits && !expect->sizes)
        add_limit(spec, expect->limit, any_size ? NS_NO_SIZE : spec->size);
    NS_EACH_VALUE (const gint64, size, expect->sizes) {
        /* In a sweep, each case's own size is the one that it is known to give. */
        if (!ns_size_range_has(&planned->sizes, *size) && !(any_size && !sweeps_sizes(planned->test)))
            continue;
        sized = TRUE;
        if (fits)
            add_limit(spec, expect->limit, *size);
    }
    if (!sized)
        return UNUSED;
    return fits ? USED : could_match_elsewhere(expect, planned) ? USABLE_ELSEWHERE : UNUSED;
}

static gboolean apply_file_entry(const NsNode *entry, const NsPlanned *planned, GError **error)
{
    const NsMetric *metric = ns_expect_find_metric(entry, planned->test->metrics, error);
    const char *device = NULL;
    gint64 size = NS_NO_SIZE;
    NsLimit limit;

    if (!metric || !ns_limit_parse(entry, metric, &limit, error) ||
        !ns_node_size(ns_node_get(entry, "size"), &size, error) ||
        !ns_node_text(ns_node_get(entry, "device"), &device, error))
        return FALSE;
    limit.device = g_intern_string(device);
    add_limit(&planned->result->spec, limit, size);
    return TRUE;
}

gboolean ns_limit_book_apply(NsLimitBook *book, const NsPlanned *planned, GError **error)
{
    const GPtrArray *entries = g_hash_table_lookup(book->by_case, planned->result->spec.id);

    g_clear_pointer(&planned->result->spec.limits, g_array_unref);
    NS_EACH_VALUE (const NsExpect, expect, planned->test->expects)
        note_use(book, expect->node, apply_expect(expect, planned));
    NS_EACH (const NsNode, entry, entries) {
        if (!apply_file_entry(entry, planned, error))
            return FALSE;
        note_use(book, entry, USED);
    }
    return TRUE;
}

static gboolean check_entry(const NsLimitBook *book, const NsNode *entry, GHashTable *noted, GPtrArray *notes,
                            GError **error)
{
    const Use use = use_of(book, entry);

    if (use == UNUSED)
        return ns_node_fail(
            entry, error,
            "this limit can match no case; check its metric and 'where' against `netsuite plan`");
    if (use == USABLE_ELSEWHERE && g_hash_table_add(noted, (gpointer)(guintptr)entry))
        ns_words_addf(notes, "the limit in line %u of the suite matches no case on these nodes", entry->line);
    return TRUE;
}

static gboolean names_hosts(const NsSuite *suite)
{
    const NsNode *entries = file_entries(suite);

    for (guint i = 0; i < ns_node_items(entries); i++)
        if (strstr(ns_node_get(ns_node_item(entries, i), "case")->text, "/host"))
            return TRUE;
    return FALSE;
}

static gboolean check_file(const NsLimitBook *book, GPtrArray *notes, GError **error)
{
    const NsNode *entries = file_entries(book->suite);
    const NsNode *first = NULL;
    guint unused = 0;

    for (guint i = 0; i < ns_node_items(entries); i++)
        if (use_of(book, ns_node_item(entries, i)) == UNUSED && unused++ == 0)
            first = ns_node_item(entries, i);
    if (first && unused == ns_node_items(entries))
        return ns_node_fail(first, error,
                            "no limit of this file matches a case; `netsuite plan` shows the ids");
    if (first)
        ns_words_addf(notes, "the limits file has %u limit%s for cases that this run lacks, such as %s",
                      unused, ns_plural(unused), ns_node_get(first, "case")->text);
    return TRUE;
}

gboolean ns_limit_book_check(const NsLimitBook *book, gboolean provisional, GPtrArray *notes, GError **error)
{
    const NsNode *defaults = ns_node_get(book->suite->defaults, "expect");
    g_autoptr(GHashTable) noted = g_hash_table_new(NULL, NULL);

    NS_EACH (const NsTest, test, book->suite->tests) {
        NS_EACH_VALUE (const NsExpect, expect, test->expects)
            if (!check_entry(book, expect->node, noted, notes, error))
                return FALSE;
        for (guint i = 0; !ns_node_get(test->node, "expect") && i < ns_node_items(defaults); i++)
            if (!ns_expect_is_off(ns_node_item(defaults, i)) &&
                !check_entry(book, ns_node_item(defaults, i), noted, notes, error))
                return FALSE;
    }
    return (provisional && names_hosts(book->suite)) || check_file(book, notes, error);
}

/* A stored case's sizes are those that it measured. */
static NsSizeRange measured_sizes(const NsResult *result)
{
    const NsAttempt *last = ns_result_last(result);
    NsSizeRange range = {.from = result->spec.size, .to = result->spec.size};

    NS_EACH_VALUE (const NsMetric, metric,
                   last && result->spec.kind != NS_KIND_COMMAND ? last->metrics : NULL) {
        if (metric->size > 0 && (range.from == NS_NO_SIZE || metric->size < range.from))
            range.from = metric->size;
        range.to = MAX(range.to, metric->size);
    }
    return range;
}

static const NsBenchmark *benchmark_of(const NsTest *test, const NsCase *spec)
{
    NS_EACH (const NsBenchmark, benchmark, test ? test->benchmarks : NULL)
        if (benchmark->kind == spec->kind &&
            (!benchmark->name || strcmp(benchmark->name, spec->benchmark) == 0))
            return benchmark;
    return NULL;
}

gboolean ns_limits_replace(NsRun *run, const NsSuite *suite, GError **error)
{
    g_autoptr(NsLimitBook) book = ns_limit_book_new(suite, error);
    g_autoptr(GHashTable) tests = g_hash_table_new(g_str_hash, g_str_equal);
    guint strangers = 0;

    if (!book)
        return FALSE;
    NS_EACH (NsTest, test, suite->tests)
        g_hash_table_insert(tests, (gpointer)(guintptr)test->name, test);
    NS_EACH (NsResult, result, run->results) {
        const NsTest *test = g_hash_table_lookup(tests, result->spec.test);
        const NsPlanned planned = {result, test, benchmark_of(test, &result->spec), measured_sizes(result),
                                   NULL,   FALSE};

        strangers += !planned.benchmark;
        if (planned.benchmark && !ns_limit_book_apply(book, &planned, error))
            return FALSE;
    }
    if (strangers == run->results->len)
        return ns_node_fail(ns_document_root(suite->document), error,
                            "this suite has none of the run's tests; they are matched by name");
    if (strangers)
        ns_words_addf(run->notes, "%u case%s that the suite '%s' lacks kept the limits of the run", strangers,
                      ns_plural(strangers), suite->name);
    NS_EACH (const NsTest, test, suite->tests)
        NS_EACH_VALUE (const NsExpect, expect, test->expects)
            if (use_of(book, expect->node) != USED)
                ns_words_addf(run->notes,
                              "the limit in line %u of the suite matches no case of '%s' in this run",
                              expect->node->line, test->name);
    return check_file(book, run->notes, error);
}
