#include "scan/summary.h"

#include "model/metric.h"
#include "runners/spec.h"
#include "util/array.h"
#include "util/text.h"
#include "util/words.h"

static void lower_to(double *worst, const double scores[NS_ASPECTS], NsAspect aspect)
{
    for (NsAspect each = 0; each < NS_ASPECTS; each++)
        if ((each == NS_LATENCY) == (aspect == NS_LATENCY) && scores[each] > 0 &&
            (*worst <= 0 || scores[each] < *worst))
            *worst = scores[each];
}

double ns_evidence_worst(const NsScanEvidence *evidence, NsAspect aspect)
{
    double worst = 0;

    NS_EACH (const NsPart, part, evidence->fabric->parts)
        lower_to(&worst, part->best, aspect);
    NS_EACH (const NsPair, pair, evidence->pairs)
        if (pair->confirmed && ns_pair_is_odd(evidence, pair))
            lower_to(&worst, pair->best, aspect);
    return worst;
}

static void add_metric(GArray *metrics, const char *name, const char *rail, double value)
{
    const NsrMetricSpec *spec = nsr_builtin_metric(nsr_builtin_find("scan"), name);
    const NsBetter better = spec->better == NSR_NEUTRAL           ? NS_BETTER_UNKNOWN
                            : spec->better == NSR_LOWER_IS_BETTER ? NS_BETTER_LOWER
                                                                  : NS_BETTER_HIGHER;
    const NsMetric metric = {g_intern_string(name),       NS_NO_SIZE, rail, value,
                             g_intern_string(spec->unit), better};

    g_array_append_val(metrics, metric);
}

static guint count_pairs(const GPtrArray *all)
{
    guint pairs = 0;

    NS_EACH (const NsScanEvidence, evidence, all)
        pairs += evidence->pairs->len;
    return pairs;
}

void ns_scan_add_metrics(const NsScan *scan, const GPtrArray *all, GArray *metrics)
{
    NS_EACH (const NsScanEvidence, evidence, all) {
        const char *rail = evidence->fabric->rail;

        if (evidence->yardsticks[NS_SENDING].centre <= 0 || ns_evidence_worst(evidence, NS_SENDING) <= 0)
            continue;
        add_metric(metrics, "bandwidth", rail, ns_evidence_worst(evidence, NS_SENDING));
        add_metric(metrics, "latency", rail, 1 / ns_evidence_worst(evidence, NS_LATENCY));
        add_metric(metrics, "median_bandwidth", rail, evidence->yardsticks[NS_SENDING].centre);
        add_metric(metrics, "median_latency", rail, 1 / evidence->yardsticks[NS_LATENCY].centre);
    }
    add_metric(metrics, "pairs", NULL, count_pairs(all));
    add_metric(metrics, "rounds", NULL, scan->rounds);
    add_metric(metrics, "launches", NULL, scan->launches);
}

static char *fabric_gap(const NsScan *scan, const NsScanEvidence *evidence)
{
    const NsFabric *fabric = evidence->fabric;
    const char *on = fabric->rail ? " on " : "", *rail = fabric->rail ? fabric->rail : "";
    const NsPair *first = ns_pointer_at(evidence->pairs, 0);
    g_autoptr(NsHostlist) unmet = ns_hostlist_new();

    if (first && first->fault && evidence->yardsticks[NS_SENDING].centre <= 0)
        return g_strdup_printf("no pair could exchange data%s%s: %s", on, rail, first->fault);
    for (guint i = 0; i < fabric->ends; i++)
        if (!ns_fabric_part(fabric, i)->pairs)
            ns_hostlist_add(unmet, ns_hostlist_get(scan->hosts, ns_fabric_part(fabric, i)->host));

    g_autofree char *hosts = ns_hostlist_format(unmet);
    return *hosts ? g_strdup_printf("%s met no partner%s%s", hosts, on, rail) : NULL;
}

char *ns_scan_gap(const NsScan *scan, const GPtrArray *all)
{
    if (!all->len)
        return g_strdup(scan->rdma ? "there were no two ends to pair: it takes two nodes with active RDMA "
                                     "devices of the same name, or one node with two"
                                   : "fewer than two nodes were left to pair");
    NS_EACH (const NsScanEvidence, evidence, all) {
        char *gap = fabric_gap(scan, evidence);

        if (gap)
            return gap;
    }
    /* Such a host is on no rail, so no fabric misses it. */
    for (guint host = 0; scan->rdma && host < ns_hostlist_count(scan->hosts); host++)
        if (ns_scan_is_present(scan, host) && !scan->about[host].devices)
            return g_strdup_printf("the runner's output lacks the devices of %s",
                                   ns_hostlist_get(scan->hosts, host));
    return NULL;
}

static char *describe_coverage(const NsScan *scan, const GPtrArray *all)
{
    const guint pairs = count_pairs(all);
    guint64 possible = 0;
    guint partners = G_MAXUINT, uplinks = 0;
    GString *text = g_string_new(NULL);

    NS_EACH (const NsScanEvidence, evidence, all) {
        possible += (guint64)evidence->fabric->ends * (evidence->fabric->ends - 1) / 2;
        NS_EACH (const NsPart, part, evidence->fabric->parts) {
            uplinks += part->children && part->pairs;
            partners = part->children ? partners : MIN(partners, part->pairs);
        }
    }
    g_string_printf(text,
                    "tested %u of %" G_GUINT64_FORMAT
                    " pair%s over %s in %u round%s: each %s met at least %u partner%s",
                    pairs, possible, ns_plural(possible), scan->rdma ? "RDMA" : "MPI", scan->rounds,
                    ns_plural(scan->rounds), scan->rdma ? "device" : "node", partners, ns_plural(partners));
    if (uplinks)
        g_string_append_printf(text, ", and %u uplinks were crossed", uplinks);
    if (pairs < possible && !scan->full)
        g_string_append(text, ". A fault of a single pair can hide in the rest; --full tests them all");
    return g_string_free(text, FALSE);
}

/* The peers' median cannot tell a few fast ends from many slow ones. */
static void describe_leaders(const NsScanEvidence *evidence, GPtrArray *sentences)
{
    const NsYardstick *yardstick = &evidence->yardsticks[NS_SENDING];
    const guint ends = evidence->fabric->ends;
    guint leaders = 0;

    for (guint i = 0; i < ends; i++)
        leaders +=
            ns_fabric_part(evidence->fabric, i)->best[NS_SENDING] * yardstick->ratio > yardstick->centre;
    if (leaders >= MAX(2, ends / 10) && yardstick->floor <= 0)
        ns_words_addf(sentences,
                      "%u of %u ends are well above the median, so the rest may all be slow; a limit on "
                      "bandwidth would tell",
                      leaders, ends);
}

/* Left over from a later stage, or from judging a stored scan under tighter limits. */
static void describe_doubts(const NsScanEvidence *evidence, GPtrArray *sentences)
{
    guint doubts = 0;

    NS_EACH (const NsPair, pair, evidence->pairs)
        doubts += !pair->confirmed && !pair->fault && ns_pair_is_odd(evidence, pair);
    if (doubts)
        ns_words_addf(sentences,
                      "%u pair%s looked slow beside other traffic and had no turn alone; the nodes are fast "
                      "with others",
                      doubts, ns_plural(doubts));
}

static void describe_omissions(const NsScan *scan, GPtrArray *sentences)
{
    g_autoptr(NsHostlist) aside = ns_hostlist_new();

    for (guint host = 0; host < ns_hostlist_count(scan->hosts); host++)
        if (scan->about[host].set_aside)
            ns_hostlist_add(aside, ns_hostlist_get(scan->hosts, host));

    g_autofree char *hosts = ns_hostlist_format(aside);
    if (*hosts)
        ns_words_addf(sentences,
                      "%s had to be left out for the rest to start; scan them apart from each other", hosts);
}

static void describe_stray_devices(const NsScan *scan, GPtrArray *sentences)
{
    g_autoptr(GPtrArray) rails = ns_rails_of(scan);
    g_autoptr(NsHostlist) strays = ns_hostlist_new();

    for (guint host = 0; host < ns_hostlist_count(scan->hosts); host++) {
        g_auto(GStrv) devices = ns_scan_host_devices(&scan->about[host]);

        for (char **device = devices; *device; device++)
            if (ns_scan_is_present(scan, host) && !g_ptr_array_find(rails, g_intern_string(*device), NULL))
                ns_hostlist_add(strays, *device);
    }

    g_autofree char *names = ns_hostlist_join(strays);
    if (*names)
        ns_words_addf(sentences, "not judged, since fewer than half of the nodes have them active: %s",
                      names);
}

void ns_scan_describe(const NsScan *scan, const GPtrArray *all, GPtrArray *sentences)
{
    if (!count_pairs(all))
        return;
    g_ptr_array_add(sentences, describe_coverage(scan, all));
    if (all->len == 1 && ((const NsScanEvidence *)all->pdata[0])->fabric->ends == 2)
        ns_words_add(sentences,
                     "one pair has no peers: only its two directions and any limits were compared");
    NS_EACH (const NsScanEvidence, evidence, all) {
        describe_leaders(evidence, sentences);
        describe_doubts(evidence, sentences);
    }
    describe_omissions(scan, sentences);
    describe_stray_devices(scan, sentences);
}
