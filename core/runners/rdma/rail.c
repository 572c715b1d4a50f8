#include "runners/rdma/rail.h"

#include "runners/sysfs/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_among(const NsrPort *port, char *const *names)
{
    for (char *const *name = names; *name; name++)
        if (nsr_port_is_called(port, *name, strlen(*name)))
            return true;
    return !names[0];
}

NsrRails nsr_rails_list(const NsrJob *job, char *const *names)
{
    const unsigned number = (unsigned)nsr_job_integer(job, "port");
    NsrPorts *ports = nsr_alloc(1, sizeof *ports);

    nsr_ports_read(ports);
    NsrRails rails = {nsr_alloc(ports->count, sizeof *rails.at), 0};
    for (const NsrPort *port = ports->at; port < ports->at + ports->count; port++)
        if (is_among(port, names) && (number == 0 || port->number == number))
            rails.at[rails.count++] = (NsrRail){.port = *port, .place = nsr_pci_place_of_port(port)};
    free(ports);
    return rails;
}

NsrRail *nsr_rails_find(const NsrRails *rails, const char *name)
{
    for (NsrRail *rail = rails->at; rail < rails->at + rails->count; rail++)
        if (nsr_port_is_called(&rail->port, name, strlen(name)))
            return rail;
    return NULL;
}

int nsr_fail_for_missing_hca(const char *name)
{
    NsrPorts *ports = nsr_alloc(1, sizeof *ports);
    char known[400] = "";
    size_t used = 0;

    nsr_ports_read(ports);
    for (size_t i = 0; i < ports->count && used < sizeof known; i++)
        used += (size_t)snprintf(known + used, sizeof known - used, "%s%s (port %u)", i ? ", " : "",
                                 ports->at[i].device, ports->at[i].number);
    free(ports);
    if (used == 0)
        return nsr_fail(NSR_ABSENT, "no InfiniBand or RoCE device in /sys/class/infiniband; if there should "
                                    "be one, check that its driver is loaded");
    /* A node that has HCAs and lacks this one is broken or misdescribed, which is no reason to skip a test.
     */
    return nsr_fail(NSR_RESOURCES, "no HCA%s%s with that port; there are %s", name ? " " : "",
                    name ? name : "", known);
}

static int fail_for_down(const NsrPort *port)
{
    return nsr_fail(NSR_RESOURCES, "the port of %s is down (%s, %s): %s", port->name, port->state,
                    port->physical_state, nsr_port_trouble(port));
}

static int require_active(const NsrRails *rails, const char *name)
{
    const NsrPort *down = NULL;

    for (const NsrRail *rail = rails->at; rail < rails->at + rails->count; rail++) {
        if (name && !nsr_port_is_called(&rail->port, name, strlen(name)))
            continue;
        if (rail->port.active)
            return 0;
        down = down ? down : &rail->port;
    }
    return down ? fail_for_down(down) : nsr_fail_for_missing_hca(name);
}

int nsr_rails_list_active(const NsrJob *job, char *const *names, bool loud, NsrRails *rails)
{
    size_t kept = 0;

    *rails = nsr_rails_list(job, names);
    for (char *const *name = names; *name; name++)
        if (require_active(rails, *name) != 0)
            return -1;
    if (require_active(rails, NULL) != 0)
        return -1;
    for (const NsrRail *rail = rails->at; rail < rails->at + rails->count; rail++) {
        if (rail->port.active)
            rails->at[kept++] = *rail;
        else if (loud)
            nsr_note("%s on %s was not tested: its port is %s", rail->port.name, nsr_host(),
                     rail->port.state);
    }
    rails->count = kept;
    return 0;
}

static int read_gpu_entry(const char *entry, const NsrRails *rails, int gpu_count, int *chosen)
{
    const char *equals = strchr(entry, '=');
    char *end = NULL;
    const long gpu = equals ? strtol(equals + 1, &end, 10) : -1;
    bool used = false;

    if (gpu < 0 || end == equals + 1 || *end)
        return nsr_fail(NSR_RESOURCES, "gpu_map has '%s'; write HCA=GPU, such as mlx5_0=2", entry);
    if (gpu >= gpu_count)
        return nsr_fail(NSR_RESOURCES, "gpu_map has '%s', but the GPUs are 0 to %d", entry, gpu_count - 1);
    for (size_t i = 0; i < rails->count; i++) {
        if (nsr_port_is_called(&rails->at[i].port, entry, (size_t)(equals - entry))) {
            chosen[i] = (int)gpu;
            used = true;
        }
    }
    if (!used && !nsr_sysfs_resolve("sys/class/infiniband/%.*s", (int)strcspn(entry, ":="), entry).text[0])
        return nsr_fail(NSR_RESOURCES, "gpu_map has '%s', but there is no such HCA", entry);
    return 0;
}

static int read_gpu_map(const NsrJob *job, const NsrRails *rails, int gpu_count, int *chosen)
{
    char **entries = nsr_job_list(job, "gpu_map", NULL);
    int status = 0;

    for (size_t i = 0; i < rails->count; i++)
        chosen[i] = -1;
    for (char **entry = entries; *entry && status == 0; entry++)
        status = read_gpu_entry(*entry, rails, gpu_count, chosen);
    free(entries);
    return status;
}

typedef struct {
    NsrPciPlace hcas[NSR_MAX_PORTS], gpus[NSR_MAX_GPUS];
    char bus_ids[NSR_MAX_GPUS][NSR_PCI_ID_MAX];
    int chosen[NSR_MAX_PORTS];
} Layout;

static int pair_gpus(const NsrJob *job, const NsrRails *rails, NsrMemory memory, Layout *layout)
{
    const int visible = nsr_gpu_count(memory), count = visible < NSR_MAX_GPUS ? visible : NSR_MAX_GPUS;

    if (count < 0 || read_gpu_map(job, rails, count, layout->chosen) != 0)
        return -1;
    for (int gpu = 0; gpu < count; gpu++) {
        if (nsr_gpu_pci_id(memory, gpu, layout->bus_ids[gpu]) != 0)
            return -1;
        layout->gpus[gpu] = nsr_pci_place_of_bus_id(layout->bus_ids[gpu]);
    }
    for (size_t i = 0; i < rails->count; i++)
        layout->hcas[i] = rails->at[i].place;
    nsr_pci_pair(layout->hcas, rails->count, layout->gpus, (size_t)count, layout->chosen);
    for (size_t i = 0; i < rails->count; i++) {
        NsrRail *rail = &rails->at[i];

        rail->memory = memory;
        rail->gpu = layout->chosen[i];
        memcpy(rail->gpu_bus_id, layout->bus_ids[rail->gpu], sizeof rail->gpu_bus_id);
        rail->distance = nsr_pci_distance(&rail->place, &layout->gpus[rail->gpu]);
        rail->nearer_gpu = nsr_pci_nearer_gpu(&rail->place, layout->gpus, (size_t)count, rail->gpu);
    }
    return 0;
}

int nsr_rails_place(const NsrJob *job, const NsrRails *rails, NsrMemory memory)
{
    if (memory == NSR_MEMORY_HOST)
        return 0;

    Layout *layout = nsr_alloc(1, sizeof *layout);
    const int status = pair_gpus(job, rails, memory, layout);
    free(layout);
    /* Otherwise mlx5 has the CPU copy small messages into place, which crashes on a GPU's address. */
    setenv("MLX5_SCATTER_TO_CQE", "0", 1);
    return status;
}
