/* trial.h: one rank's state over a congestion test, and the phases that fill it. Needs MPI. */
#pragma once
#include "runners/congestion/canary.h"
#include "runners/congestion/congestor.h"
#include "runners/congestion/proof.h"

typedef struct {
    const NsrJob *job;
    NsrSettings asked;
    NsrSettings settings; /* without the patterns that cannot run */
    bool lacks_one_sided;
    NsrSeating seating;
    NsrTeam team;
    NsrCanaries *canaries; /* NULL unless this rank is one */
    NsrLoad *load;         /* NULL unless this rank is a congestor */

    /* What was measured. Only rank 0 has it. */
    NsrSeries *series; /* by canary */
    NsrProof *proof;
    NsrDelivery during[NSR_CANARIES];
    NsrDelivery alone[NSR_CONGESTORS];
} NsrTrial;

/* All of these are collective over all ranks. */

/* Runs every congestor once, so that its connections are made before anything depends on the clock. */
void nsr_trial_connect(NsrTrial *trial);

/* Runs each congestor by itself. */
void nsr_trial_alone(NsrTrial *trial);

/* Runs all congestors for the duration. */
void nsr_trial_load(NsrTrial *trial);

/* Runs cycles until every canary has converged or the budget is spent. */
void nsr_trial_measure(NsrTrial *trial);
