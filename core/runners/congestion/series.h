/* series.h: one canary's measurements, cycle by cycle, and the estimates that follow from them.
 *
 * Iterations that follow each other are far from independent, so the unit of an interval is the cycle: one
 * quiet and one loaded turn over the same rings.
 */
#pragma once
#include "runners/histogram.h"

#include <stdbool.h>

#define NSR_MIN_CYCLES 6
#define NSR_MAX_CYCLES 24

typedef enum { NSR_ISOLATED, NSR_LOADED, NSR_PHASES } NsrPhase;

/* One turn of all ranks. Batches merge by adding. */
typedef struct {
    double sum, weight; /* of block values, whose mean is sum / weight */
    NsrHistogram samples;
} NsrBatch;

typedef struct {
    bool rate;   /* block values are rates, so that less is worse. Samples are always times */
    bool paired; /* there are loaded batches too */
    int cycles;
    NsrBatch batches[NSR_PHASES][NSR_MAX_CYCLES];
} NsrSeries;

typedef enum {
    NSR_ISOLATED_MEAN,
    NSR_MEAN_IMPACT, /* how many times worse the mean is under load; needs a paired series */
    NSR_TAIL_IMPACT, /* the same for the 99th percentile */
} NsrStatistic;

typedef struct {
    double value;
    double low, high; /* the 95% confidence interval; NAN with a single cycle */
} NsrEstimate;

void nsr_series_total(const NsrSeries *series, NsrPhase phase, NsrBatch *total);

/* The interval is Student's, around the logarithm, with the error of a jackknife that leaves out one cycle at
 * a time. The series needs at least one cycle. */
NsrEstimate nsr_series_estimate(const NsrSeries *series, NsrStatistic statistic);

/* Tells whether there are NSR_MIN_CYCLES, and the interval of the mean's impact (or, unpaired, of the mean)
 * lies within `precision` of its value, and that of the tail's impact within four times as much. */
bool nsr_series_converged(const NsrSeries *series, double precision);
