/* histogram.h: durations in a fixed-size log-scale histogram.
 *
 * Buckets are 1 ns wide up to 128 ns, then 64 to each doubling, up to 2^40 ns (18 minutes); the last bucket
 * takes anything longer. Zeroed memory is an empty histogram, and histograms merge by adding their counts.
 */
#pragma once
#include <stddef.h>
#include <stdint.h>

#define NSR_HISTOGRAM_STEPS 64
#define NSR_HISTOGRAM_BUCKETS ((size_t)35 * NSR_HISTOGRAM_STEPS)

typedef struct {
    uint64_t counts[NSR_HISTOGRAM_BUCKETS];
} NsrHistogram;

void nsr_histogram_add(NsrHistogram *histogram, double seconds);
void nsr_histogram_merge(NsrHistogram *into, const NsrHistogram *from);

/* Undoes a merge. */
void nsr_histogram_remove(NsrHistogram *from, const NsrHistogram *part);

uint64_t nsr_histogram_count(const NsrHistogram *histogram);

/* Returns the seconds within which this fraction of the samples lie, or NAN if there are none. The result is
 * in the same bucket as the exact nearest-rank value, so it is within 1/64 of it, or within 1 ns. */
double nsr_histogram_quantile(const NsrHistogram *histogram, double fraction);

/* Returns the nanoseconds at which a bucket starts, which is where the one before it ends. */
uint64_t nsr_histogram_edge(size_t bucket);
