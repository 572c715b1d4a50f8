#include "runners/congestion/proof.h"

#include <math.h>
#include <stdio.h>

#define HELD_RATE (1.0 / 3)
#define HELD_TIME 0.9
#define NEAR_ONE 1.2
#define LIGHT_RATE 0.2
#define SMALL_PART 0.5
#define PROVES_LITTLE "a factor near 1 proves little"

void nsr_delivery_add(NsrDelivery *total, const NsrDelivery *more)
{
    total->seconds += more->seconds;
    for (int i = 0; i < NSR_CONGESTORS; i++)
        total->bytes[i] += more->bytes[i];
}

double nsr_delivery_rate(const NsrDelivery *delivery)
{
    double bytes = 0;

    for (int i = 0; i < NSR_CONGESTORS; i++)
        bytes += delivery->bytes[i];
    return delivery->seconds > 0 ? bytes / delivery->seconds : 0;
}

NsrDelivery nsr_proof_total(const NsrProof *proof)
{
    NsrDelivery total = {0};

    for (int i = 0; i < proof->turn_count; i++)
        nsr_delivery_add(&total, &proof->turns[i]);
    return total;
}

static bool holds(const NsrDelivery *turn, const bool ran[NSR_CONGESTORS], double usual)
{
    for (int i = 0; i < NSR_CONGESTORS; i++)
        if (ran[i] && turn->bytes[i] <= 0)
            return false;
    return nsr_delivery_rate(turn) >= HELD_RATE * usual;
}

double nsr_proof_held(const NsrProof *proof, const bool ran[NSR_CONGESTORS])
{
    NsrDelivery total = nsr_proof_total(proof);
    double usual = fmax(nsr_delivery_rate(&proof->ramps), nsr_delivery_rate(&total));
    double seconds = 0;

    for (int i = 0; i < proof->turn_count; i++)
        if (holds(&proof->turns[i], ran, usual))
            seconds += proof->turns[i].seconds;
    return total.seconds > 0 ? seconds / total.seconds : 0;
}

bool nsr_doubt_held(double held, char *text, size_t size)
{
    if (held >= HELD_TIME)
        return false;
    snprintf(text, size,
             "the load did not hold: the congestors stalled or slowed for %.0f%% of the time, so %s",
             100 * (1 - held), PROVES_LITTLE);
    return true;
}

static bool explain_light(const NsrEvidence *evidence, char *text, size_t size)
{
    if (evidence->switches == 1)
        snprintf(text, size, "all %d nodes are on one switch", evidence->nodes);
    else if (evidence->nodes < SMALL_PART * evidence->fabric_nodes)
        snprintf(text, size, "the job has only %d of the fabric's %d nodes", evidence->nodes,
                 evidence->fabric_nodes);
    else if (evidence->smallest_team < 3)
        snprintf(text, size, "with %d nodes, a congestor is only one pair", evidence->nodes);
    else if (evidence->busiest_node < LIGHT_RATE * evidence->node_rate)
        snprintf(text, size,
                 "its busiest link carried %.2g%% of what a node can send (run more tasks per node)",
                 100 * evidence->busiest_node / evidence->node_rate);
    else
        return false;
    return true;
}

bool nsr_doubt_light(const NsrEvidence *evidence, char *text, size_t size)
{
    bool showed = evidence->worst_factor >= NEAR_ONE;
    char reason[128];

    if (explain_light(evidence, reason, sizeof reason))
        snprintf(text, size, "%s: %s, so %s",
                 showed ? "the load was light" : "the load was too light to judge", reason, PROVES_LITTLE);
    else if (!showed && evidence->fabric_nodes == 0)
        snprintf(text, size,
                 "the fabric's size is unknown (set fabric_nodes): unless these %d nodes are most of it, %s",
                 evidence->nodes, PROVES_LITTLE);
    else
        return false;
    return true;
}
