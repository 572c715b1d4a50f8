/* The first stage. The children of each switch meet their neighbours in three rounds, level by level. An
 * uplink then carries one pair at a time. So does any cut between neighbours, in each direction, which keeps
 * a scan without a topology off shared uplinks too wherever the hosts are numbered along the racks. */
#include "scan/fabric.h"
#include "scan/plan.h"
#include "util/array.h"

enum { ROUNDS_PER_LEVEL = 3 };

typedef struct {
    const NsFabric *fabric;
    GHashTable *met; /* in earlier launches, or in this plan */
    guint *sent;     /* how many delegates, by part */
    GArray *plan;
} Survey;

static void meet(Survey *survey, guint a, guint b, guint round)
{
    const NsMeeting meeting = {.hosts = {a, b}, .stage = NS_SCAN_SURVEY, .round = round};

    if (ns_pair_table_has(survey->met, a, b))
        return;
    ns_pair_table_put(survey->met, a, b, NULL);
    g_array_append_val(survey->plan, meeting);
}

/* A switch sends another of its hosts each time. */
static guint delegate(Survey *survey, const NsPart *parent, guint child)
{
    const NsPart *part = parent->children->pdata[child % parent->children->len];

    return ns_fabric_part(survey->fabric, part->first + survey->sent[part->index]++ % part->count)->host;
}

static void meet_children(Survey *survey, const NsPart *parent, guint a, guint b, guint turn)
{
    meet(survey, delegate(survey, parent, a), delegate(survey, parent, b),
         (parent->height - 1) * ROUNDS_PER_LEVEL + turn);
}

static void survey_switch(Survey *survey, const NsPart *part)
{
    const guint count = part->children->len, odd = count % 2;

    /* A ring, of which an odd count leaves one step for the last round. */
    for (guint i = 0; i < count - odd; i++)
        meet_children(survey, part, i, i + 1, i % 2);
    if (odd || count == 2)
        meet_children(survey, part, count - 1, 0, 2);
    /* Next neighbours but one: in a ring alone, every other node being slow would look like health. */
    for (guint i = odd; i + 3 < count - odd; i += 4) {
        meet_children(survey, part, i, i + 2, 2);
        meet_children(survey, part, i + 3, i + 1, 2);
    }
}

/* The circle method. Lost hosts keep their places, so that a second launch takes up the same rounds. */
static void meet_everyone(Survey *survey, const NsScan *scan, guint first_round)
{
    const guint hosts = ns_hostlist_count(scan->hosts), circle = (hosts - 1) | 1;

    for (guint round = 0; round < circle; round++)
        for (guint step = 0; step <= circle / 2; step++) {
            const guint a = (round + step) % circle, b = step ? (round + circle - step) % circle : circle;

            if (b < hosts && ns_scan_is_present(scan, a) && ns_scan_is_present(scan, b))
                meet(survey, a, b, first_round + round);
        }
}

void ns_plan_survey(const NsScan *scan, GArray *plan)
{
    g_autoptr(NsFabric) fabric = ns_fabric_of_hosts(scan);
    g_autoptr(GHashTable) met = ns_scan_met(scan);
    g_autofree guint *sent = g_new0(guint, fabric->parts->len);
    Survey survey = {fabric, met, sent, plan};

    /* A host that meets itself pairs each of its devices with each other one. */
    if (scan->rdma && ns_hostlist_count(scan->hosts) == 1 && fabric->ends)
        meet(&survey, 0, 0, 0);
    if (fabric->ends < 2)
        return;
    for (guint i = fabric->ends; i < fabric->parts->len; i++)
        survey_switch(&survey, ns_fabric_part(fabric, i));
    if (scan->full)
        meet_everyone(&survey, scan,
                      ns_fabric_part(fabric, fabric->parts->len - 1)->height * ROUNDS_PER_LEVEL);
}
