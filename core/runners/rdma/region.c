#include "runners/rdma/verbs.h"

#ifdef NSR_HAVE_VERBS
#include "runners/clock.h"
#include "runners/rdma/wire.h"
#include "runners/sysfs/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Relaxed ordering came with rdma-core 28. Some CPUs need it to reach the link rate, and perftest uses it. */
#ifdef IBV_ACCESS_OPTIONAL_FIRST
#define OPTIONAL_ACCESS IBV_ACCESS_RELAXED_ORDERING
#else
#define OPTIONAL_ACCESS 0
#endif
#define ACCESS (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | OPTIONAL_ACCESS)

/* No two parts of a region share a cache line. */
#define ALIGNMENT 128

static struct ibv_mr *register_address(const NsrRegion *region)
{
    return ibv_reg_mr(region->hca->domain, region->buffer.data, region->buffer.size, ACCESS);
}

/* The function is looked up, so that the runner also builds and starts with an older library. */
static struct ibv_mr *register_dma_buf(const NsrRegion *region, char reason[NSR_REASON_MAX])
{
    struct ibv_mr *(*reg_dmabuf_mr)(struct ibv_pd *, uint64_t, size_t, uint64_t, int, int) = NULL;
    uint64_t offset = 0;

    *(void **)&reg_dmabuf_mr = dlsym(RTLD_DEFAULT, "ibv_reg_dmabuf_mr");
    if (!reg_dmabuf_mr) {
        snprintf(reason, NSR_REASON_MAX, "libibverbs is older than rdma-core 34");
        return NULL;
    }

    const int fd = nsr_buffer_export(&region->buffer, &offset, reason);
    if (fd < 0)
        return NULL;
    struct ibv_mr *registration = reg_dmabuf_mr(region->hca->domain, offset, region->buffer.size,
                                                (uintptr_t)region->buffer.data, fd, ACCESS);
    if (!registration)
        snprintf(reason, NSR_REASON_MAX, "the kernel or the HCA's driver refuses it: %s", strerror(errno));
    close(fd);
    return registration;
}

static const char *peer_memory_state(NsrMemory memory)
{
    if (memory == NSR_MEMORY_ROCM)
        return "it needs amdgpu's peer support and an OFED stack";
    if (nsr_sysfs_resolve("sys/module/nvidia_peermem").text[0] ||
        nsr_sysfs_resolve("sys/module/nv_peer_mem").text[0])
        return "its module is loaded, so check that it was built for this OFED stack";
    return "nvidia_peermem is not loaded";
}

static int register_on_gpu(NsrRegion *region, NsrFault *fault)
{
    char reason[NSR_REASON_MAX];

    region->method = "dma-buf";
    region->registration = register_dma_buf(region, reason);
    if (region->registration)
        return 0;
    region->method = "peer-memory";
    region->registration = register_address(region);
    if (region->registration)
        return 0;

    const int error = errno;
    if (error == ENOMEM || error == EPERM)
        return nsr_wire_refused(region->hca, "register GPU memory", error, fault);
    return nsr_fault_set(fault, NSR_RESOURCES,
                         "%s cannot register %s memory: no peer memory (%s: %s) and no dma-buf (%s)",
                         region->hca->port.name, nsr_memory_name(region->buffer.memory), strerror(error),
                         peer_memory_state(region->buffer.memory), reason);
}

static int register_on_host(NsrRegion *region, NsrFault *fault)
{
    char action[64];

    snprintf(action, sizeof action, "register %zu KiB of memory", (region->buffer.size + 1023) / 1024);
    region->method = "host";
    region->registration = register_address(region);
    return region->registration ? 0 : nsr_wire_refused(region->hca, action, errno, fault);
}

static int prepare(NsrRegion *region, NsrMemory memory, int gpu, NsrFault *fault)
{
    if (nsr_buffer_alloc(&region->buffer, memory, gpu, region->stride * (1 + region->sinks)) != 0 ||
        nsr_buffer_fill(&region->buffer, 0, region->size, region->seed) != 0)
        return nsr_fault_set(fault, NSR_RESOURCES, "%s has no buffer", region->hca->port.name);
    return memory == NSR_MEMORY_HOST ? register_on_host(region, fault) : register_on_gpu(region, fault);
}

NsrRegion *nsr_region_create(NsrHca *hca, NsrMemory memory, int gpu, size_t size, unsigned sinks,
                             NsrFault *fault)
{
    NsrRegion *region = nsr_alloc(1, sizeof *region);

    region->hca = hca;
    region->size = size;
    region->stride = (size / ALIGNMENT + (size % ALIGNMENT != 0 || size == 0)) * ALIGNMENT;
    region->sinks = sinks;
    region->seed = (uint64_t)(nsr_now() * 1e9) ^ (uintptr_t)region;
    if (prepare(region, memory, gpu, fault) == 0)
        return region;
    nsr_region_destroy(region);
    return NULL;
}

void nsr_region_destroy(NsrRegion *region)
{
    if (!region)
        return;
    if (region->registration)
        ibv_dereg_mr(region->registration);
    nsr_buffer_free(&region->buffer);
    free(region);
}

const char *nsr_region_method(const NsrRegion *region)
{
    return region->method;
}

int nsr_wire_spoil(const NsrEndpoint *endpoint, size_t size, NsrFault *fault)
{
    const NsrRegion *region = endpoint->region;

    for (unsigned i = 0; i < endpoint->spec.queue_pairs; i++)
        if (nsr_buffer_spoil(&region->buffer, endpoint->lanes[i].sink, size, endpoint->peer.seed) != 0)
            return nsr_fault_set(fault, NSR_CRASH, "the buffer of %s cannot be written",
                                 region->hca->port.name);
    return 0;
}

int nsr_wire_verify(const NsrEndpoint *endpoint, size_t size, NsrFault *fault)
{
    const NsrRegion *region = endpoint->region;
    size_t good = 0;

    for (unsigned i = 0; i < endpoint->spec.queue_pairs; i++) {
        if (nsr_buffer_verify(&region->buffer, endpoint->lanes[i].sink, size, endpoint->peer.seed, &good) !=
            0)
            return nsr_fault_set(fault, NSR_CRASH, "the buffer of %s cannot be read", region->hca->port.name);
        if (good < size)
            return nsr_fault_set(fault, NSR_VALIDATION, "%s got wrong data from %s, from byte %zu of %zu",
                                 region->hca->port.name, endpoint->peer_name, good, size);
    }
    return 0;
}
#endif
