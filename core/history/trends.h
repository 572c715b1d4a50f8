/* trends.h: rows over the latest runs of a series (history/index.h). */
#pragma once
#include "history/index.h"

/* Returns an NsTrend for each row that one of the runs (NsIndexed, newest first) measured, in the cases that
 * the patterns select (ns_case_selected). Those of the newest run come first. */
GArray *ns_trends_of(NsIndex *index, const GPtrArray *runs, const char *const *patterns);

/* Returns the newest `count` undamaged runs of the series whose ids do not come after `until`, which may be
 * NULL. The caller frees the array. */
GPtrArray *ns_trends_window(NsIndex *index, const GPtrArray *series, const char *until, guint count);
