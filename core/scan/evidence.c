#include "scan/evidence.h"

#include "model/metric.h"
#include "util/array.h"
#include "util/stats.h"

#include <math.h>

#define SIGMAS 3.0
/* However much the peers scatter, these shares of their median are slow. */
#define LEAST_BANDWIDTH_RATIO 0.5
#define LEAST_LATENCY_RATIO 0.05
/* Each uplink on a path is one more switch, which may add this share of a neighbour's latency. */
#define LATENCY_PER_UPLINK 0.25

/* With fewer hosts than this on a switch, all of them being slow is no reason to blame the switch. */
enum { LEAST_FOR_A_SWITCH = 3 };

static void evidence_free(gpointer data)
{
    NsScanEvidence *evidence = data;

    ns_fabric_free(evidence->fabric);
    g_ptr_array_unref(evidence->pairs);
    g_hash_table_unref(evidence->by_end);
    g_free(evidence);
}

static void enter_meeting(NsScanEvidence *evidence, const NsMeeting *meeting)
{
    NsPart *a = ns_fabric_end(evidence->fabric, meeting, 0), *b = ns_fabric_end(evidence->fabric, meeting, 1);

    if (!a || !b || a == b)
        return;

    NsPair *pair = ns_pair_table_get(evidence->by_end, a->index, b->index);
    const gboolean swapped = a->index > b->index;
    if (!pair) {
        pair = g_new0(NsPair, 1);
        pair->ends[swapped] = a;
        pair->ends[!swapped] = b;
        g_ptr_array_add(evidence->pairs, pair);
        ns_pair_table_put(evidence->by_end, a->index, b->index, pair);
    }
    pair->meetings++;
    pair->confirmed |= meeting->stage == NS_SCAN_CONFIRM;
    if (meeting->fault) {
        pair->fault = meeting->fault;
        return;
    }

    const double scores[NS_ASPECTS] = {meeting->bandwidth[swapped], meeting->bandwidth[!swapped],
                                       1 / meeting->latency};
    for (NsAspect aspect = 0; aspect < NS_ASPECTS; aspect++) {
        pair->best[aspect] = MAX(pair->best[aspect], scores[aspect]);
        if (meeting->stage == NS_SCAN_SURVEY)
            pair->surveyed[aspect] = MAX(pair->surveyed[aspect], scores[aspect]);
    }
}

/* Only the survey sets the yardsticks: later stages would move the ones that chose them. */
static void credit_ends(const NsPair *pair)
{
    const NsPath ends_only = {{pair->ends[0], pair->ends[1]}, 2, 1};

    for (guint side = 0; side < 2; side++)
        for (NsAspect aspect = 0; aspect < NS_ASPECTS; aspect++) {
            double *best = &pair->ends[side]->surveyed[ns_path_aspect(&ends_only, side, aspect)];

            *best = MAX(*best, pair->surveyed[aspect]);
        }
}

static void collect_peers(const NsFabric *fabric, GArray *bandwidths, GArray *latencies)
{
    NS_EACH (const NsPart, part, fabric->parts)
        for (NsAspect aspect = 0; aspect < NS_ASPECTS; aspect++)
            if (part->surveyed[aspect] > 0)
                g_array_append_vals(aspect == NS_LATENCY ? latencies : bandwidths, &part->surveyed[aspect],
                                    1);
}

/* Returns the least score that the user's fixed limits allow, or 0. */
static double floor_of(const NsScan *scan, const char *rail, NsAspect aspect)
{
    const NsMetric row = {
        .name = aspect == NS_LATENCY ? "latency" : "bandwidth", .size = NS_NO_SIZE, .device = rail};
    double least = 0;

    NS_EACH_VALUE (const NsLimit, limit, scan->limits)
        if (limit->kind == NS_LIMIT_FIXED && !limit->warn && ns_limit_covers(limit, &row))
            least = fmax(least, aspect == NS_LATENCY ? 1 / limit->max : limit->min);
    return least;
}

static NsYardstick draw_yardstick(GArray *peers, double ratio, double least_ratio, double user_floor)
{
    if (!peers->len)
        return (NsYardstick){.ratio = ratio};

    const NsSpread spread = ns_spread_of_good((const double *)(void *)peers->data, peers->len, TRUE);
    const double scattered = MAX(least_ratio, 1 - SIGMAS * spread.sigma / spread.centre);
    /* A limit that the median misses fails the whole fabric, and singles out no part of it. */
    return (NsYardstick){spread.centre, MIN(ratio, scattered), spread.centre >= user_floor ? user_floor : 0,
                         spread.centre};
}

/* On busy nodes a latency jumps by multiples, which each end's best hides. Pairs of two quick ends show it:
 * the line goes twice as far out, by ratio, as the slowest eighth of them, and a single odd pair does not
 * move it. */
static void allow_for_jitter(NsScanEvidence *evidence)
{
    NsYardstick *yardstick = &evidence->yardsticks[NS_LATENCY];
    const double line = yardstick->centre * yardstick->ratio;
    g_autofree double *scores = g_new(double, evidence->pairs->len);
    guint count = 0;

    NS_EACH (const NsPair, pair, evidence->pairs)
        if (pair->surveyed[NS_LATENCY] > 0 && pair->ends[0]->parent == pair->ends[1]->parent &&
            MIN(pair->ends[0]->surveyed[NS_LATENCY], pair->ends[1]->surveyed[NS_LATENCY]) >= line)
            scores[count++] = pair->surveyed[NS_LATENCY];
    if (count < 2)
        return;

    const double share = ns_nth_lowest(scores, count, MAX(1, count / 8)) / yardstick->centre;
    yardstick->ratio = MIN(yardstick->ratio, MAX(LEAST_LATENCY_RATIO, share * share));
}

static void find_usual(NsScanEvidence *evidence, NsAspect aspect)
{
    NsYardstick *yardstick = &evidence->yardsticks[aspect];
    g_autofree double *fast = g_new(double, evidence->pairs->len);
    guint count = 0;

    NS_EACH (const NsPair, pair, evidence->pairs)
        if (pair->surveyed[aspect] >= yardstick->centre * yardstick->ratio)
            fast[count++] = pair->surveyed[aspect];
    if (count)
        yardstick->usual = fmin(yardstick->centre, ns_median(fast, count));
}

static void draw_yardsticks(const NsScan *scan, const GPtrArray *all, NsScanEvidence *evidence)
{
    g_autoptr(GArray) bandwidths = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) latencies = g_array_new(FALSE, FALSE, sizeof(double));
    const char *rail = evidence->fabric->rail;

    /* Rails may differ by design, but the only pair on a rail has no other peers. */
    NS_EACH (const NsScanEvidence, other, all)
        if (other == evidence || evidence->fabric->ends == 2)
            collect_peers(other->fabric, bandwidths, latencies);
    evidence->yardsticks[NS_SENDING] = evidence->yardsticks[NS_RECEIVING] = draw_yardstick(
        bandwidths, 1 - scan->tolerance, LEAST_BANDWIDTH_RATIO, floor_of(scan, rail, NS_SENDING));
    evidence->yardsticks[NS_LATENCY] = draw_yardstick(latencies, 1 / (1 + scan->latency_tolerance),
                                                      LEAST_LATENCY_RATIO, floor_of(scan, rail, NS_LATENCY));
    allow_for_jitter(evidence);
    for (NsAspect aspect = 0; aspect < NS_ASPECTS; aspect++)
        find_usual(evidence, aspect);
}

/* Tells whether a pair misses the user's limit, or falls too far short of `expected`. */
static gboolean falls_short(const NsScanEvidence *evidence, const NsPair *pair, const NsPath *path,
                            NsAspect aspect, double expected)
{
    const NsYardstick *yardstick = &evidence->yardsticks[aspect];
    const double allowance = aspect == NS_LATENCY ? 1 + LATENCY_PER_UPLINK * (path->length - 2) : 1;
    const double score = pair->best[aspect];

    return score <= 0 || score < yardstick->floor || score * allowance < expected * yardstick->ratio;
}

gboolean ns_pair_is_slow(const NsScanEvidence *evidence, const NsPair *pair, NsAspect aspect)
{
    const NsPath path = ns_path_between(pair->ends[0], pair->ends[1]);

    return falls_short(evidence, pair, &path, aspect, evidence->yardsticks[aspect].centre);
}

static void credit_parts(const NsScanEvidence *evidence, const NsPair *pair)
{
    const NsPath path = ns_path_between(pair->ends[0], pair->ends[1]);

    for (NsAspect aspect = 0; aspect < NS_ASPECTS; aspect++) {
        const gboolean fast =
            !falls_short(evidence, pair, &path, aspect, evidence->yardsticks[aspect].centre);

        for (guint step = 0; step < path.length; step++) {
            NsPart *part = path.parts[step];
            const NsAspect own = ns_path_aspect(&path, step, aspect);

            part->pairs += aspect == 0;
            part->best[own] = MAX(part->best[own], pair->best[aspect]);
            part->cleared[own] |= fast;
        }
    }
}

GPtrArray *ns_evidence_of(const NsScan *scan)
{
    g_autoptr(GPtrArray) fabrics = ns_fabrics_of(scan);
    GPtrArray *all = g_ptr_array_new_with_free_func(evidence_free);

    g_ptr_array_set_free_func(fabrics, NULL);
    NS_EACH (NsFabric, fabric, fabrics) {
        NsScanEvidence *evidence = g_new0(NsScanEvidence, 1);

        evidence->fabric = fabric;
        evidence->pairs = g_ptr_array_new_with_free_func(g_free);
        evidence->by_end = ns_pair_table_new();
        NS_EACH_VALUE (const NsMeeting, meeting, scan->meetings)
            enter_meeting(evidence, meeting);
        NS_EACH (const NsPair, pair, evidence->pairs)
            credit_ends(pair);
        g_ptr_array_add(all, evidence);
    }
    NS_EACH (NsScanEvidence, evidence, all) {
        draw_yardsticks(scan, all, evidence);
        NS_EACH (const NsPair, pair, evidence->pairs)
            credit_parts(evidence, pair);
    }
    return all;
}

gboolean ns_evidence_is_void(const NsScanEvidence *evidence)
{
    return evidence->yardsticks[NS_SENDING].centre <= 0 && evidence->fabric->ends > 2;
}

gboolean ns_part_is_clear(const NsPart *part)
{
    return part->cleared[NS_SENDING] && part->cleared[NS_RECEIVING] && part->cleared[NS_LATENCY];
}

gboolean ns_part_is_dark(const NsFabric *fabric, const NsPart *part)
{
    if (!part->parent || part->count < LEAST_FOR_A_SWITCH || ns_part_is_clear(part))
        return FALSE;
    for (guint i = part->first; i < part->first + part->count; i++)
        if (ns_part_is_clear(ns_fabric_part(fabric, i)))
            return FALSE;
    return TRUE;
}

static gboolean has_clear_path(const NsPair *pair)
{
    const NsPath path = ns_path_between(pair->ends[0], pair->ends[1]);

    for (guint step = 0; step < path.length; step++)
        if (!ns_part_is_clear(path.parts[step]))
            return FALSE;
    return TRUE;
}

gboolean ns_pair_is_odd(const NsScanEvidence *evidence, const NsPair *pair)
{
    const NsPath path = ns_path_between(pair->ends[0], pair->ends[1]);

    if (!has_clear_path(pair))
        return FALSE;
    /* A part that only just cleared the line must not get its healthy partners blamed. */
    for (NsAspect aspect = 0; aspect < NS_ASPECTS; aspect++) {
        double weakest = evidence->yardsticks[aspect].usual;

        for (guint step = 0; step < path.length; step++)
            weakest = MIN(weakest, path.parts[step]->best[ns_path_aspect(&path, step, aspect)]);
        if (falls_short(evidence, pair, &path, aspect, weakest))
            return TRUE;
    }
    return pair->fault != NULL;
}
