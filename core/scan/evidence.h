/* evidence.h: what the measurements say about each part of a fabric.
 *
 * Competing traffic and noise on a node only ever slow a pair down. So a pair is as good as its best
 * measurement, and one fast pair clears every part that it crosses. A score is higher when better: MB/s, or
 * the reciprocal of a latency; it is 0 for a pair that gave no figure.
 */
#pragma once
#include "scan/fabric.h"

typedef struct {
    NsPart *ends[2];
    double best[NS_ASPECTS];
    double surveyed[NS_ASPECTS]; /* the best of the survey alone */
    guint meetings;
    gboolean confirmed; /* it met in the last stage */
    const char *fault;  /* of any meeting */
} NsPair;

/* How good a score must be. */
typedef struct {
    double centre; /* the peers' median; 0 if nothing was measured */
    double ratio;  /* the share of it that is still fast */
    double floor;  /* the user's limit, where the peers meet it; else 0 */
    double usual;  /* the median of the fast pairs, which is below the centre: that takes each end's best */
} NsYardstick;

typedef struct {
    NsFabric *fabric;
    GPtrArray *pairs;   /* NsPair, in the order of their first meetings */
    GHashTable *by_end; /* the same, in a pair table of their ends' indexes */
    NsYardstick yardsticks[NS_ASPECTS];
} NsScanEvidence;

/* Returns an NsScanEvidence for each of the scan's fabrics. */
GPtrArray *ns_evidence_of(const NsScan *scan);

/* Tells whether no pair gave a figure although there are several: then no part stands out. */
gboolean ns_evidence_is_void(const NsScanEvidence *evidence);

gboolean ns_part_is_clear(const NsPart *part); /* in every aspect */

/* Tells whether a part is a switch of which neither the uplink nor any of several ends is clear. */
gboolean ns_part_is_dark(const NsFabric *fabric, const NsPart *part);

gboolean ns_pair_is_slow(const NsScanEvidence *evidence, const NsPair *pair, NsAspect aspect);

/* Tells whether a pair failed, or is slower than its parts, all of them clear, can account for. */
gboolean ns_pair_is_odd(const NsScanEvidence *evidence, const NsPair *pair);
