/* sweep.h: the values that `tasks`, `nodes`, `tasks_per_node` and `sizes` run through. */
#pragma once
#include "suite/benchmark.h"
#include "suite/node.h"

#define NS_MAX_TASKS 10000000

extern const char *const ns_count_range_keys[];
extern const char *const ns_size_range_keys[];

typedef struct {
    guint from, to;    /* doubling; 0 stands for as many as there are */
    guint limit;       /* caps that; 0 for no cap */
    gboolean may_sink; /* `from` was not written, so it gives way to a smaller end */
} NsCountRange;

typedef struct {
    const NsNode *node; /* NULL if the key is absent */
    GArray *ranges;     /* NsCountRange; NULL if the key is absent */
} NsSweep;

/* Reads 4, max, {from: 2, to: 16}, {to: max, limit: 128} or a list of these. */
gboolean ns_sweep_parse(const NsNode *node, NsSweep *sweep, GError **error);
void ns_sweep_clear(NsSweep *sweep);

/* Returns the distinct counts (guint) in order. `most` is what `max` stands for; a sweep to max ends on it.
 * If most is 0, which means unknown, max is the limit or, without one, `fallback`. */
GArray *ns_sweep_values(const NsSweep *sweep, guint most, guint fallback);

/* Tells whether the counts depend on how much there is. */
gboolean ns_sweep_is_open(const NsSweep *sweep);

/* Tells whether the count is one that was written, or that a range without `max` gives. */
gboolean ns_sweep_states(const NsSweep *sweep, guint count);

/* Returns the largest such count, or 0. */
guint ns_sweep_most_stated(const NsSweep *sweep);

/* Returns the largest count that it can ever give; G_MAXUINT if that has no bound. */
guint ns_sweep_ceiling(const NsSweep *sweep);

/* The sizes of one case, doubling from `from`. */
typedef struct {
    gint64 from, to; /* to is NS_NO_SIZE for `all` */
    const NsNode *node;
} NsSizeRange;

/* Reads 8, 4KiB, all, {from: 1, to: 1MiB} or a list of these, as NsSizeRange. */
GArray *ns_sizes_parse(const NsNode *node, GError **error);

/* Narrows a range to the sizes that the benchmark has, ending exactly on the last. FALSE if there is none. */
gboolean ns_size_range_fit(NsSizeRange *range, const NsBenchmark *benchmark);

/* Returns the fitted range's size after this one, or NS_NO_SIZE. */
gint64 ns_size_range_next(const NsSizeRange *range, gint64 size);
gboolean ns_size_range_has(const NsSizeRange *range, gint64 size);
