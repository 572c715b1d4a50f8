#include "scan/verdict.h"

#include "scan/evidence.h"
#include "util/array.h"
#include "util/text.h"
#include "util/units.h"

/* What the pairs that cross a part hold against it. */
typedef struct {
    guint sole;         /* slow pairs with no other part to blame */
    guint faults;       /* pairs that gave no figure */
    const char *fault;  /* one of their reasons */
    gboolean confirmed; /* a pair crossed it in the last stage */
    gboolean named;     /* it is a suspect, or behind one that explains it */
} Charge;

typedef struct {
    const NsScan *scan;
    const NsScanEvidence *evidence;
    Charge *charges; /* by part */
    NsRun *run;
} Trial;

static void press_charges(Trial *trial, const NsPair *pair)
{
    const NsPath path = ns_path_between(pair->ends[0], pair->ends[1]);

    for (guint step = 0; step < path.length; step++) {
        Charge *charge = &trial->charges[path.parts[step]->index];

        charge->confirmed |= pair->confirmed;
        charge->faults += pair->fault != NULL;
        charge->fault = pair->fault ? pair->fault : charge->fault;
    }
    for (NsAspect aspect = 0; aspect < NS_ASPECTS; aspect++) {
        const NsPart *candidate = NULL;
        guint candidates = 0;

        for (guint step = 0; step < path.length; step++)
            if (!path.parts[step]->cleared[ns_path_aspect(&path, step, aspect)]) {
                candidate = path.parts[step];
                candidates++;
            }
        if (candidates == 1)
            trial->charges[candidate->index].sole++;
    }
}

/* Slow scores, with which of them are at fault. */
typedef struct {
    double scores[NS_ASPECTS];
    gboolean slow[NS_ASPECTS];
} Symptoms;

static Symptoms symptoms_of(const NsPart *part)
{
    Symptoms symptoms;

    for (NsAspect aspect = 0; aspect < NS_ASPECTS; aspect++) {
        symptoms.scores[aspect] = part->best[aspect];
        symptoms.slow[aspect] = !part->cleared[aspect];
    }
    return symptoms;
}

static const char *direction_of(const Symptoms *symptoms)
{
    if (symptoms->slow[NS_SENDING] == symptoms->slow[NS_RECEIVING])
        return g_intern_static_string("both");
    return g_intern_static_string(symptoms->slow[NS_SENDING] ? "send" : "receive");
}

/* Returns "74% of the median (17.5 of 23.7 MB/s)", or the like for a latency. */
static char *describe(const NsScanEvidence *evidence, const Symptoms *symptoms)
{
    const gboolean receiving =
        !symptoms->slow[NS_SENDING] ||
        (symptoms->slow[NS_RECEIVING] && symptoms->scores[NS_RECEIVING] < symptoms->scores[NS_SENDING]);
    const NsAspect aspect = !receiving                     ? NS_SENDING
                            : symptoms->slow[NS_RECEIVING] ? NS_RECEIVING
                                                           : NS_LATENCY;
    const NsYardstick *yardstick = &evidence->yardsticks[aspect];
    const double score = symptoms->scores[aspect];
    const char *limit = score < yardstick->floor ? " and outside the limit" : "";

    if (aspect == NS_LATENCY)
        return g_strdup_printf("latency %.1f times the median%s (%s against %s)", yardstick->centre / score,
                               limit, ns_quantity_text(1 / score, "us").text,
                               ns_quantity_text(1 / yardstick->centre, "us").text);
    return g_strdup_printf("%.0f%% of the median%s (%s against %s)", 100 * score / yardstick->centre, limit,
                           ns_quantity_text(score, "MB/s").text,
                           ns_quantity_text(yardstick->centre, "MB/s").text);
}

static void accuse(Trial *trial, NsSuspectKind kind, const NsPart *part, const char *name,
                   const char *evidence)
{
    g_autoptr(NsHostlist) hosts = ns_hostlist_new();
    const Symptoms symptoms = symptoms_of(part);

    for (guint i = part->first; i < part->first + part->count; i++)
        ns_hostlist_add(
            hosts, ns_hostlist_get(trial->scan->hosts, ns_fabric_part(trial->evidence->fabric, i)->host));
    ns_hostlist_sort(hosts);
    trial->charges[part->index].named = TRUE;

    const char *rail = kind == NS_SUSPECT_SWITCH ? trial->evidence->fabric->rail : NULL;
    NsSuspect *suspect =
        ns_run_add_suspect(trial->run, kind, hosts, "%s%s%s", rail ? rail : "", rail ? ": " : "", evidence);
    suspect->name = name;
    suspect->direction = direction_of(&symptoms);
}

/* Returns "slow with 5 of 5 partners, 74% of the median (...)". */
static GString *state_case(const Trial *trial, const NsPart *part)
{
    const Charge *charge = &trial->charges[part->index];
    const Symptoms symptoms = symptoms_of(part);
    const char *others = part->children ? "pairs across it" : "partners";
    GString *text = g_string_new(part->children ? "uplink " : "");

    if (part->best[NS_LATENCY] > 0) {
        g_autofree char *figures = describe(trial->evidence, &symptoms);

        g_string_append_printf(text, "slow with %u of %u %s, %s", part->pairs, part->pairs, others, figures);
    } else {
        g_string_append_printf(text, "failed with %u of %u %s: %s", charge->faults, part->pairs, others,
                               charge->fault);
    }
    if (!charge->confirmed)
        g_string_append(text, "; not confirmed");
    return text;
}

static void convict_part(Trial *trial, const NsPart *part)
{
    g_autoptr(GString) text = state_case(trial, part);

    if (part->children) {
        accuse(trial, NS_SUSPECT_SWITCH, part, part->name, text->str);
        return;
    }
    if (part->name)
        g_string_append_printf(text, "; or the uplink of %s, where no other node was tested", part->name);
    accuse(trial, part->device ? NS_SUSPECT_DEVICE : NS_SUSPECT_NODE, part, part->device, text->str);
}

/* Names a switch on which nothing at all is fast, and lets it answer for all below it. */
static void try_whole_switch(Trial *trial, const NsPart *part)
{
    const NsFabric *fabric = trial->evidence->fabric;

    if (!ns_part_is_dark(fabric, part) || trial->charges[part->first].named)
        return;

    g_autoptr(GString) uplink = state_case(trial, part);
    g_autofree char *text =
        g_strdup_printf("all %u nodes on it are slow, among themselves too; %s", part->count, uplink->str);
    accuse(trial, NS_SUSPECT_SWITCH, part, part->name, text);
    for (guint i = part->first; i < part->first + part->count; i++)
        for (const NsPart *below = ns_fabric_part(fabric, i); below != part; below = below->parent)
            trial->charges[below->index].named = TRUE;
}

/* Two uplinks that only ever carried the same pairs are one suspect. Leaving out the smaller side avoids it.
 */
static void convict_uplinks(Trial *trial, const NsPart *a, const NsPart *b)
{
    const NsPart *side = a->count < b->count ? a : b;
    g_autofree char *name = g_strdup_printf("%s-%s", a->name, b->name);
    g_autoptr(GString) text = state_case(trial, side);

    g_string_append_printf(text, "; it is that of %s or of %s, and the hosts are those of %s", a->name,
                           b->name, side->name);
    accuse(trial, NS_SUSPECT_SWITCH, side, g_intern_string(name), text->str);
    trial->charges[a->index].named = trial->charges[b->index].named = TRUE;
}

/* For one host, a and b are the same. */
static NsSuspect *accuse_hosts(const NsScan *scan, NsRun *run, NsSuspectKind kind, guint a, guint b,
                               const char *evidence)
{
    g_autoptr(NsHostlist) hosts = ns_hostlist_new();

    ns_hostlist_add(hosts, ns_hostlist_get(scan->hosts, a));
    ns_hostlist_add(hosts, ns_hostlist_get(scan->hosts, b));

    NsSuspect *suspect = ns_run_add_suspect(run, kind, hosts, "%s", evidence);
    suspect->direction = g_intern_static_string("both");
    return suspect;
}

static void convict_pair(Trial *trial, const NsPair *pair, const char *reasoning)
{
    const NsPart *a = pair->ends[0], *b = pair->ends[1];
    g_autofree char *text = NULL;
    Symptoms symptoms;

    for (NsAspect aspect = 0; aspect < NS_ASPECTS; aspect++) {
        symptoms.scores[aspect] = pair->best[aspect];
        symptoms.slow[aspect] = pair->fault || ns_pair_is_slow(trial->evidence, pair, aspect);
    }
    if (pair->fault) {
        text = g_strdup_printf("%s; %s", pair->fault, reasoning);
    } else {
        g_autofree char *figures = describe(trial->evidence, &symptoms);

        text = g_strdup_printf("slow in %u of %u meetings, %s; %s", pair->meetings, pair->meetings, figures,
                               reasoning);
    }

    NsSuspect *suspect = accuse_hosts(trial->scan, trial->run, NS_SUSPECT_PAIR, a->host, b->host, text);
    g_autofree char *devices =
        a->device == b->device ? g_strdup(a->device) : g_strjoin(",", a->device, b->device, NULL);
    suspect->name = g_intern_string(devices);
    suspect->direction = direction_of(&symptoms);
}

/* Finds a suspect for a slow pair that none explains yet. */
static void try_pair(Trial *trial, const NsPair *pair)
{
    const NsPath path = ns_path_between(pair->ends[0], pair->ends[1]);
    const NsPart *doubtful[2] = {NULL, NULL}; /* the lowest on each side */

    for (guint step = path.length; step-- > 0;) {
        if (trial->charges[path.parts[step]->index].named)
            return;
        if (!ns_part_is_clear(path.parts[step]))
            doubtful[step >= path.turn] = path.parts[step];
    }
    if (doubtful[0] && doubtful[1] && doubtful[0]->children && doubtful[1]->children)
        convict_uplinks(trial, doubtful[0], doubtful[1]);
    else if (doubtful[0] || doubtful[1])
        convict_pair(trial, pair, "there are too few good partners to tell its ends apart");
    else if ((pair->confirmed || pair->fault) && ns_pair_is_odd(trial->evidence, pair))
        convict_pair(trial, pair, "both ends are fast with others");
}

static void try_fabric(const NsScan *scan, const NsScanEvidence *evidence, NsRun *run)
{
    const NsFabric *fabric = evidence->fabric;
    g_autofree Charge *charges = g_new0(Charge, fabric->parts->len);
    Trial trial = {scan, evidence, charges, run};

    if (ns_evidence_is_void(evidence))
        return;
    NS_EACH (const NsPair, pair, evidence->pairs)
        press_charges(&trial, pair);
    for (guint i = fabric->parts->len; i-- > fabric->ends;)
        try_whole_switch(&trial, ns_fabric_part(fabric, i));
    NS_EACH (const NsPart, part, fabric->parts)
        if (charges[part->index].sole && part->pairs >= 2 && !charges[part->index].named)
            convict_part(&trial, part);
    NS_EACH (const NsPair, pair, evidence->pairs)
        try_pair(&trial, pair);
}

static void name_absentees(const NsScan *scan, NsRun *run)
{
    g_autoptr(GPtrArray) rails = ns_rails_of(scan);

    for (guint host = 0; host < ns_hostlist_count(scan->hosts); host++) {
        const NsScanHost *about = &scan->about[host];

        if (about->lost)
            accuse_hosts(scan, run, NS_SUSPECT_NODE, host, host, about->lost);
        else if (about->devices)
            NS_EACH (const char, rail, rails)
                if (!ns_scan_host_has(about, rail))
                    accuse_hosts(scan, run, NS_SUSPECT_DEVICE, host, host,
                                 "missing or down, unlike on the other nodes")
                        ->name = rail;
    }
}

/* Those from `first` on are this scan's. */
static gboolean is_explained(const NsScan *scan, const NsRun *run, guint first, const NsSevered *severed)
{
    for (guint i = first; i < run->suspects->len; i++) {
        const NsSuspect *suspect = run->suspects->pdata[i];
        const guint ends =
            ns_hostlist_contains(suspect->hosts, ns_hostlist_get(scan->hosts, severed->hosts[0])) +
            ns_hostlist_contains(suspect->hosts, ns_hostlist_get(scan->hosts, severed->hosts[1]));

        if (ends >= (suspect->kind == NS_SUSPECT_PAIR ? 2 : 1) && suspect->kind != NS_SUSPECT_DEVICE)
            return TRUE;
    }
    return FALSE;
}

void ns_scan_name_suspects(const NsScan *scan, NsRun *run)
{
    const guint first = run->suspects->len;

    name_absentees(scan, run);
    if (scan->finished) {
        g_autoptr(GPtrArray) all = ns_evidence_of(scan);

        NS_EACH (const NsScanEvidence, evidence, all)
            try_fabric(scan, evidence, run);
    }
    NS_EACH_VALUE (const NsSevered, severed, scan->severed)
        if (!is_explained(scan, run, first, severed))
            accuse_hosts(scan, run, NS_SUSPECT_PAIR, severed->hosts[0], severed->hosts[1],
                         "hung: both ends were alive, and could not reach each other");
}
