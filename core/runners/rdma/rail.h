/* rail.h: the ports that a builtin tests on this node, each with its GPU and CPUs, as its options say.
 * Unless they take a fault, these return -1 after an error record. */
#pragma once
#include "runners/job.h"
#include "runners/rdma/verbs.h"
#include "runners/sysfs/pci.h"

typedef struct {
    NsrPort port;
    NsrPciPlace place;

    NsrMemory memory; /* the rest of this group holds for GPU memory only */
    int gpu;
    char gpu_bus_id[NSR_PCI_ID_MAX];
    NsrPciDistance distance;
    int nearer_gpu; /* -1 if there is none */

    NsrHca *hca; /* while it is open */
    NsrRegion *region;
} NsrRail;

typedef struct {
    NsrRail *at; /* for free() */
    size_t count;
} NsrRails;

/* Lists the ports, active or not, that have one of the names (all for none) and the job's `port`. */
NsrRails nsr_rails_list(const NsrJob *job, char *const *names);

/* Returns the first rail of that name, or NULL. */
NsrRail *nsr_rails_find(const NsrRails *rails, const char *name);

/* Says that there is no such HCA, and which there are. name is NULL if any would have done. */
int nsr_fail_for_missing_hca(const char *name);

/* Lists the active ones, of which there must be one at least, and one for each name. If loud is set, a note
 * names the ports that are left out. Free the rails either way. */
int nsr_rails_list_active(const NsrJob *job, char *const *names, bool loud, NsrRails *rails);

/* Gives each rail the GPU that `gpu_map` says, or else the nearest. Call it before starting threads. */
int nsr_rails_place(const NsrJob *job, const NsrRails *rails, NsrMemory memory);

/* Moves the calling thread to the HCA's NUMA node, opens the HCA and registers memory. Close it either way.
 */
int nsr_rail_open(NsrRail *rail, const NsrJob *job, size_t size, unsigned sinks, NsrFault *fault);
void nsr_rail_close(NsrRail *rail);

/* Emits a `rail` record on what was chosen for an open rail, and for GPU memory a note as well. label
 * is the device that the rail's figures name. */
void nsr_rail_describe(const NsrRail *rail, const char *label);
