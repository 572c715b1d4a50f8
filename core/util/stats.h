/* stats.h: robust statistics. Each function needs at least one value and leaves the values as they are. */
#pragma once
#include <glib.h>

double ns_median(const double *values, gsize count);

/* The median absolute deviation from centre, scaled to estimate a normal distribution's sigma. */
double ns_robust_sigma(const double *values, gsize count, double centre);

typedef struct {
    double centre, sigma;
} NsSpread;

/* Both of the above, without the worst of an even number of values: so the good half sets the median even if
 * the other half is bad. */
NsSpread ns_spread_of_good(const double *values, gsize count, gboolean higher_is_better);

/* place counts from 0, and is below count. */
double ns_nth_lowest(const double *values, gsize count, gsize place);
