/* trend.h: one row of one case over the latest runs. These are plain values with interned strings. */
#pragma once
#include "model/result.h"

typedef struct {
    const char *run; /* its id */
    gint64 started;  /* Unix time */
    double value;
    double centre, min, max; /* the baseline that the value was held to; NAN where there was none */
    gboolean missed;         /* the value missed a limit, even one that only warns */
} NsTrendPoint;

typedef struct {
    const char *case_id;
    const char *shape; /* "16 tasks on 4 nodes, 2 switches": all of the points have it */
    NsMetric row;      /* with the latest value */
    GArray *points; /* NsTrendPoint, oldest first; never empty. Runs that did not measure it are left out */
} NsTrend;

/* Returns an array of NsTrend that owns their points. */
GArray *ns_trends_new(void);

static inline const NsTrendPoint *ns_trend_latest(const NsTrend *trend)
{
    return &g_array_index(trend->points, NsTrendPoint, trend->points->len - 1);
}
