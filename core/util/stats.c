#include "util/stats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAD_TO_SIGMA 1.4826

static int compare_doubles(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;

    return (x > y) - (x < y);
}

static double *sorted_copy(const double *values, gsize count)
{
    double *sorted = memcpy(g_new(double, count), values, count * sizeof *values);

    qsort(sorted, count, sizeof *sorted, compare_doubles);
    return sorted;
}

double ns_median(const double *values, gsize count)
{
    g_autofree double *sorted = sorted_copy(values, count);

    return count % 2 ? sorted[count / 2] : sorted[count / 2 - 1] / 2 + sorted[count / 2] / 2;
}

double ns_robust_sigma(const double *values, gsize count, double centre)
{
    g_autofree double *deviations = g_new(double, count);

    for (gsize i = 0; i < count; i++)
        deviations[i] = fabs(values[i] - centre);
    return MAD_TO_SIGMA * ns_median(deviations, count);
}

NsSpread ns_spread_of_good(const double *values, gsize count, gboolean higher_is_better)
{
    g_autofree double *sorted = sorted_copy(values, count);
    const gsize surplus = count % 2 == 0;
    const double *kept = sorted + (higher_is_better ? surplus : 0);
    const double centre = kept[(count - surplus) / 2];

    return (NsSpread){centre, ns_robust_sigma(kept, count - surplus, centre)};
}

double ns_nth_lowest(const double *values, gsize count, gsize place)
{
    g_autofree double *sorted = sorted_copy(values, count);

    return sorted[place];
}
