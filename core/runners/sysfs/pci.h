/* pci.h: where HCAs and GPUs sit in the PCI tree, and which belong together. */
#pragma once
#include "runners/sysfs/port.h"

#include <sched.h>

#define NSR_MAX_GPUS 128

typedef struct {
    char path[512]; /* "sys/devices/pci0000:00/0000:00:01.0/0000:01:00.0"; empty if it is not on the bus */
    int numa_node;  /* -1 if unknown */
} NsrPciPlace;

NsrPciPlace nsr_pci_place_of_port(const NsrPort *port);

/* Takes a bus id in either letter case, with a domain of 4 or 8 digits. */
NsrPciPlace nsr_pci_place_of_bus_id(const char *bus_id);

typedef enum {
    NSR_PCI_SWITCH,       /* traffic stays below one root port */
    NSR_PCI_HOST_BRIDGE,  /* it passes a CPU's root complex */
    NSR_PCI_SOCKET,       /* it passes between the root complexes of one NUMA node */
    NSR_PCI_UNKNOWN,      /* a flat tree, as in many virtual machines */
    NSR_PCI_OTHER_SOCKET, /* it crosses between NUMA nodes */
} NsrPciDistance;

NsrPciDistance nsr_pci_distance(const NsrPciPlace *a, const NsrPciPlace *b);
const char *nsr_pci_distance_text(NsrPciDistance distance); /* "on the same PCIe switch" */

/* Tells whether two devices are functions of one card, and so share its PCIe link. */
bool nsr_pci_same_card(const NsrPciPlace *a, const NsrPciPlace *b);

/* Gives each HCA whose entry in chosen is -1 the index of its nearest GPU; of equally near ones, the least
 * used. The HCAs that are closest to a GPU choose first. There must be at least one GPU. */
void nsr_pci_pair(const NsrPciPlace *hcas, size_t hca_count, const NsrPciPlace *gpus, size_t gpu_count,
                  int *chosen);

/* Returns the GPU that an HCA is nearest to if that is a shorter way than to `chosen`, and otherwise -1. */
int nsr_pci_nearer_gpu(const NsrPciPlace *hca, const NsrPciPlace *gpus, size_t gpu_count, int chosen);

/* Reads the CPUs next to a device. Fails if they are unknown. */
bool nsr_pci_local_cpus(const NsrPciPlace *place, cpu_set_t *cpus);

typedef struct {
    double speed, width;           /* GT/s and lanes; 0 if unknown */
    double best_speed, best_width; /* the most that both ends of the link can do */
} NsrPciLink;

/* Of the links between a device and the CPU, returns the one that trained furthest below its best; if none
 * did, the device's own. */
NsrPciLink nsr_pci_worst_link(const NsrPciPlace *place);

/* Counts the compute GPUs on the bus, whether or not a driver has them. */
typedef struct {
    unsigned nvidia, amd;
} NsrPciGpus;

NsrPciGpus nsr_pci_count_gpus(void);
