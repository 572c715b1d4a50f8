/* sweep.h: the figures of related cases, folded into few tables. */
#pragma once
#include "model/result.h"
#include "report/table.h"

/* For cases of one test and benchmark: NsTables with a line for each size. They have a column for each metric
 * if there is one case, and otherwise for each case; at most `columns` of them. */
GPtrArray *ns_sweep_by_size(const NsResult *const *results, guint count, guint columns);

/* For the cases of one `each` group: the lowest, median and highest of each figure. */
NsTable *ns_sweep_spread(const NsResult *const *results, guint count);

/* Tells whether the case has figures at more than one size, and none without a size. */
gboolean ns_sweep_has_sizes(const NsResult *result);
