#include "runners/rdma/rail.h"

#ifdef NSR_HAVE_VERBS
#include "runners/sysfs/file.h"

#include <stdio.h>

/* Stays on the CPUs that the launcher gave if any of them is local, so that ranks remain apart. */
static void bind_near(const NsrRail *rail)
{
    static _Thread_local cpu_set_t given;
    cpu_set_t local, both;

    if (CPU_COUNT(&given) == 0 && sched_getaffinity(0, sizeof given, &given) != 0)
        return;
    if (!nsr_pci_local_cpus(&rail->place, &local))
        local = given;
    CPU_AND(&both, &local, &given);
    if (sched_setaffinity(0, sizeof both, CPU_COUNT(&both) > 0 ? &both : &local) != 0)
        nsr_note("%s on %s was driven from another NUMA node, since the job has no CPU on node %d",
                 rail->port.name, nsr_host(), rail->place.numa_node);
}

int nsr_rail_open(NsrRail *rail, const NsrJob *job, size_t size, unsigned sinks, NsrFault *fault)
{
    const int gid_index =
        nsr_job_has(job, "gid_index") ? (int)nsr_job_integer(job, "gid_index") : NSR_AUTOMATIC;

    bind_near(rail);
    rail->hca = nsr_hca_open(&rail->port, gid_index, (uint16_t)nsr_job_integer(job, "pkey"), fault);
    if (!rail->hca)
        return -1;
    nsr_hca_set_priority(rail->hca, (uint8_t)nsr_job_integer(job, "service_level"),
                         (uint8_t)nsr_job_integer(job, "traffic_class"));
    rail->region = nsr_region_create(rail->hca, rail->memory, rail->gpu, size, sinks, fault);
    return rail->region ? 0 : -1;
}

void nsr_rail_close(NsrRail *rail)
{
    nsr_region_destroy(rail->region);
    nsr_hca_close(rail->hca);
    rail->region = NULL;
    rail->hca = NULL;
}

static void describe_gpu(const NsrRail *rail, NsrRecord *record)
{
    const char *distance = nsr_pci_distance_text(rail->distance);
    char placement[200], chip[16];

    nsr_record_integer(record, "gpu", rail->gpu);
    nsr_record_text(record, "gpu_bus_id", rail->gpu_bus_id);
    nsr_sysfs_text(chip, sizeof chip, "%s/device", nsr_pci_place_of_bus_id(rail->gpu_bus_id).path);
    nsr_record_text(record, "gpu_chip", chip);
    nsr_record_text(record, "gpu_distance", distance);
    nsr_note("%s on %s used %s GPU %d (%s) through %s", rail->port.name, nsr_host(),
             nsr_memory_name(rail->memory), rail->gpu, distance, nsr_region_method(rail->region));
    if (rail->nearer_gpu >= 0)
        snprintf(placement, sizeof placement, "GPU %d is %s, and GPU %d is nearer", rail->gpu, distance,
                 rail->nearer_gpu);
    else if (rail->distance == NSR_PCI_OTHER_SOCKET)
        snprintf(placement, sizeof placement, "GPU %d is %s, and no nearer one is visible", rail->gpu,
                 distance);
    else
        return;
    nsr_record_text(record, "placement", placement);
    nsr_note("bad placement of %s on %s: %s", rail->port.name, nsr_host(), placement);
}

void nsr_rail_describe(const NsrRail *rail, const char *label)
{
    const NsrRoute route = nsr_hca_route(rail->hca);
    NsrRecord *record = nsr_record_begin("rail");
    char pkey[8];

    snprintf(pkey, sizeof pkey, "0x%04x", route.pkey);
    nsr_record_text(record, "host", nsr_host());
    nsr_record_text(record, "device", label);
    nsr_record_text(record, "hca", rail->port.device);
    nsr_record_integer(record, "port", rail->port.number);
    nsr_record_integer(record, "gid_index", route.gid_index);
    nsr_record_text(record, "pkey", pkey);
    nsr_record_integer(record, "mtu", route.mtu);
    nsr_record_integer(record, "numa_node", rail->place.numa_node);
    nsr_record_text(record, "memory", nsr_memory_name(rail->memory));
    nsr_record_text(record, "registration", nsr_region_method(rail->region));
    if (rail->memory != NSR_MEMORY_HOST)
        describe_gpu(rail, record);
    nsr_record_emit(record);
}
#endif
