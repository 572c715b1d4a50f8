/* canary.h: the measured traffic, defined as GPCNeT defines it. Needs MPI. */
#pragma once
#include "runners/congestion/budget.h"
#include "runners/congestion/series.h"
#include "runners/congestion/team.h"

typedef struct NsrRing NsrRing;

typedef enum { NSR_RANDOM_RING, NSR_NATURAL_RING, NSR_COLLECTIVE } NsrShape;

typedef struct {
    const char *title;       /* GPCNeT's name for the row */
    const char *size_option; /* the one that sets its message */
    void (*iterate)(const NsrRing *ring);
    NsrShape shape;
    int warmup, iterations; /* of a full block */
    int least;              /* the iterations below which a block may read high; 0 if any number will do */
    bool rate;              /* it reports the bytes that a rank sends a second, and not a time */
    bool one_sided;
} NsrCanary;

extern const NsrCanary nsr_canaries[NSR_CANARIES];

/* Returns the bytes of a canary's message. */
size_t nsr_canary_message(const NsrJob *job, int id);

/* Returns the bytes that a rank sends in one iteration of a rate canary, in a slice of this size. */
double nsr_canary_bytes(const NsrJob *job, int id, int slice_size);

/* What the wanted canaries need of a slice's window; 0 for none. */
size_t nsr_canary_window_bytes(const NsrJob *job, const bool wanted[NSR_CANARIES]);

/* One rank's view of a canary in one phase, over all its turns. Values are seconds, or bytes a second. */
typedef struct {
    double sum, weight; /* of this rank's block values */
    double min, max;
    double worst_sum, worst_weight; /* of each block's worst value on any rank */

    int iterations; /* of the next block */
    bool calibrated;
    double paced_seconds, paced_iterations; /* on the slowest rank */
} NsrTally;

/* A canary rank's buffers, rings and tallies. */
typedef struct NsrCanaries NsrCanaries;

/* widest is the size of the largest slice. Returns NULL after an error record. */
NsrCanaries *nsr_canaries_new(const NsrJob *job, const NsrSettings *settings, const NsrTeam *team,
                              int widest);
void nsr_canaries_free(NsrCanaries *canaries); /* accepts NULL */

/* Runs blocks for about the turn's seconds, and at least one, adding this rank's part to the batch. Both
 * phases of a cycle start at the same ring. Collective over all canary ranks. */
void nsr_canaries_turn(NsrCanaries *canaries, int id, NsrPhase phase, int cycle, NsrTurn turn,
                       NsrBatch *batch);

const NsrTally *nsr_canaries_tally(const NsrCanaries *canaries, int id, NsrPhase phase);
