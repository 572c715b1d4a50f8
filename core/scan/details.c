#include "scan/details.h"

#include "util/array.h"
#include "util/text.h"

static json_t *two_hosts(const NsScan *scan, const guint hosts[2])
{
    return json_pack("[ss]", ns_hostlist_get(scan->hosts, hosts[0]), ns_hostlist_get(scan->hosts, hosts[1]));
}

static json_t *host_to_json(const char *name, const NsScanHost *about)
{
    json_t *object = json_pack("{ss}", "host", name);

    ns_json_set(object, "switches", ns_json_text(about->route));
    ns_json_set(object, "devices", ns_json_text(about->devices));
    ns_json_set(object, "lost", ns_json_text(about->lost));
    ns_json_set(object, "set_aside", about->set_aside ? json_true() : NULL);
    return object;
}

static json_t *meeting_to_json(const NsScan *scan, const NsMeeting *meeting)
{
    json_t *record =
        json_pack("{ss so ss si}", "type", "pair", "hosts", two_hosts(scan, meeting->hosts), "stage",
                  ns_scan_stage_names[meeting->stage], "round", (int)meeting->round + 1);

    if (meeting->devices[0])
        ns_json_set(record, "devices", json_pack("[ss]", meeting->devices[0], meeting->devices[1]));
    if (meeting->fault) {
        ns_json_set(record, "fault", ns_json_text(meeting->fault));
    } else {
        ns_json_set(record, "bandwidth", json_pack("[ff]", meeting->bandwidth[0], meeting->bandwidth[1]));
        ns_json_set(record, "latency", ns_json_number(meeting->latency));
    }
    return record;
}

void ns_scan_to_details(const NsScan *scan, json_t *details)
{
    json_t *nodes = json_array(), *severed = json_array();

    for (guint host = 0; host < ns_hostlist_count(scan->hosts); host++)
        json_array_append_new(nodes, host_to_json(ns_hostlist_get(scan->hosts, host), &scan->about[host]));
    NS_EACH_VALUE (const NsSevered, pair, scan->severed)
        json_array_append_new(severed, two_hosts(scan, pair->hosts));
    json_array_append_new(details, json_pack("{ss ss sb sf sf si si sb so so}", "type", "scan", "transport",
                                             scan->rdma ? "rdma" : "mpi", "full", scan->full, "tolerance",
                                             scan->tolerance, "latency_tolerance", scan->latency_tolerance,
                                             "rounds", (int)scan->rounds, "launches", (int)scan->launches,
                                             "finished", scan->finished, "nodes", nodes, "severed", severed));
    NS_EACH_VALUE (const NsMeeting, meeting, scan->meetings)
        json_array_append_new(details, meeting_to_json(scan, meeting));
}

static gboolean read_two_hosts(const NsScan *scan, const json_t *names, guint hosts[2])
{
    for (guint side = 0; side < 2; side++) {
        const char *name = json_string_value(json_array_get(names, side));
        const int host = name ? ns_hostlist_index(scan->hosts, name) : -1;

        if (host < 0)
            return FALSE;
        hosts[side] = (guint)host;
    }
    return TRUE;
}

gboolean ns_meeting_read(NsMeeting *meeting, const json_t *record)
{
    for (guint side = 0; side < 2; side++) {
        meeting->devices[side] =
            g_intern_string(json_string_value(json_array_get(json_object_get(record, "devices"), side)));
        meeting->bandwidth[side] =
            json_number_value(json_array_get(json_object_get(record, "bandwidth"), side));
    }
    meeting->latency = ns_json_get_number(record, "latency", 0);
    meeting->fault = ns_json_get_interned(record, "fault");
    if (!meeting->devices[0] != !meeting->devices[1])
        return FALSE;
    return meeting->fault || (meeting->bandwidth[0] > 0 && meeting->bandwidth[1] > 0 && meeting->latency > 0);
}

static void read_meeting(NsScan *scan, const json_t *record)
{
    const char *stage_name = ns_json_get_text(record, "stage");
    const int stage = stage_name ? ns_keyword_index(stage_name, ns_scan_stage_names) : -1;
    NsMeeting meeting = {.stage = (NsScanStage)stage,
                         .round = (guint)ns_json_get_integer(record, "round", 1) - 1};

    if (stage >= 0 && read_two_hosts(scan, json_object_get(record, "hosts"), meeting.hosts) &&
        ns_meeting_read(&meeting, record))
        g_array_append_val(scan->meetings, meeting);
}

static NsScan *read_hosts(const json_t *nodes)
{
    g_autoptr(NsHostlist) hosts = ns_hostlist_new();
    const json_t *node = NULL;
    size_t i = 0;

    json_array_foreach (nodes, i, node)
        if (ns_json_get_text(node, "host"))
            ns_hostlist_add(hosts, ns_json_get_text(node, "host"));
    if (ns_hostlist_count(hosts) != json_array_size(nodes))
        return NULL;

    NsScan *scan = ns_scan_new(hosts);
    json_array_foreach (nodes, i, node)
        scan->about[i] =
            (NsScanHost){ns_json_get_interned(node, "switches"), ns_json_get_interned(node, "devices"),
                         ns_json_get_interned(node, "lost"), ns_json_get_flag(node, "set_aside")};
    return scan;
}

static NsScan *read_scan(const json_t *record)
{
    NsScan *scan = read_hosts(json_object_get(record, "nodes"));
    const json_t *names = NULL;
    size_t i = 0;

    if (!scan)
        return NULL;
    scan->rdma = g_strcmp0(ns_json_get_text(record, "transport"), "rdma") == 0;
    scan->full = ns_json_get_flag(record, "full");
    scan->tolerance = ns_json_get_number(record, "tolerance", scan->tolerance);
    scan->latency_tolerance = ns_json_get_number(record, "latency_tolerance", scan->latency_tolerance);
    scan->rounds = (guint)ns_json_get_integer(record, "rounds", 0);
    scan->launches = (guint)ns_json_get_integer(record, "launches", 0);
    scan->finished = ns_json_get_flag(record, "finished");
    json_array_foreach (json_object_get(record, "severed"), i, names) {
        NsSevered severed;

        if (read_two_hosts(scan, names, severed.hosts))
            g_array_append_val(scan->severed, severed);
    }
    return scan;
}

NsScan *ns_scan_from_details(const NsResult *result, const NsAttempt *attempt)
{
    NsScan *scan = NULL;
    const json_t *record = NULL;
    size_t i = 0;

    json_array_foreach (attempt->details, i, record) {
        if (!scan && ns_record_is(record, "scan"))
            scan = read_scan(record);
        else if (scan && ns_record_is(record, "pair"))
            read_meeting(scan, record);
    }
    if (scan)
        scan->limits = result->spec.limits;
    return scan;
}
