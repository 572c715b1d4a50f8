/* A stand-in for libcuda.so.1 and libamdhip64.so. As on a real GPU, touching its memory from the host is a
 * crash, and CUDA calls fail on a thread without a current context.
 *
 *     MOCK_GPU_COUNT   how many GPUs there are (default 2); GPU N is at 0000:AN:00.0
 *     MOCK_GPU_MAPPED  if set, the host may touch the memory, so that any MPI or verbs library can carry it
 *     MOCK_GPU_BROKEN  if set, the driver fails to start
 *     MOCK_GPU_HUNG    a GPU whose context is never made, and which keeps later ones from being made
 *     MOCK_GPU_NO_DMABUF  if set, nothing can be exported
 *     MOCK_GPU_TRACE   if set, each allocation prints its GPU on stderr
 */
#include "runners/gpu/cuda_api.h"
#include "runners/gpu/rocm_api.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define DECLARE(required, result, name, ...) result name(__VA_ARGS__);
NSR_CUDA_API(DECLARE)
NSR_HIP_API(DECLARE)
NSR_HSA_API(DECLARE)

enum { OK, INVALID, OUT_OF_MEMORY, NO_DEVICE = 100, NO_CONTEXT = 201, NOT_SUPPORTED = 801, BROKEN = 803 };

/* Each allocation maps the same pages twice: at its device address, and SHADOW later for the copies. */
#define SHADOW ((size_t)1 << 30)

static _Thread_local int current = -1;

static int gpu_count(void)
{
    const char *count = getenv("MOCK_GPU_COUNT");

    return count ? (int)strtol(count, NULL, 10) : 2;
}

static void *shadow_of(NsrCudaAddress address)
{
    return (void *)(uintptr_t)(address + SHADOW);
}

const char *hipGetErrorString(NsrGpuStatus status)
{
    return status == OUT_OF_MEMORY ? "out of memory"
           : status == NO_DEVICE   ? "no device is detected"
                                   : "mock failure";
}

NsrGpuStatus cuGetErrorString(NsrGpuStatus status, const char **text)
{
    *text = hipGetErrorString(status);
    return OK;
}

NsrGpuStatus cuInit(unsigned flags)
{
    return flags ? INVALID : getenv("MOCK_GPU_BROKEN") ? BROKEN : gpu_count() ? OK : NO_DEVICE;
}

NsrGpuStatus cuDeviceGetCount(int *count)
{
    *count = gpu_count();
    return cuInit(0);
}

NsrGpuStatus cuDeviceGet(int *device, int gpu)
{
    *device = gpu;
    return gpu >= 0 && gpu < gpu_count() ? OK : INVALID;
}

NsrGpuStatus cuDeviceGetPCIBusId(char *id, int size, int device)
{
    snprintf(id, (size_t)size, "0000:A%X:00.0", (unsigned)device);
    return OK;
}

NsrGpuStatus cuDevicePrimaryCtxRetain(struct CUctx_st **context, int device)
{
    static _Atomic int stuck;
    const char *hung = getenv("MOCK_GPU_HUNG");

    stuck |= hung && strtol(hung, NULL, 10) == device;
    while (stuck)
        pause();
    *context = (struct CUctx_st *)(uintptr_t)(device + 1);
    return OK;
}

NsrGpuStatus cuCtxSetCurrent(struct CUctx_st *context)
{
    current = (int)(uintptr_t)context - 1;
    return OK;
}

NsrGpuStatus cuCtxSynchronize(void)
{
    return current < 0 ? NO_CONTEXT : OK;
}

NsrGpuStatus cuMemAlloc_v2(NsrCudaAddress *address, size_t size)
{
    const int access = getenv("MOCK_GPU_MAPPED") ? PROT_READ | PROT_WRITE : PROT_NONE;

    if (current < 0 || size > SHADOW)
        return current < 0 ? NO_CONTEXT : OUT_OF_MEMORY;

    const int pages = memfd_create("gpu", MFD_CLOEXEC);
    char *start = mmap(NULL, 2 * SHADOW, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages < 0 || start == MAP_FAILED || ftruncate(pages, (off_t)size) != 0 ||
        mmap(start, size, access, MAP_SHARED | MAP_FIXED, pages, 0) == MAP_FAILED ||
        mmap(start + SHADOW, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, pages, 0) == MAP_FAILED)
        abort();
    close(pages);
    memset(start + SHADOW, 0xee, size);
    if (getenv("MOCK_GPU_TRACE"))
        fprintf(stderr, "allocated on GPU %d\n", current);
    *address = (uintptr_t)start;
    return OK;
}

NsrGpuStatus cuMemFree_v2(NsrCudaAddress address)
{
    return munmap((void *)(uintptr_t)address, 2 * SHADOW) == 0 ? OK : INVALID;
}

NsrGpuStatus cuMemsetD8_v2(NsrCudaAddress address, unsigned char value, size_t size)
{
    memset(shadow_of(address), value, size);
    return cuCtxSynchronize();
}

NsrGpuStatus cuMemcpyHtoD_v2(NsrCudaAddress to, const void *from, size_t size)
{
    memcpy(shadow_of(to), from, size);
    return cuCtxSynchronize();
}

NsrGpuStatus cuMemcpyDtoH_v2(void *to, NsrCudaAddress from, size_t size)
{
    memcpy(to, shadow_of(from), size);
    return cuCtxSynchronize();
}

NsrGpuStatus cuPointerSetAttribute(const void *value, unsigned attribute, NsrCudaAddress address)
{
    return value && address && attribute == NSR_CU_POINTER_ATTRIBUTE_SYNC_MEMOPS ? OK : INVALID;
}

NsrGpuStatus cuMemGetHandleForAddressRange(void *handle, NsrCudaAddress address, size_t size, unsigned type,
                                           unsigned long long flags)
{
    if (getenv("MOCK_GPU_NO_DMABUF"))
        return NOT_SUPPORTED;
    if ((address | size) % (size_t)sysconf(_SC_PAGESIZE) || type != NSR_CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD ||
        flags)
        return INVALID;
    *(int *)handle = memfd_create("dma-buf", MFD_CLOEXEC);
    return cuCtxSynchronize();
}

NsrGpuStatus hipGetDeviceCount(int *count)
{
    return cuDeviceGetCount(count);
}

NsrGpuStatus hipDeviceGetPCIBusId(char *id, int size, int gpu)
{
    return cuDeviceGetPCIBusId(id, size, gpu);
}

NsrGpuStatus hipSetDevice(int gpu)
{
    return cuDeviceGet(&current, gpu);
}

NsrGpuStatus hipDeviceSynchronize(void)
{
    return cuCtxSynchronize();
}

NsrGpuStatus hipMalloc(void **address, size_t size)
{
    NsrCudaAddress start = 0;
    const NsrGpuStatus status = cuMemAlloc_v2(&start, size);

    *address = (void *)(uintptr_t)start;
    return status;
}

NsrGpuStatus hipFree(void *address)
{
    return cuMemFree_v2((uintptr_t)address);
}

NsrGpuStatus hipMemset(void *address, int value, size_t size)
{
    return cuMemsetD8_v2((uintptr_t)address, (unsigned char)value, size);
}

NsrGpuStatus hipMemcpy(void *to, const void *from, size_t size, unsigned kind)
{
    if (kind == NSR_hipMemcpyHostToDevice)
        return cuMemcpyHtoD_v2((uintptr_t)to, from, size);
    return kind == NSR_hipMemcpyDeviceToHost ? cuMemcpyDtoH_v2(to, (uintptr_t)from, size) : INVALID;
}

NsrGpuStatus hsa_amd_portable_export_dmabuf(const void *address, size_t size, int *descriptor,
                                            uint64_t *offset)
{
    *offset = 0;
    return cuMemGetHandleForAddressRange(descriptor, (uintptr_t)address, size,
                                         NSR_CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD, 0);
}
