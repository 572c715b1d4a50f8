/* test.h: one checked entry of a suite's `tests`, with the defaults applied. */
#pragma once
#include "suite/expect.h"
#include "suite/pattern.h"
#include "suite/recipe.h"
#include "suite/sweep.h"

typedef enum { NS_EACH_NONE, NS_EACH_NODE, NS_EACH_PAIR } NsEachMode;
typedef enum { NS_BIND_DEFAULT, NS_BIND_NONE, NS_BIND_CORES } NsBind;

#define NS_UNSET G_MAXUINT

/* Strings that are not owned belong to the suite's document, or are interned. */
typedef struct {
    const NsNode *node, *defaults;
    const char *name;
    NsKind kind;
    GPtrArray *benchmarks;  /* const NsBenchmark */
    const NsRecipe *recipe; /* NULL for a command that names no fixture */
    char **words;           /* the command; OSU's `args`; or a builtin's options as the runner takes them */
    char **env;
    char **tags;
    NsrOutlook outlook;  /* what follows from a builtin's options; otherwise zero */
    GPtrArray *variants; /* interned names */

    NsSweep tasks, nodes, tasks_per_node;
    GArray *sizes; /* NsSizeRange; NULL for each benchmark's default */
    NsEachMode each;
    guint cpus_per_task, gpus_per_node; /* 0 if unset */
    NsBind bind;

    guint iterations, warmup; /* NS_UNSET for the benchmark's own */
    gboolean validate;
    double timeout;
    gboolean optional, disruptive;
    gboolean single_node; /* its tasks may share a host where there is only one */
    guint repeat;
    guint confirm; /* NS_UNSET: twice for a case with a baseline, and otherwise never */

    GArray *patterns, *required; /* NsPattern */
    GArray *metrics;             /* NsMetric without values: all that any of its cases can give */
    GArray *expects;             /* NsExpect */
} NsTest;

/* NULL-terminated. */
extern const char *const ns_test_keys[];
extern const char *const ns_each_names[]; /* indexed by NsEachMode */
extern const char *const ns_bind_names[]; /* indexed by NsBind */

/* Returns the suite's recipe of that name, or NULL. */
typedef const NsRecipe *(*NsRecipeFunc)(const char *name, void *data, GError **error);

/* defaults may be NULL. A default that does not apply to this kind of test is passed over. */
NsTest *ns_test_parse(const NsNode *node, const NsNode *defaults, NsRecipeFunc find_recipe, void *data,
                      GError **error);
void ns_test_free(NsTest *test); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsTest, ns_test_free)

/* Tells whether the test wrote the key itself, for one benchmark: a value that cannot work is then a mistake,
 * where otherwise it is meant for the others. */
gboolean ns_test_insists_on(const NsTest *test, const char *key);

/* Returns a benchmark's metric, with its options taken into account, or a pattern's; NULL if it has none. */
const NsMetric *ns_test_metric(const NsTest *test, const NsBenchmark *benchmark, const char *name);

/* Returns the name of one of the test's benchmarks, or for a command its program's file name; interned. */
const char *ns_test_benchmark_name(const NsTest *test, const NsBenchmark *benchmark);

/* Returns the file name of what is started for one of the test's benchmarks. The caller frees it. */
char *ns_test_binary(const NsTest *test, const NsBenchmark *benchmark);
