#include "runners/congestion/series.h"

#include <math.h>

/* A percentile rests on a hundredth of the samples. */
#define TAIL_SLACK 4

/* The 97.5th percentile of Student's t, from one degree of freedom. */
static const double student[] = {
    12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469, 2.3646, 2.3060, 2.2622, 2.2281, 2.2010, 2.1788,
    2.1604,  2.1448, 2.1314, 2.1199, 2.1098, 2.1009, 2.0930, 2.0860, 2.0796, 2.0739, 2.0687,
};
_Static_assert(sizeof student / sizeof student[0] == NSR_MAX_CYCLES - 1, "a value for each count of cycles");

void nsr_series_total(const NsrSeries *series, NsrPhase phase, NsrBatch *total)
{
    *total = (NsrBatch){0};
    for (int i = 0; i < series->cycles; i++) {
        const NsrBatch *batch = &series->batches[phase][i];

        total->sum += batch->sum;
        total->weight += batch->weight;
        nsr_histogram_merge(&total->samples, &batch->samples);
    }
}

static void leave_out(NsrBatch *total, const NsrBatch *batch)
{
    total->sum -= batch->sum;
    total->weight -= batch->weight;
    nsr_histogram_remove(&total->samples, &batch->samples);
}

static double evaluate(const NsrBatch totals[NSR_PHASES], NsrStatistic statistic, bool rate)
{
    const NsrBatch *isolated = &totals[NSR_ISOLATED], *loaded = &totals[NSR_LOADED];
    double mean = isolated->sum / isolated->weight;

    if (statistic == NSR_ISOLATED_MEAN)
        return mean;
    if (statistic == NSR_TAIL_IMPACT)
        return nsr_histogram_quantile(&loaded->samples, 0.99) /
               nsr_histogram_quantile(&isolated->samples, 0.99);

    double ratio = loaded->sum / loaded->weight / mean;

    return rate ? 1 / ratio : ratio;
}

NsrEstimate nsr_series_estimate(const NsrSeries *series, NsrStatistic statistic)
{
    int n = series->cycles;
    NsrBatch totals[NSR_PHASES];
    double logs[NSR_MAX_CYCLES], centre = 0, squares = 0;

    nsr_series_total(series, NSR_ISOLATED, &totals[NSR_ISOLATED]);
    nsr_series_total(series, NSR_LOADED, &totals[NSR_LOADED]);

    double value = evaluate(totals, statistic, series->rate);

    if (n < 2)
        return (NsrEstimate){value, NAN, NAN};
    for (int i = 0; i < n; i++) {
        NsrBatch rest[NSR_PHASES] = {totals[NSR_ISOLATED], totals[NSR_LOADED]};

        for (int phase = 0; phase < NSR_PHASES; phase++)
            leave_out(&rest[phase], &series->batches[phase][i]);
        logs[i] = log(evaluate(rest, statistic, series->rate));
        centre += logs[i] / n;
    }
    for (int i = 0; i < n; i++)
        squares += (logs[i] - centre) * (logs[i] - centre);

    double margin = exp(student[n - 2] * sqrt(squares * (n - 1) / n));

    return (NsrEstimate){value, value / margin, value * margin};
}

static bool within(const NsrSeries *series, NsrStatistic statistic, double precision)
{
    NsrEstimate estimate = nsr_series_estimate(series, statistic);

    return estimate.high <= estimate.value * (1 + precision);
}

bool nsr_series_converged(const NsrSeries *series, double precision)
{
    if (series->cycles < NSR_MIN_CYCLES)
        return false;
    if (!series->paired)
        return within(series, NSR_ISOLATED_MEAN, precision);
    return within(series, NSR_MEAN_IMPACT, precision) &&
           within(series, NSR_TAIL_IMPACT, TAIL_SLACK * precision);
}
