#include "scan/fabric.h"

#include "util/array.h"

#include <string.h>

enum { MAX_HEIGHT = NS_MAX_PATH / 2 - 1 };

/* An end on its way into the tree. */
typedef struct {
    guint host;
    const char *device;
    const char *route; /* what is left of it below the switch that is being built */
} Entrant;

static void part_free(gpointer data)
{
    NsPart *part = data;

    g_clear_pointer(&part->children, g_ptr_array_unref);
    g_free(part);
}

void ns_fabric_free(NsFabric *fabric)
{
    g_ptr_array_unref(fabric->parts);
    g_free(fabric->end_of_host);
    g_free(fabric);
}

static NsPart *add_part(NsFabric *fabric, guint first, guint count)
{
    NsPart *part = g_new0(NsPart, 1);

    part->first = first;
    part->count = count;
    part->index = fabric->parts->len;
    g_ptr_array_add(fabric->parts, part);
    return part;
}

/* Takes the highest switch off a route, and returns its name; NULL if none is left. */
static const char *descend(Entrant *entrant)
{
    const gsize length = strcspn(entrant->route, " ");
    g_autofree char *name = g_strndup(entrant->route, length);

    entrant->route += length + (entrant->route[length] == ' ');
    return length ? g_intern_string(name) : NULL;
}

static gboolean is_below(const Entrant *entrant, const char *name)
{
    return name && g_str_has_prefix(entrant->route, name) && strchr(" ", entrant->route[strlen(name)]);
}

/* Returns the part for a switch and the run of ends below it. A switch with one child is in series with it,
 * and no measurement can tell the two apart: the child stands for both. */
static NsPart *build(NsFabric *fabric, Entrant *entrants, guint first, guint count, const char *name,
                     guint depth)
{
    g_autoptr(GPtrArray) children = g_ptr_array_new();

    for (guint start = first, stop = 0; start < first + count; start = stop) {
        const char *below = depth < MAX_HEIGHT ? descend(&entrants[start]) : NULL;

        for (stop = start + 1; stop < first + count && is_below(&entrants[stop], below); stop++)
            descend(&entrants[stop]);
        g_ptr_array_add(children, below ? build(fabric, entrants, start, stop - start, below, depth + 1)
                                        : ns_fabric_part(fabric, start));
    }
    if (children->len == 1) {
        NsPart *child = children->pdata[0];

        child->name = child->name ? child->name : name;
        return child;
    }

    NsPart *part = add_part(fabric, first, count);
    part->name = name;
    part->children = g_steal_pointer(&children);
    NS_EACH (NsPart, child, part->children) {
        child->parent = part;
        part->height = MAX(part->height, child->height + 1);
    }
    return part;
}

static int compare_entrants(gconstpointer a, gconstpointer b, gpointer hosts)
{
    const Entrant *x = a, *y = b;
    const int order = x->route == y->route ? 0 : strverscmp(x->route, y->route);

    return order ? order : strverscmp(ns_hostlist_get(hosts, x->host), ns_hostlist_get(hosts, y->host));
}

static NsFabric *fabric_new(const NsScan *scan, GArray *entrants, const char *rail)
{
    NsFabric *fabric = g_new0(NsFabric, 1);
    const guint hosts = ns_hostlist_count(scan->hosts);

    fabric->rail = rail;
    fabric->ends = entrants->len;
    fabric->parts = g_ptr_array_new_with_free_func(part_free);
    fabric->end_of_host = g_new(int, hosts);
    for (guint host = 0; host < hosts; host++)
        fabric->end_of_host[host] = -1;

    g_array_sort_with_data(entrants, compare_entrants, scan->hosts);
    NS_EACH_VALUE (const Entrant, entrant, entrants) {
        NsPart *end = add_part(fabric, entrant_index, 1);

        end->host = entrant->host;
        end->device = entrant->device;
        if (fabric->end_of_host[end->host] < 0)
            fabric->end_of_host[end->host] = (int)end->index;
    }
    build(fabric, (Entrant *)(void *)entrants->data, 0, entrants->len, NULL, 0);
    return fabric;
}

char **ns_scan_host_devices(const NsScanHost *host)
{
    return g_strsplit(host->devices ? host->devices : "", ",", -1);
}

gboolean ns_scan_host_has(const NsScanHost *host, const char *device)
{
    g_auto(GStrv) devices = ns_scan_host_devices(host);

    return g_strv_contains((const char *const *)devices, device);
}

/* A NULL rail takes every present host. */
static NsFabric *fabric_of_rail(const NsScan *scan, const char *rail)
{
    g_autoptr(GArray) entrants = g_array_new(FALSE, FALSE, sizeof(Entrant));

    for (guint host = 0; host < ns_hostlist_count(scan->hosts); host++) {
        const NsScanHost *about = &scan->about[host];
        const Entrant entrant = {host, rail, about->route ? about->route : ""};

        if (ns_scan_is_present(scan, host) && (!rail || ns_scan_host_has(about, rail)))
            g_array_append_val(entrants, entrant);
    }
    return fabric_new(scan, entrants, rail);
}

NsFabric *ns_fabric_of_hosts(const NsScan *scan)
{
    return fabric_of_rail(scan, NULL);
}

static NsFabric *fabric_of_devices(const NsScan *scan, const GPtrArray *devices)
{
    g_autoptr(GArray) entrants = g_array_new(FALSE, FALSE, sizeof(Entrant));

    NS_EACH (const char, device, devices) {
        const Entrant entrant = {0, device, ""};

        g_array_append_val(entrants, entrant);
    }
    return fabric_new(scan, entrants, NULL);
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *ns_rails_of(const NsScan *scan)
{
    g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
    GPtrArray *rails = g_ptr_array_new();
    guint hosts = 0;

    for (guint host = 0; host < ns_hostlist_count(scan->hosts); host++)
        hosts += ns_scan_is_present(scan, host) && scan->about[host].devices;
    for (guint host = 0; host < ns_hostlist_count(scan->hosts); host++) {
        if (!ns_scan_is_present(scan, host) || !scan->about[host].devices)
            continue;

        g_auto(GStrv) devices = ns_scan_host_devices(&scan->about[host]);
        for (char **device = devices; *device; device++) {
            gpointer name = (gpointer)(guintptr)g_intern_string(*device);
            const guint count = GPOINTER_TO_UINT(g_hash_table_lookup(owners, name)) + 1;

            g_hash_table_insert(owners, name, GUINT_TO_POINTER(count));
            if (count == (hosts + 1) / 2)
                g_ptr_array_add(rails, name);
        }
    }
    g_ptr_array_sort(rails, compare_names);
    return rails;
}

static void keep_if_useful(GPtrArray *fabrics, NsFabric *fabric)
{
    if (fabric->ends >= 2)
        g_ptr_array_add(fabrics, fabric);
    else
        ns_fabric_free(fabric);
}

GPtrArray *ns_fabrics_of(const NsScan *scan)
{
    GPtrArray *fabrics = g_ptr_array_new_with_free_func((GDestroyNotify)ns_fabric_free);
    g_autoptr(GPtrArray) rails = ns_rails_of(scan);

    if (!scan->rdma)
        keep_if_useful(fabrics, ns_fabric_of_hosts(scan));
    else if (ns_hostlist_count(scan->hosts) == 1)
        keep_if_useful(fabrics, fabric_of_devices(scan, rails));
    else
        NS_EACH (const char, rail, rails)
            keep_if_useful(fabrics, fabric_of_rail(scan, rail));
    return fabrics;
}

NsPart *ns_fabric_end(const NsFabric *fabric, const NsMeeting *meeting, guint side)
{
    const guint host = meeting->hosts[side];

    for (guint i = (guint)fabric->end_of_host[host];
         i < fabric->ends && ns_fabric_part(fabric, i)->host == host; i++)
        if (ns_fabric_part(fabric, i)->device == meeting->devices[side])
            return ns_fabric_part(fabric, i);
    return NULL;
}

NsMeeting ns_meeting_of(const NsPart *a, const NsPart *b, NsScanStage stage, guint round)
{
    return (NsMeeting){
        .hosts = {a->host, b->host}, .devices = {a->device, b->device}, .stage = stage, .round = round};
}

NsPath ns_path_between(NsPart *a, NsPart *b)
{
    NsPath path = {.length = 0};

    for (NsPart *part = a; !ns_part_holds(part, b); part = part->parent)
        path.parts[path.length++] = part;
    path.turn = path.length;
    for (NsPart *part = b; !ns_part_holds(part, a); part = part->parent)
        path.parts[path.length++] = part;
    return path;
}

NsAspect ns_path_aspect(const NsPath *path, guint step, NsAspect aspect)
{
    if (aspect == NS_LATENCY || step < path->turn)
        return aspect;
    return aspect == NS_SENDING ? NS_RECEIVING : NS_SENDING;
}
