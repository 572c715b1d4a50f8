/* expect.h: one entry of a test's `expect`, or of a limits file. */
#pragma once
#include "model/metric.h"
#include "suite/node.h"

typedef struct {
    const NsNode *node;
    NsLimit limit; /* its size is set case by case, from `sizes` */
    /* `where`: an absent one is NULL and matches anything. */
    char **benchmarks, **variants;
    GArray *tasks, *nodes, *sizes; /* gint64 */
} NsExpect;

extern const char *const ns_expect_keys[];
extern const char *const ns_where_keys[];
extern const char *const ns_severity_names[];

/* Returns the one of `metrics` (NsMetric) that the entry names; the error suggests the nearest. */
const NsMetric *ns_expect_find_metric(const NsNode *node, const GArray *metrics, GError **error);

/* Reads the bounds and severity of an entry on that metric. */
gboolean ns_limit_parse(const NsNode *node, const NsMetric *metric, NsLimit *limit, GError **error);

/* Reads those and `where`. Clear the result even after an error. */
gboolean ns_expect_parse(const NsNode *node, const NsMetric *metric, NsExpect *expect, GError **error);
void ns_expect_clear(NsExpect *expect);

/* Tells whether one of `where`'s lists of numbers lets a value through. */
gboolean ns_where_allows(const GArray *values, gint64 value);

/* The same for a list of words, and for a benchmark, whose group may be NULL. */
gboolean ns_where_allows_word(char *const *words, const char *word);
gboolean ns_where_allows_benchmark(const NsExpect *expect, const char *name, const char *group);

/* Tells whether the entry's one bound is `none`, which is how a var stands for a limit that is not always
 * set. */
gboolean ns_expect_is_off(const NsNode *node);
