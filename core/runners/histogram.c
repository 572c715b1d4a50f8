#include "runners/histogram.h"

#include <math.h>

enum { STEP_BITS = 6 };
_Static_assert(1 << STEP_BITS == NSR_HISTOGRAM_STEPS, "STEP_BITS must match NSR_HISTOGRAM_STEPS");

uint64_t nsr_histogram_edge(size_t bucket)
{
    if (bucket < NSR_HISTOGRAM_STEPS)
        return bucket;
    return (uint64_t)(NSR_HISTOGRAM_STEPS + bucket % NSR_HISTOGRAM_STEPS)
           << (bucket / NSR_HISTOGRAM_STEPS - 1);
}

static size_t bucket_of(double nanoseconds)
{
    if (!(nanoseconds > 0))
        return 0;
    if (nanoseconds >= (double)nsr_histogram_edge(NSR_HISTOGRAM_BUCKETS))
        return NSR_HISTOGRAM_BUCKETS - 1;

    uint64_t whole = (uint64_t)nanoseconds;
    int shift = 63 - __builtin_clzll(whole | NSR_HISTOGRAM_STEPS) - STEP_BITS;

    return (size_t)shift * NSR_HISTOGRAM_STEPS + (size_t)(whole >> shift);
}

void nsr_histogram_add(NsrHistogram *histogram, double seconds)
{
    histogram->counts[bucket_of(seconds * 1e9)]++;
}

void nsr_histogram_merge(NsrHistogram *into, const NsrHistogram *from)
{
    for (size_t i = 0; i < NSR_HISTOGRAM_BUCKETS; i++)
        into->counts[i] += from->counts[i];
}

void nsr_histogram_remove(NsrHistogram *from, const NsrHistogram *part)
{
    for (size_t i = 0; i < NSR_HISTOGRAM_BUCKETS; i++)
        from->counts[i] -= part->counts[i];
}

uint64_t nsr_histogram_count(const NsrHistogram *histogram)
{
    uint64_t count = 0;

    for (size_t i = 0; i < NSR_HISTOGRAM_BUCKETS; i++)
        count += histogram->counts[i];
    return count;
}

double nsr_histogram_quantile(const NsrHistogram *histogram, double fraction)
{
    double wanted = fraction * (double)nsr_histogram_count(histogram);
    double below = 0;

    for (size_t i = 0; i < NSR_HISTOGRAM_BUCKETS; i++) {
        double here = (double)histogram->counts[i];

        if (here > 0 && below + here >= wanted) {
            double start = (double)nsr_histogram_edge(i);
            double width = (double)nsr_histogram_edge(i + 1) - start;

            return (start + width * (wanted - below) / here) * 1e-9;
        }
        below += here;
    }
    return NAN;
}
