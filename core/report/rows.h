/* rows.h: a case's figures, each joined with the checks on it. */
#pragma once
#include "model/result.h"
#include "report/table.h"
#include "util/units.h"

/* Of several checks on one figure, those with the latest state in this list decide. */
typedef enum {
    NS_ROW_UNJUDGED, /* kept from a case that went wrong */
    NS_ROW_UNLIMITED,
    NS_ROW_LEARNING,
    NS_ROW_OK,
    NS_ROW_WARNED,
    NS_ROW_MISSED,
} NsRowState;
extern const char *const ns_row_state_names[];

typedef struct {
    NsMetric metric;
    NsRowState state;
    double min, max; /* the tightest bounds of the deciding checks, or NAN */
} NsRow;

/* Returns NsRow values: the judged figures, or else what the last attempt left. */
GArray *ns_rows_of(const NsResult *result);

/* Makes a table whose keys point to NsMetric values, which are equal if their name, size and device are. */
GHashTable *ns_row_index_new(GDestroyNotify free_value);

/* Returns "max 2.5 us", "min 10 Gb/s", "1 us to 2 us", or "" if both bounds are NAN. The caller frees it. */
char *ns_bounds_text(double min, double max, const char *unit);

NsShortText ns_number_text(double value); /* for machines: 15 digits, as in JSON */

/* Returns a table with a line for each row. */
NsTable *ns_rows_table(const GArray *rows);
