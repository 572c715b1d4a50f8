#include "scan/launch.h"

#include "runners/scan/protocol.h"
#include "scan/details.h"
#include "scan/plan.h"
#include "util/array.h"

/* A confirmation has the last word, so it takes the best of more. */
static const int bursts[NS_SCAN_STAGES] = {2, 2, 4};

static guint choose_lead(const NsScan *scan, const NsHostlist *hosts)
{
    g_autofree gboolean *troubled = g_new0(gboolean, ns_hostlist_count(scan->hosts));

    NS_EACH_VALUE (const NsMeeting, meeting, scan->meetings)
        if (meeting->fault)
            troubled[meeting->hosts[0]] = troubled[meeting->hosts[1]] = TRUE;
    NS_EACH_VALUE (const NsSevered, pair, scan->severed)
        troubled[pair->hosts[0]] = troubled[pair->hosts[1]] = TRUE;
    for (guint rank = 0; rank < ns_hostlist_count(hosts); rank++)
        if (!troubled[ns_hostlist_index(scan->hosts, ns_hostlist_get(hosts, rank))])
            return rank;
    return scan->launches % ns_hostlist_count(hosts);
}

NsScanLaunch *ns_scan_launch_new(const NsScan *scan, NsScanStage stage)
{
    g_autoptr(NsScanLaunch) launch = g_new(NsScanLaunch, 1);

    *launch = (NsScanLaunch){stage, ns_scan_plan(scan, stage), ns_hostlist_new(), 0, bursts[stage]};
    if (!launch->plan->len)
        return NULL;
    for (guint host = 0; host < ns_hostlist_count(scan->hosts); host++)
        if (ns_scan_is_present(scan, host))
            ns_hostlist_add(launch->hosts, ns_hostlist_get(scan->hosts, host));
    launch->lead = choose_lead(scan, launch->hosts);
    return g_steal_pointer(&launch);
}

void ns_scan_launch_free(NsScanLaunch *launch)
{
    if (!launch)
        return;
    g_array_unref(launch->plan);
    ns_hostlist_free(launch->hosts);
    g_free(launch);
}

char *ns_scan_launch_schedule(const NsScan *scan, const NsScanLaunch *launch)
{
    const NsMeeting *meetings = (const NsMeeting *)(void *)launch->plan->data;
    GString *text = g_string_new(NULL);

    g_string_printf(text, NSR_SCAN_SCHEDULE " %u %d\n", ns_hostlist_count(launch->hosts), launch->bursts);
    for (guint i = 0; i < ns_hostlist_count(launch->hosts); i++)
        g_string_append_printf(text, "%s\n", ns_hostlist_get(launch->hosts, i));
    for (guint i = 0, stop = 0; i < launch->plan->len; i++) {
        if (i == stop) {
            while (stop < launch->plan->len && meetings[stop].round == meetings[i].round)
                stop++;
            g_string_append_printf(text, "round %u\n", stop - i);
        }
        for (guint side = 0; side < 2; side++) {
            const char *device = meetings[i].devices[side];

            g_string_append_printf(
                text, "%d %s%c",
                ns_hostlist_index(launch->hosts, ns_hostlist_get(scan->hosts, meetings[i].hosts[side])),
                device ? device : NSR_SCAN_EVERY_RAIL, side ? '\n' : ' ');
        }
    }
    return g_string_free(g_string_append(text, "end\n"), FALSE);
}

static void absorb_pair(NsScan *scan, const NsScanLaunch *launch, const json_t *record, gboolean *reported)
{
    const gint64 id = ns_json_get_integer(record, "id", -1);

    if (id < 0 || id >= launch->plan->len)
        return;

    NsMeeting meeting = g_array_index(launch->plan, NsMeeting, id);
    meeting.round += scan->rounds;
    if (!ns_meeting_read(&meeting, record))
        return;
    reported[id] = TRUE;
    /* Over RDMA, a pair without a rail is one whose MPI messages hung. */
    if (scan->rdma && !meeting.devices[0])
        ns_scan_sever(scan, meeting.hosts[0], meeting.hosts[1]);
    else
        g_array_append_val(scan->meetings, meeting);
}

/* A device that goes away in mid-scan fails its meetings, so the first list stands. */
static void absorb_rails(NsScan *scan, const NsScanLaunch *launch, const json_t *record)
{
    const gint64 node = ns_json_get_integer(record, "node", -1);
    g_auto(GStrv) devices = ns_json_get_words(record, "devices");
    g_autofree char *list = devices ? g_strjoinv(",", devices) : NULL;

    if (node < 0 || node >= ns_hostlist_count(launch->hosts))
        return;

    NsScanHost *about =
        &scan->about[ns_hostlist_index(scan->hosts, ns_hostlist_get(launch->hosts, (guint)node))];
    if (!about->devices)
        about->devices = g_intern_string(list);
}

gboolean ns_scan_launch_absorb(NsScan *scan, const NsScanLaunch *launch, const json_t *records)
{
    const guint planned = ns_plan_rounds(launch->plan), before = scan->meetings->len;
    g_autofree gboolean *reported = g_new0(gboolean, launch->plan->len);
    gint64 completed = 0;
    const json_t *record = NULL;
    size_t i = 0;

    json_array_foreach (records, i, record) {
        if (ns_record_is(record, "pair"))
            absorb_pair(scan, launch, record, reported);
        else if (ns_record_is(record, "rails"))
            absorb_rails(scan, launch, record);
        else if (ns_record_is(record, "progress"))
            completed = MAX(completed, ns_json_get_integer(record, "rounds", 0));
    }
    scan->launches++;
    scan->rounds += (guint)MIN(planned, completed + (scan->meetings->len > before));
    if (completed < planned)
        return FALSE;

    /* A launcher that ends a job early may drop the last lines. Rails that two hosts lack give none. */
    for (guint id = 0; id < launch->plan->len; id++)
        if (!reported[id] && !scan->rdma)
            return FALSE;
    return TRUE;
}
