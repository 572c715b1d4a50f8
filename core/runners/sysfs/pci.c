#include "runners/sysfs/pci.h"

#include "runners/sysfs/file.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { VENDOR_NVIDIA = 0x10de, VENDOR_AMD = 0x1002 };
enum { CLASS_3D = 0x0302, CLASS_OTHER_DISPLAY = 0x0380, CLASS_ACCELERATOR = 0x1200 };

#define BUS_ID_LENGTH (sizeof "0000:00:00.0" - 1)

static NsrPciPlace place_at(const NsrPath *path)
{
    NsrPciPlace place = {.numa_node = -1};

    if (strstr(path->text, "/pci") && strlen(path->text) < sizeof place.path) {
        memcpy(place.path, path->text, strlen(path->text));
        place.numa_node = (int)nsr_sysfs_number(-1, "%s/numa_node", place.path);
    }
    return place;
}

NsrPciPlace nsr_pci_place_of_port(const NsrPort *port)
{
    const NsrPath path = nsr_sysfs_resolve("sys/class/infiniband/%s/device", port->device);

    return place_at(&path);
}

NsrPciPlace nsr_pci_place_of_bus_id(const char *bus_id)
{
    char name[32] = "";

    while (strlen(bus_id) > BUS_ID_LENGTH && bus_id[0] == '0')
        bus_id++;
    for (size_t i = 0; bus_id[i] && i < sizeof name - 1; i++)
        name[i] = (char)tolower((unsigned char)bus_id[i]);

    const NsrPath path = nsr_sysfs_resolve("sys/bus/pci/devices/%s", name);
    return place_at(&path);
}

/* Counts the levels that two paths share, from the host bridge ("pci0000:00") down. */
static int shared_levels(const NsrPciPlace *a, const NsrPciPlace *b)
{
    const char *bridge = strstr(a->path, "/pci");
    int levels = 0;

    for (const char *x = a->path, *y = b->path; bridge && *x && *x == *y; x++, y++)
        levels += *x == '/' && x > bridge;
    return levels;
}

NsrPciDistance nsr_pci_distance(const NsrPciPlace *a, const NsrPciPlace *b)
{
    const int levels = shared_levels(a, b);
    const bool nodes_known = a->numa_node >= 0 && b->numa_node >= 0;

    if (levels > 1)
        return NSR_PCI_SWITCH;
    if (nodes_known && a->numa_node != b->numa_node)
        return NSR_PCI_OTHER_SOCKET;
    if (levels == 1)
        return NSR_PCI_HOST_BRIDGE;
    return nodes_known ? NSR_PCI_SOCKET : NSR_PCI_UNKNOWN;
}

const char *nsr_pci_distance_text(NsrPciDistance distance)
{
    static const char *const texts[] = {
        [NSR_PCI_SWITCH] = "on the same PCIe switch",    [NSR_PCI_HOST_BRIDGE] = "across the host bridge",
        [NSR_PCI_SOCKET] = "on another host bridge",     [NSR_PCI_UNKNOWN] = "at an unknown distance",
        [NSR_PCI_OTHER_SOCKET] = "on another NUMA node",
    };

    return texts[distance];
}

bool nsr_pci_same_card(const NsrPciPlace *a, const NsrPciPlace *b)
{
    const char *function = strrchr(a->path, '.');

    return function && strncmp(a->path, b->path, (size_t)(function - a->path) + 1) == 0;
}

/* Lower is nearer. Nested switches differ by how many levels they share. */
static int remoteness(const NsrPciPlace *hca, const NsrPciPlace *gpu)
{
    const NsrPciDistance distance = nsr_pci_distance(hca, gpu);

    return distance == NSR_PCI_SWITCH ? -shared_levels(hca, gpu) : (int)distance;
}

static size_t nearest_gpu(const NsrPciPlace *hca, const NsrPciPlace *gpus, size_t count, const unsigned *uses)
{
    size_t best = 0;

    for (size_t i = 1; i < count; i++) {
        const int gain = remoteness(hca, &gpus[best]) - remoteness(hca, &gpus[i]);

        if (gain > 0 || (gain == 0 && uses[i] < uses[best]))
            best = i;
    }
    return best;
}

void nsr_pci_pair(const NsrPciPlace *hcas, size_t hca_count, const NsrPciPlace *gpus, size_t gpu_count,
                  int *chosen)
{
    unsigned uses[NSR_MAX_GPUS] = {0};

    for (size_t i = 0; i < hca_count; i++)
        if (chosen[i] >= 0)
            uses[chosen[i]]++;
    for (;;) {
        size_t next = hca_count, next_gpu = 0;

        for (size_t i = 0; i < hca_count; i++) {
            if (chosen[i] >= 0)
                continue;
            const size_t gpu = nearest_gpu(&hcas[i], gpus, gpu_count, uses);
            if (next == hca_count ||
                remoteness(&hcas[i], &gpus[gpu]) < remoteness(&hcas[next], &gpus[next_gpu])) {
                next = i;
                next_gpu = gpu;
            }
        }
        if (next == hca_count)
            return;
        chosen[next] = (int)next_gpu;
        uses[next_gpu]++;
    }
}

int nsr_pci_nearer_gpu(const NsrPciPlace *hca, const NsrPciPlace *gpus, size_t gpu_count, int chosen)
{
    static const unsigned unused[NSR_MAX_GPUS];
    const size_t nearest = nearest_gpu(hca, gpus, gpu_count, unused);

    return nsr_pci_distance(hca, &gpus[nearest]) < nsr_pci_distance(hca, &gpus[chosen]) ? (int)nearest : -1;
}

bool nsr_pci_local_cpus(const NsrPciPlace *place, cpu_set_t *cpus)
{
    char list[4096];

    CPU_ZERO(cpus);
    if (place->numa_node < 0 || !nsr_sysfs_text(list, sizeof list, "%s/local_cpulist", place->path))
        return false;
    for (char *next = list; isdigit((unsigned char)*next); next += *next == ',') {
        const unsigned long first = strtoul(next, &next, 10);
        const unsigned long last = *next == '-' ? strtoul(next + 1, &next, 10) : first;

        for (unsigned long cpu = first; cpu <= last && cpu < CPU_SETSIZE; cpu++)
            CPU_SET(cpu, cpus);
    }
    return CPU_COUNT(cpus) > 0;
}

/* The lesser of what a device and the bridge above it can do. Virtual devices may report nothing, or 255
 * lanes. */
static double link_best(const char *path, const char *file)
{
    const double own = nsr_sysfs_number(0, "%s/%s", path, file);
    const double bridge = nsr_sysfs_number(0, "%s/../%s", path, file);
    const double best = bridge > 0 && bridge < own ? bridge : own;

    return best < 255 ? best : 0;
}

static NsrPciLink link_above(const char *path)
{
    const NsrPciLink link = {
        .speed = nsr_sysfs_number(0, "%s/current_link_speed", path),
        .width = nsr_sysfs_number(0, "%s/current_link_width", path),
        .best_speed = link_best(path, "max_link_speed"),
        .best_width = link_best(path, "max_link_width"),
    };

    return link.speed * link.width * link.best_speed * link.best_width > 0 ? link : (NsrPciLink){0};
}

static double link_health(const NsrPciLink *link)
{
    return link->speed > 0 ? link->speed * link->width / (link->best_speed * link->best_width) : 1;
}

static bool go_up(char *path)
{
    char *slash = strrchr(path, '/');

    if (!slash)
        return false;
    *slash = '\0';
    slash = strrchr(path, '/');
    return slash && strlen(slash + 1) >= BUS_ID_LENGTH && strchr(slash, '.');
}

NsrPciLink nsr_pci_worst_link(const NsrPciPlace *place)
{
    NsrPciPlace at = *place;
    NsrPciLink worst = at.path[0] ? link_above(at.path) : (NsrPciLink){0};

    /* A switch takes two levels of the path: a downstream port, and the upstream port that ends the next
     * link. */
    for (unsigned level = 1; go_up(at.path); level++) {
        const NsrPciLink link = level % 2 ? (NsrPciLink){0} : link_above(at.path);

        if (link_health(&link) < link_health(&worst))
            worst = link;
    }
    return worst;
}

NsrPciGpus nsr_pci_count_gpus(void)
{
    NsrListing devices = nsr_sysfs_list("sys/bus/pci/devices");
    NsrPciGpus gpus = {0};

    for (size_t i = 0; i < devices.count; i++) {
        const char *name = devices.entries[i]->d_name;
        const unsigned kind = (unsigned)nsr_sysfs_number(0, "sys/bus/pci/devices/%s/class", name) >> 8;

        if (kind != CLASS_3D && kind != CLASS_OTHER_DISPLAY && kind != CLASS_ACCELERATOR)
            continue;
        const double vendor = nsr_sysfs_number(0, "sys/bus/pci/devices/%s/vendor", name);
        gpus.nvidia += vendor == VENDOR_NVIDIA;
        gpus.amd += vendor == VENDOR_AMD;
    }
    nsr_listing_free(&devices);
    return gpus;
}
