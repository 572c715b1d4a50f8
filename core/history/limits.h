/* limits.h: fixed limits drawn from the good values of chosen runs. */
#pragma once
#include "model/run.h"

typedef struct {
    const char *case_id; /* interned */
    NsMetric row;
    NsBaseline bounds;
} NsDrawnLimit;

typedef struct {
    GPtrArray *runs;     /* char *: their ids, newest first */
    GArray *limits;      /* NsDrawnLimit, in the order of the cases */
    GPtrArray *left_out; /* char *: the ids of cases that passed in none of the runs */
} NsDrawnLimits;

/* folders (char *) are the runs'. patterns select cases (ns_case_selected); tolerance may be NAN. A case that
 * ran in several shapes gets the limits of its newest. Returns NULL if a run is damaged, the runs are of
 * different suites or sites, or none has a good value. */
NsDrawnLimits *ns_limits_draw(const GPtrArray *folders, const char *const *patterns, double tolerance,
                              GError **error);
void ns_drawn_limits_free(NsDrawnLimits *drawn);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsDrawnLimits, ns_drawn_limits_free)
