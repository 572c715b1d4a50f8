#include "runners/record.h"

#ifdef NSR_HAVE_MPI
#include "runners/congestion/spread.h"

#include <math.h>

/* Takes one reduction for each host, so that no rank holds a value for every other. */
static void find_worst_hosts(NsrSpread *spread, const NsrSeating *seating, double badness)
{
    while (spread->host_count < NSR_WORST_HOSTS) {
        struct {
            double badness;
            int node;
        } worst = {badness, seating->mine};

        MPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_DOUBLE_INT, MPI_MAXLOC, MPI_COMM_WORLD);
        if (isinf(worst.badness))
            return;
        spread->hosts[spread->host_count].name = seating->hosts[worst.node];
        spread->hosts[spread->host_count++].mean = fabs(worst.badness);
        if (worst.node == seating->mine)
            badness = -INFINITY;
    }
}

NsrSpread nsr_spread_gather(const NsrTrial *trial, int id, NsrPhase phase)
{
    enum { NEGATED_MIN, MAX, WORST, ITERATIONS, FIGURES };
    const NsrCanary *canary = &nsr_canaries[id];
    const NsrTally *tally = trial->canaries ? nsr_canaries_tally(trial->canaries, id, phase) : NULL;
    double most[FIGURES] = {-INFINITY, -INFINITY, -INFINITY}, badness = -INFINITY;
    /* A collective has no rings: a rank's one block value is that of the whole test. */
    bool whole = canary->shape == NSR_COLLECTIVE;

    if (tally && tally->weight > 0) {
        double mean = tally->sum / tally->weight;

        most[NEGATED_MIN] = whole ? -mean : -tally->min;
        most[MAX] = whole ? mean : tally->max;
        most[WORST] = tally->worst_sum / tally->worst_weight;
        most[ITERATIONS] = tally->iterations;
        badness = canary->rate ? -mean : mean;
    }
    MPI_Allreduce(MPI_IN_PLACE, most, FIGURES, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);

    NsrSpread spread = {.min = -most[NEGATED_MIN],
                        .max = most[MAX],
                        .worst = most[WORST],
                        .iterations = (int)most[ITERATIONS]};

    find_worst_hosts(&spread, &trial->seating, badness);
    if (whole)
        spread.worst = spread.hosts[0].mean;
    return spread;
}
#endif
