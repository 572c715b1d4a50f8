#include "runners/rdma/samples.h"

#include <stdlib.h>

#define LEFT_OUT 2

static int compare_samples(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;

    return (x > y) - (x < y);
}

NsrLatency nsr_samples_summarise(double *samples, size_t count)
{
    const size_t kept = count > 2 * LEFT_OUT ? count - LEFT_OUT : count;
    const size_t tail = (kept * 99 + 99) / 100;

    qsort(samples, count, sizeof *samples, compare_samples);
    return (NsrLatency){
        .median = (samples[(kept - 1) / 2] + samples[kept / 2]) / 2,
        .p99 = samples[tail < count ? tail : count - 1],
    };
}
