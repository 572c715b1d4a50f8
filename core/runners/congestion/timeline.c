#include "runners/congestion/timeline.h"

#include <math.h>

static double bin_seconds(const NsrTimeline *timeline)
{
    return 1e-3 * (double)(1LL << timeline->doublings);
}

static void widen(NsrTimeline *timeline)
{
    for (int i = 0; i < NSR_TIMELINE_BINS; i++)
        timeline->bytes[i] =
            2 * i < NSR_TIMELINE_BINS ? timeline->bytes[2 * i] + timeline->bytes[2 * i + 1] : 0;
    timeline->doublings++;
}

void nsr_timeline_add(NsrTimeline *timeline, double time, double bytes)
{
    while (time / bin_seconds(timeline) >= NSR_TIMELINE_BINS)
        widen(timeline);
    timeline->bytes[(int)(time / bin_seconds(timeline))] += bytes;
}

double nsr_timeline_bytes(const NsrTimeline *timeline, NsrSpan span)
{
    double first = fmin(span.start / bin_seconds(timeline), NSR_TIMELINE_BINS);
    double last = fmin(span.end / bin_seconds(timeline), NSR_TIMELINE_BINS);
    double bytes = 0;

    for (int i = (int)first; i < last; i++)
        bytes += timeline->bytes[i] * (fmin(last, i + 1) - fmax(first, i));
    return bytes;
}
