/* proof.h: the evidence that there was a load, and the reasons to doubt that it was enough. */
#pragma once
#include "runners/congestion/patterns.h"
#include "runners/congestion/series.h"

#define NSR_MAX_TURNS (NSR_MAX_CYCLES * NSR_CANARIES)

/* What the congestors delivered over some time. */
typedef struct {
    double seconds;
    double bytes[NSR_CONGESTORS];
} NsrDelivery;

void nsr_delivery_add(NsrDelivery *total, const NsrDelivery *more);
double nsr_delivery_rate(const NsrDelivery *delivery); /* bytes a second of all congestors; 0 over no time */

typedef struct {
    NsrDelivery ramps;                /* just before the canaries started */
    NsrDelivery turns[NSR_MAX_TURNS]; /* while they measured; in load mode, equal parts of the duration */
    int turn_count;
} NsrProof;

NsrDelivery nsr_proof_total(const NsrProof *proof);

/* Returns the part of the turns' time during which the load held: every congestor that ran delivered
 * something, and together they reached a third of their usual rate, that of the ramps or of all turns,
 * whichever is higher. Canaries that share a link with the load rightly take some of it. */
double nsr_proof_held(const NsrProof *proof, const bool ran[NSR_CONGESTORS]);

typedef struct {
    int nodes;
    int smallest_team;   /* in nodes */
    int switches;        /* 0 if unknown */
    int fabric_nodes;    /* 0 if unknown */
    double busiest_node; /* the most bytes a second that the load put through one node's link */
    double node_rate;    /* what an isolated canary node sent; 0 if no canary measured that */
    double worst_factor; /* of the means */
} NsrEvidence;

/* Writes a sentence that says why a factor near 1 proves little. Returns false if there is no such reason. */
bool nsr_doubt_light(const NsrEvidence *evidence, char *text, size_t size);
bool nsr_doubt_held(double held, char *text, size_t size);
