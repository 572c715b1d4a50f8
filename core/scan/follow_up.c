/* The later stages: meetings that clear or convict what looks slow, packed into rounds in which no two share
 * a host or an uplink. */
#include "scan/evidence.h"
#include "scan/plan.h"
#include "util/array.h"

enum {
    PROBES = 2,         /* good partners for each doubtful part */
    CONFIRM_ROUNDS = 3, /* up to this many suspects get a round each, and more share them evenly */
    DARK_SAMPLE = 8,    /* ends that stand for a switch on which all look slow */
    ROUND_BUDGET = 8,   /* without a topology, they share fewer rather than take a scan past this */
};

/* What speaks against a partner, each reason outweighing all before it. */
enum { MET_BEFORE = 1, BUSY = 2, FARTHER = 4, ONLY_PARTNER = 96, DOUBTFUL = 128 };

typedef struct {
    const NsScanEvidence *evidence;
    NsScanStage stage;
    gboolean one_host;
    GPtrArray *bookings; /* for each part, a GArray with a bit for each round */
    GHashTable *planned; /* pairs of ends */
    guint first_round;   /* of this fabric, in the plan */
    guint rounds;
    GArray *plan;
} Diary;

static GArray *bookings_of(const Diary *diary, const NsPart *part)
{
    return diary->bookings->pdata[diary->one_host ? 0 : part->index];
}

/* Returns which of 64 rounds are booked. */
static guint64 booked(const Diary *diary, const NsPart *part, guint word)
{
    const GArray *bits = bookings_of(diary, part);

    return word < bits->len ? g_array_index(bits, guint64, word) : 0;
}

static guint first_free(const Diary *diary, const NsPath *path, guint round)
{
    for (;;) {
        const guint word = round / 64;
        guint64 taken = 0;

        for (guint step = 0; step < path->length; step++)
            taken |= booked(diary, path->parts[step], word);
        for (; round / 64 == word; round++)
            if (!(taken >> round % 64 & 1))
                return round;
    }
}

static void append(Diary *diary, const NsPart *a, const NsPart *b, guint round)
{
    const NsMeeting meeting = ns_meeting_of(a, b, diary->stage, diary->first_round + round);

    g_array_append_val(diary->plan, meeting);
    ns_pair_table_put(diary->planned, a->index, b->index, NULL);
    diary->rounds = MAX(diary->rounds, round + 1);
}

/* Takes the first free round from `earliest` on, if that is before `limit`. */
static void book(Diary *diary, NsPart *a, NsPart *b, guint earliest, guint limit)
{
    const NsPath path = ns_path_between(a, b);
    const guint round = first_free(diary, &path, earliest);

    if (round >= limit)
        return;
    for (guint step = 0; step < path.length; step++) {
        GArray *bits = bookings_of(diary, path.parts[step]);

        g_array_set_size(bits, MAX(bits->len, round / 64 + 1));
        g_array_index(bits, guint64, round / 64) |= G_GUINT64_CONSTANT(1) << round % 64;
    }
    append(diary, a, b, round);
}

/* Weighs the parts from an end up to, but without, `above`. */
static guint objections_to(const Diary *diary, const NsPart *end, const NsPart *above, guint round)
{
    guint objections = 0;

    for (const NsPart *part = end; part != above; part = part->parent) {
        if (booked(diary, part, round / 64) >> round % 64 & 1)
            objections |= BUSY;
        if (!ns_part_is_clear(part))
            objections += DOUBTFUL;
    }
    return objections;
}

/* Returns the end below a part that will test it best. Each turn starts from another. */
static NsPart *choose_delegate(const Diary *diary, const NsPart *part, guint turn, guint round)
{
    NsPart *choice = NULL;
    guint least = G_MAXUINT;

    for (guint i = 0; i < part->count && least; i++) {
        NsPart *end = ns_fabric_part(diary->evidence->fabric, part->first + (turn + i) % part->count);
        const guint objections = objections_to(diary, end, part, round);

        if (objections < least) {
            least = objections;
            choice = end;
        }
    }
    return choice;
}

/* Returns the nearest end outside a part that is good, free in that round and new to the delegate, or else
 * the one that comes closest to that. */
static NsPart *choose_partner(const Diary *diary, const NsPart *part, const NsPart *delegate, guint round)
{
    NsPart *choice = NULL;
    guint least = G_MAXUINT;

    for (guint distance = 0; part->parent && least > distance; part = part->parent, distance += FARTHER) {
        const NsPart *scope = part->parent;

        for (guint i = 0; i < 2 * scope->count && least > distance; i++) {
            const guint index = i % 2 ? part->first - 1 - i / 2 : part->first + part->count + i / 2;

            if (index - scope->first >= scope->count)
                continue;

            NsPart *end = ns_fabric_part(diary->evidence->fabric, index);
            guint objections = distance + objections_to(diary, end, scope, round);
            if (objections >= least)
                continue;

            const NsPair *past = ns_pair_table_get(diary->evidence->by_end, index, delegate->index);
            if (past || ns_pair_table_has(diary->planned, index, delegate->index))
                objections += past && past->fault   ? DOUBTFUL
                              : delegate->pairs < 2 ? ONLY_PARTNER
                                                    : MET_BEFORE;
            if (objections < least) {
                least = objections;
                choice = end;
            }
        }
    }
    return choice;
}

static void probe(Diary *diary, NsPart *part, guint turn, guint earliest)
{
    NsPath way_out = {{part}, 1, 1};

    for (NsPart *above = part->parent; ns_part_is_dark(diary->evidence->fabric, above); above = above->parent)
        way_out.parts[way_out.length++] = above;

    const guint round = first_free(diary, &way_out, earliest);
    NsPart *delegate = choose_delegate(diary, part, part->pairs + turn, round);

    book(diary, delegate, choose_partner(diary, part, delegate, round), round, G_MAXUINT);
}

/* Lists a part's doubtful ones from left to right. An end that lost a partner to a crash may have met only
 * one. */
static void find_doubtful(const NsFabric *fabric, NsPart *part, GPtrArray *parts)
{
    if (part->parent && (!ns_part_is_clear(part) || part->pairs < MIN(2, fabric->ends - 1)))
        g_ptr_array_add(parts, part);
    if (part->count > DARK_SAMPLE && part->pairs >= 2 && ns_part_is_dark(fabric, part)) {
        /* Each probe would need the uplink, and so a round, to itself. */
        for (guint i = 0; i < DARK_SAMPLE; i++)
            g_ptr_array_add(parts, ns_fabric_part(fabric, part->first + i * part->count / DARK_SAMPLE));
        return;
    }
    NS_EACH (NsPart, child, part->children)
        find_doubtful(fabric, child, parts);
}

static GPtrArray *doubtful_parts(const NsFabric *fabric)
{
    GPtrArray *parts = g_ptr_array_new();

    find_doubtful(fabric, ns_fabric_part(fabric, fabric->parts->len - 1), parts);
    return parts;
}

/* A pair that failed is at fault already, and trying a hang again would only cost its time limit. */
static GPtrArray *doubtful_pairs(const NsScanEvidence *evidence)
{
    GPtrArray *pairs = g_ptr_array_new();

    NS_EACH (NsPair, pair, evidence->pairs)
        if (!pair->fault && !pair->confirmed && ns_pair_is_odd(evidence, pair))
            g_ptr_array_add(pairs, pair);
    return pairs;
}

static void plan_probes(Diary *diary, const GPtrArray *parts, const GPtrArray *pairs)
{
    NS_EACH (const NsPair, pair, pairs)
        book(diary, pair->ends[0], pair->ends[1], 0, G_MAXUINT);
    /* A second try is welcome where it costs no further round. */
    NS_EACH (const NsPair, pair, pairs)
        book(diary, pair->ends[0], pair->ends[1], 0, PROBES);
    for (guint turn = 0; turn < PROBES; turn++)
        NS_EACH (NsPart, part, parts)
            probe(diary, part, turn, 0);
}

static void plan_confirmations(Diary *diary, const GPtrArray *parts, const GPtrArray *pairs,
                               guint rounds_so_far)
{
    const NsFabric *fabric = diary->evidence->fabric;
    const gboolean flat = fabric->parts->len == fabric->ends + 1;
    const guint spread =
        flat ? CLAMP(ROUND_BUDGET - (int)(rounds_so_far + pairs->len), 1, CONFIRM_ROUNDS) : CONFIRM_ROUNDS;

    NS_EACH (NsPart, part, parts)
        probe(diary, part, 0, part_index % spread);
    /* Without a topology any two pairs may share an uplink, and only a round of its own rules that out. */
    const guint after_parts = diary->rounds;
    NS_EACH (const NsPair, pair, pairs)
        if (flat)
            append(diary, pair->ends[0], pair->ends[1], diary->rounds);
        else
            book(diary, pair->ends[0], pair->ends[1], after_parts + pair_index % spread, G_MAXUINT);
}

void ns_plan_follow_up(const NsScan *scan, NsScanStage stage, GArray *plan)
{
    g_autoptr(GPtrArray) all = ns_evidence_of(scan);
    guint first_round = 0;

    NS_EACH (const NsScanEvidence, evidence, all) {
        g_autoptr(GPtrArray) parts = doubtful_parts(evidence->fabric), pairs = doubtful_pairs(evidence);
        g_autoptr(GPtrArray) bookings = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
        g_autoptr(GHashTable) planned = ns_pair_table_new();
        Diary diary = {evidence, stage, ns_hostlist_count(scan->hosts) == 1, bookings, planned, first_round,
                       0,        plan};

        if (ns_evidence_is_void(evidence))
            continue;
        while (bookings->len < evidence->fabric->parts->len)
            g_ptr_array_add(bookings, g_array_new(FALSE, TRUE, sizeof(guint64)));
        if (stage == NS_SCAN_PROBE)
            plan_probes(&diary, parts, pairs);
        else
            plan_confirmations(&diary, parts, pairs, scan->rounds);
        first_round += diary.rounds;
    }
}
