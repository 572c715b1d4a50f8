/* NVIDIA GPUs, through the driver's own library. */
#include "runners/gpu/cuda_api.h"
#include "runners/record.h"

#include <stdio.h>

static struct {
    NSR_CUDA_API(NSR_API_MEMBER)
} api;

/* By GPU: its primary context, the one that an MPI library on the CUDA runtime shares. */
static struct CUctx_st *_Atomic *contexts;

static const char *describe(NsrGpuStatus status)
{
    const char *text = NULL;

    return api.cuGetErrorString(status, &text) == 0 && text ? text : "unknown CUDA error";
}

static int open_driver(char reason[NSR_REASON_MAX])
{
    static const char *const libraries[] = {"libcuda.so.1", NULL};
    static const NsrSymbol symbols[] = {NSR_CUDA_API(NSR_API_SYMBOL){0}};
    const int loaded = nsr_driver_load(libraries, symbols, reason);
    int count = 0;

    if (loaded <= 0)
        return loaded;

    NsrGpuStatus status = api.cuInit(0);
    if (status == 0)
        status = api.cuDeviceGetCount(&count);
    if (status == 0 && count > 0) {
        contexts = nsr_alloc((size_t)count, sizeof *contexts);
        return count;
    }
    if (status == NSR_CUDA_ERROR_STUB_LIBRARY) {
        snprintf(reason, NSR_REASON_MAX, "libcuda.so.1 is the toolkit's stub and not a driver");
        return 0;
    }
    snprintf(reason, NSR_REASON_MAX, "%s", describe(status ? status : NSR_CUDA_ERROR_NO_DEVICE));
    return status == 0 || status == NSR_CUDA_ERROR_NO_DEVICE ? 0 : -1;
}

static NsrGpuStatus pci_id(int gpu, char id[NSR_PCI_ID_MAX])
{
    int device = 0;
    const NsrGpuStatus status = api.cuDeviceGet(&device, gpu);

    return status ? status : api.cuDeviceGetPCIBusId(id, NSR_PCI_ID_MAX, device);
}

/* No lock, which a hung GPU would keep from the others. Two threads that race here get the same context. */
static NsrGpuStatus use(int gpu)
{
    struct CUctx_st *context = contexts[gpu];

    if (!context) {
        int device = 0;
        NsrGpuStatus status = api.cuDeviceGet(&device, gpu);

        if (status == 0)
            status = api.cuDevicePrimaryCtxRetain(&context, device);
        if (status)
            return status;
        contexts[gpu] = context;
    }
    return api.cuCtxSetCurrent(context);
}

/* A fill, or a copy from pageable memory, may return before the GPU holds the data. */
static NsrGpuStatus complete(NsrGpuStatus status)
{
    return status ? status : api.cuCtxSynchronize();
}

static NsrGpuStatus alloc(void **address, size_t size)
{
    NsrCudaAddress start = 0;
    NsrGpuStatus status = api.cuMemAlloc_v2(&start, size);

    *address = (void *)(uintptr_t)start;
    /* GPUDirect RDMA requires this attribute of memory that another device touches. */
    if (status == 0)
        status = api.cuPointerSetAttribute(&(unsigned){1}, NSR_CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, start);
    return status ? status : complete(api.cuMemsetD8_v2(start, 0, size));
}

static void release(void *address)
{
    api.cuMemFree_v2((uintptr_t)address);
}

static NsrGpuStatus copy_in(void *to, const void *from, size_t size)
{
    return complete(api.cuMemcpyHtoD_v2((uintptr_t)to, from, size));
}

static NsrGpuStatus copy_out(void *to, const void *from, size_t size)
{
    return api.cuMemcpyDtoH_v2(to, (uintptr_t)from, size);
}

static int export(void *address, size_t size, uint64_t *offset, char reason[NSR_REASON_MAX])
{
    int descriptor = -1;

    if (!api.cuMemGetHandleForAddressRange) {
        snprintf(reason, NSR_REASON_MAX, "dma-buf needs a driver for CUDA 11.7 or later");
        return -1;
    }

    const NsrGpuStatus status = api.cuMemGetHandleForAddressRange(&descriptor, (uintptr_t)address, size,
                                                                  NSR_CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD, 0);
    if (status) {
        snprintf(
            reason, NSR_REASON_MAX,
            "the CUDA driver exports no dma-buf (%s); that takes NVIDIA's open kernel module and Linux 5.12",
            describe(status));
        return -1;
    }
    *offset = 0;
    return descriptor;
}

const NsrGpuDriver nsr_cuda_driver = {
    .open = open_driver,
    .describe = describe,
    .pci_id = pci_id,
    .use = use,
    .alloc = alloc,
    .free = release,
    .write = copy_in,
    .read = copy_out,
    .export = export,
};
