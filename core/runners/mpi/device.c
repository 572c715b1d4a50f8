#include "runners/mpi/device.h"

#ifdef NSR_HAVE_MPI
#include <dlfcn.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

/* Extensions of Open MPI and MPICH. They are looked up at run time, since no header announces them all. */
static const struct {
    NsrMemory memory;
    const char *name;
} queries[] = {
    {NSR_MEMORY_CUDA, "MPIX_Query_cuda_support"},
    {NSR_MEMORY_ROCM, "MPIX_Query_rocm_support"},
    {NSR_MEMORY_ROCM, "MPIX_Query_hip_support"},
};

static int check_mpi_takes(NsrMemory memory)
{
    for (size_t i = 0; i < sizeof queries / sizeof queries[0]; i++) {
        void *address = queries[i].memory == memory ? dlsym(RTLD_DEFAULT, queries[i].name) : NULL;
        int (*query)(void) = NULL;

        memcpy(&query, &address, sizeof address);
        if (query && !query())
            return nsr_fail(NSR_ABSENT,
                            "this MPI library takes no %s memory (%s says so); use a GPU-aware one, or try "
                            "anyway with: {ask_mpi: false}",
                            nsr_memory_name(memory), queries[i].name);
    }
    return 0;
}

static void note_sharing(const NsrGroup *group, const char id[NSR_PCI_ID_MAX])
{
    char(*ids)[NSR_PCI_ID_MAX] = nsr_alloc((size_t)group->size, sizeof *ids);
    int shares = 0, sharing = 0;

    nsr_group_allgather(group, id, sizeof *ids, ids);
    for (int rank = 0; rank < group->size; rank++)
        shares |= rank != group->rank && group->node_of[rank] == group->node && strcmp(ids[rank], id) == 0;
    free(ids);
    MPI_Reduce(&shares, &sharing, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (group->rank == 0 && sharing > 0)
        nsr_note("%d of %d ranks share their GPU with another rank", sharing, group->size);
}

int nsr_mpi_take_gpu(const NsrGroup *group, NsrMemory memory, bool ask_mpi)
{
    char id[NSR_PCI_ID_MAX] = "";

    if (memory == NSR_MEMORY_HOST)
        return 0;

    const int gpu = nsr_gpu_for_rank(memory, group->local_rank);
    if (gpu < 0 || nsr_gpu_pci_id(memory, gpu, id) != 0 || (ask_mpi && check_mpi_takes(memory) != 0))
        return -1;
    note_sharing(group, id);
    return gpu;
}
#endif
