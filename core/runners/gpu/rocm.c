/* AMD GPUs, through the HIP runtime. */
#include "runners/gpu/rocm_api.h"

#include <stdio.h>

static struct {
    NSR_HIP_API(NSR_API_MEMBER)
    NSR_HSA_API(NSR_API_MEMBER)
} api;

static const char *describe(NsrGpuStatus status)
{
    return api.hipGetErrorString(status);
}

static int open_driver(char reason[NSR_REASON_MAX])
{
    static const char *const libraries[] = {
        "libamdhip64.so",
        "libamdhip64.so.7",
        "libamdhip64.so.6",
        "libamdhip64.so.5",
        "/opt/rocm/lib/libamdhip64.so",
        NULL,
    };
    static const NsrSymbol symbols[] = {NSR_HIP_API(NSR_API_SYMBOL) NSR_HSA_API(NSR_API_SYMBOL){0}};
    const int loaded = nsr_driver_load(libraries, symbols, reason);
    int count = 0;

    if (loaded <= 0)
        return loaded;

    const NsrGpuStatus status = api.hipGetDeviceCount(&count);
    if (status == 0 && count > 0)
        return count;
    snprintf(reason, NSR_REASON_MAX, "%s", describe(status ? status : NSR_hipErrorNoDevice));
    return status == 0 || status == NSR_hipErrorNoDevice ? 0 : -1;
}

static NsrGpuStatus pci_id(int gpu, char id[NSR_PCI_ID_MAX])
{
    return api.hipDeviceGetPCIBusId(id, NSR_PCI_ID_MAX, gpu);
}

static NsrGpuStatus use(int gpu)
{
    return api.hipSetDevice(gpu);
}

static NsrGpuStatus complete(NsrGpuStatus status)
{
    return status ? status : api.hipDeviceSynchronize();
}

static NsrGpuStatus alloc(void **address, size_t size)
{
    const NsrGpuStatus status = api.hipMalloc(address, size);

    return status ? status : complete(api.hipMemset(*address, 0, size));
}

static void release(void *address)
{
    api.hipFree(address);
}

static NsrGpuStatus copy_in(void *to, const void *from, size_t size)
{
    return complete(api.hipMemcpy(to, from, size, NSR_hipMemcpyHostToDevice));
}

static NsrGpuStatus copy_out(void *to, const void *from, size_t size)
{
    return api.hipMemcpy(to, from, size, NSR_hipMemcpyDeviceToHost);
}

static int export(void *address, size_t size, uint64_t *offset, char reason[NSR_REASON_MAX])
{
    int descriptor = -1;

    if (!api.hsa_amd_portable_export_dmabuf) {
        snprintf(reason, NSR_REASON_MAX, "this release of ROCm is too old to export a dma-buf");
        return -1;
    }

    const NsrGpuStatus status = api.hsa_amd_portable_export_dmabuf(address, size, &descriptor, offset);
    if (status)
        snprintf(reason, NSR_REASON_MAX, "ROCm exports no dma-buf (HSA status %#x)", status);
    return status ? -1 : descriptor;
}

const NsrGpuDriver nsr_rocm_driver = {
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
