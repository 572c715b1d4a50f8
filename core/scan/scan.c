#include "scan/scan.h"

#include "runners/spec.h"
#include "util/array.h"

const char *const ns_scan_stage_names[] = {"survey", "probe", "confirm", NULL};

static double default_of(const char *option)
{
    return g_ascii_strtod(nsr_builtin_option(nsr_builtin_find("scan"), option)->fallback, NULL);
}

NsScan *ns_scan_new(const NsHostlist *hosts)
{
    NsScan *scan = g_new0(NsScan, 1);

    scan->hosts = ns_hostlist_copy(hosts);
    scan->about = g_new0(NsScanHost, ns_hostlist_count(hosts));
    scan->tolerance = default_of("tolerance");
    scan->latency_tolerance = default_of("latency_tolerance");
    scan->meetings = g_array_new(FALSE, FALSE, sizeof(NsMeeting));
    scan->severed = g_array_new(FALSE, FALSE, sizeof(NsSevered));
    return scan;
}

void ns_scan_free(NsScan *scan)
{
    if (!scan)
        return;
    ns_hostlist_free(scan->hosts);
    g_free(scan->about);
    g_array_unref(scan->meetings);
    g_array_unref(scan->severed);
    g_free(scan);
}

gboolean ns_scan_is_present(const NsScan *scan, guint host)
{
    return !scan->about[host].lost && !scan->about[host].set_aside;
}

G_STATIC_ASSERT(sizeof(gpointer) >= 2 * sizeof(guint32));

static gpointer pair_key(guint a, guint b)
{
    return (gpointer)((guintptr)MIN(a, b) << 32 | MAX(a, b));
}

/* g_direct_hash would keep only the lower number. */
static guint hash_pair(gconstpointer key)
{
    return (guint)((guintptr)key * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15) >> 32);
}

GHashTable *ns_pair_table_new(void)
{
    return g_hash_table_new(hash_pair, NULL);
}

gpointer ns_pair_table_get(GHashTable *table, guint a, guint b)
{
    return g_hash_table_lookup(table, pair_key(a, b));
}

gboolean ns_pair_table_has(GHashTable *table, guint a, guint b)
{
    return g_hash_table_contains(table, pair_key(a, b));
}

void ns_pair_table_put(GHashTable *table, guint a, guint b, gpointer value)
{
    g_hash_table_insert(table, pair_key(a, b), value);
}

GHashTable *ns_scan_met(const NsScan *scan)
{
    GHashTable *met = ns_pair_table_new();

    NS_EACH_VALUE (const NsMeeting, meeting, scan->meetings)
        ns_pair_table_put(met, meeting->hosts[0], meeting->hosts[1], NULL);
    return met;
}

gboolean ns_scan_sever(NsScan *scan, guint a, guint b)
{
    const NsSevered severed = {{MIN(a, b), MAX(a, b)}};

    NS_EACH_VALUE (const NsSevered, known, scan->severed)
        if (known->hosts[0] == severed.hosts[0] && known->hosts[1] == severed.hosts[1])
            return FALSE;
    g_array_append_val(scan->severed, severed);
    return TRUE;
}

gboolean ns_scan_had_fault(const NsScan *scan)
{
    NS_EACH_VALUE (const NsMeeting, meeting, scan->meetings)
        if (meeting->fault)
            return TRUE;
    return scan->severed->len > 0;
}
