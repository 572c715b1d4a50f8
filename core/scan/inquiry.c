/* Why a launch broke down. Ranks speak through the launcher, apart from the network under test: so one that
 * is silent is dead or frozen, and one that is alive but that the lead did not hear is cut off. */
#include "scan/launch.h"
#include "util/array.h"

#include <string.h>

typedef struct {
    NsScan *scan;
    const NsScanLaunch *launch;
    const json_t *records;
    GHashTable *by_short_name; /* -> the scan's host + 1 */
} Inquiry;

static char *short_name(const char *host)
{
    return g_strndup(host, strcspn(host, "."));
}

static const json_t *find_record(const Inquiry *inquiry, const char *type)
{
    const json_t *record = NULL;
    size_t i = 0;

    json_array_foreach (inquiry->records, i, record)
        if (ns_record_is(record, type))
            return record;
    return NULL;
}

/* Returns the host that printed a record, as the runner matches them: by name, or else by rank. -1 if
 * unknown. */
static int speaker_of(const Inquiry *inquiry, const json_t *record)
{
    const NsHostlist *launched = inquiry->launch->hosts;
    const char *name = ns_json_get_text(record, "host");
    const gint64 rank = ns_json_get_integer(record, "rank", -1);
    g_autofree char *key = short_name(name ? name : "");
    const int host = GPOINTER_TO_INT(g_hash_table_lookup(inquiry->by_short_name, key)) - 1;

    if (host >= 0 || rank < 0 || rank >= ns_hostlist_count(launched))
        return host;
    return ns_hostlist_index(inquiry->scan->hosts, ns_hostlist_get(launched, (guint)rank));
}

/* If most are silent, it is the launcher that did not pass their words on. */
static gboolean lose_the_silent(const Inquiry *inquiry, const char *type, const char *reason)
{
    NsScan *scan = inquiry->scan;
    const guint hosts = ns_hostlist_count(scan->hosts);
    g_autofree gboolean *spoke = g_new0(gboolean, hosts);
    const json_t *record = NULL;
    size_t i = 0;
    guint silent = 0;

    json_array_foreach (inquiry->records, i, record) {
        const int host = ns_record_is(record, type) ? speaker_of(inquiry, record) : -1;

        if (host >= 0)
            spoke[host] = TRUE;
    }
    for (guint host = 0; host < hosts; host++)
        silent += ns_scan_is_present(scan, host) && !spoke[host];
    if (!silent || silent > ns_hostlist_count(inquiry->launch->hosts) / 2)
        return FALSE;
    for (guint host = 0; host < hosts; host++)
        if (ns_scan_is_present(scan, host) && !spoke[host])
            scan->about[host].lost = g_intern_string(reason);
    return TRUE;
}

/* Returns for each rank the host that said it was alive, or -1. */
static int *living_ranks(const Inquiry *inquiry)
{
    const guint ranks = ns_hostlist_count(inquiry->launch->hosts);
    int *hosts = g_new(int, ranks);
    const json_t *record = NULL;
    size_t i = 0;

    for (guint rank = 0; rank < ranks; rank++)
        hosts[rank] = -1;
    json_array_foreach (inquiry->records, i, record) {
        const gint64 rank = ns_json_get_integer(record, "rank", -1);

        if (ns_record_is(record, "alive") && rank >= 0 && rank < ranks)
            hosts[rank] = speaker_of(inquiry, record);
    }
    return hosts;
}

static gboolean joins_another(const NsScan *scan, const guint pair[2], guint host, guint known)
{
    const guint other = pair[pair[0] == host];

    return (pair[0] == host || pair[1] == host) && other != known && ns_scan_is_present(scan, other);
}

static gboolean failed_with_another(const NsScan *scan, guint host, guint known)
{
    NS_EACH_VALUE (const NsMeeting, meeting, scan->meetings)
        if (meeting->fault && joins_another(scan, meeting->hosts, host, known))
            return TRUE;
    NS_EACH_VALUE (const NsSevered, pair, scan->severed)
        if (joins_another(scan, pair->hosts, host, known))
            return TRUE;
    return FALSE;
}

static gboolean weigh_the_unheard(const Inquiry *inquiry)
{
    static const char cut_off[] = "hung: it was alive, and neither of two other nodes could reach it";
    NsScan *scan = inquiry->scan;
    const json_t *unheard = json_object_get(find_record(inquiry, "unheard"), "ranks"), *item = NULL;
    const guint ranks = ns_hostlist_count(inquiry->launch->hosts);
    g_autofree int *host_of = living_ranks(inquiry);
    const int lead = host_of[inquiry->launch->lead];
    gboolean found = FALSE;
    size_t i = 0;

    if (lead < 0)
        return FALSE;
    /* A second lead that hears no one shows that the fault is not a lead's. */
    if (json_array_size(unheard) >= MAX(2, ranks - 1)) {
        for (guint host = 0; host < ns_hostlist_count(scan->hosts); host++)
            if (scan->about[host].lost == g_intern_static_string(cut_off) && !find_record(inquiry, "pair")) {
                scan->about[host].lost = NULL;
                return FALSE;
            }
        scan->about[lead].lost = g_intern_static_string(cut_off);
        return TRUE;
    }
    json_array_foreach (unheard, i, item) {
        const json_int_t rank = json_integer_value(item);
        const int host = rank >= 0 && rank < ranks ? host_of[rank] : -1;

        if (host < 0 || host == lead)
            continue;
        if (failed_with_another(scan, (guint)host, (guint)lead)) {
            scan->about[host].lost = g_intern_static_string(cut_off);
            found = TRUE;
        } else {
            found |= ns_scan_sever(scan, (guint)lead, (guint)host);
        }
    }
    return found;
}

/* MPI's own start may need the very path that hangs. */
static gboolean set_hung_pairs_aside(NsScan *scan)
{
    gboolean found = FALSE;

    NS_EACH_VALUE (const NsMeeting, meeting, scan->meetings)
        if (meeting->fault && !scan->rdma)
            ns_scan_sever(scan, meeting->hosts[0], meeting->hosts[1]);
    NS_EACH_VALUE (const NsSevered, pair, scan->severed)
        if (ns_scan_is_present(scan, pair->hosts[0]) && ns_scan_is_present(scan, pair->hosts[1]))
            found = scan->about[pair->hosts[0]].set_aside = scan->about[pair->hosts[1]].set_aside = TRUE;
    return found;
}

gboolean ns_scan_launch_inquire(NsScan *scan, const NsScanLaunch *launch, const json_t *records,
                                gboolean hung)
{
    g_autoptr(GHashTable) by_short_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const Inquiry inquiry = {scan, launch, records, by_short_name};
    g_autofree char *fell_silent = g_strdup_printf(
        "died or hung: it fell silent in round %u, while the others answered", MAX(1, scan->rounds));

    for (guint host = 0; host < ns_hostlist_count(scan->hosts); host++) {
        char *key = short_name(ns_hostlist_get(scan->hosts, host));

        /* A name that two hosts share is no one's. */
        g_hash_table_insert(by_short_name, key,
                            GUINT_TO_POINTER(g_hash_table_contains(by_short_name, key) ? 0 : host + 1));
    }
    if (find_record(&inquiry, "progress") || find_record(&inquiry, "unheard"))
        return lose_the_silent(&inquiry, "alive", fell_silent) || weigh_the_unheard(&inquiry);
    /* A launcher that ends a job itself does not wait for every task to have started. */
    if (hung && lose_the_silent(&inquiry, "hello",
                                "died or hung: the runner never started on it, unlike on the others"))
        return TRUE;
    return set_hung_pairs_aside(scan);
}
