/* cuda_api.h: the part of CUDA's driver interface that the runner calls. A test holds it to the real cuda.h.
 */
#pragma once
#include "runners/gpu/driver.h"

struct CUctx_st;
typedef unsigned long long NsrCudaAddress;

enum {
    NSR_CUDA_ERROR_STUB_LIBRARY = 34,
    NSR_CUDA_ERROR_NO_DEVICE = 100,
    NSR_CU_POINTER_ATTRIBUTE_SYNC_MEMOPS = 6,
    NSR_CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD = 1,
};

#define NSR_CUDA_API(X)                                                                                      \
    X(true, NsrGpuStatus, cuInit, unsigned)                                                                  \
    X(true, NsrGpuStatus, cuGetErrorString, NsrGpuStatus, const char **)                                     \
    X(true, NsrGpuStatus, cuDeviceGetCount, int *)                                                           \
    X(true, NsrGpuStatus, cuDeviceGet, int *, int)                                                           \
    X(true, NsrGpuStatus, cuDeviceGetPCIBusId, char *, int, int)                                             \
    X(true, NsrGpuStatus, cuDevicePrimaryCtxRetain, struct CUctx_st **, int)                                 \
    X(true, NsrGpuStatus, cuCtxSetCurrent, struct CUctx_st *)                                                \
    X(true, NsrGpuStatus, cuCtxSynchronize, void)                                                            \
    X(true, NsrGpuStatus, cuMemAlloc_v2, NsrCudaAddress *, size_t)                                           \
    X(true, NsrGpuStatus, cuMemFree_v2, NsrCudaAddress)                                                      \
    X(true, NsrGpuStatus, cuMemsetD8_v2, NsrCudaAddress, unsigned char, size_t)                              \
    X(true, NsrGpuStatus, cuMemcpyHtoD_v2, NsrCudaAddress, const void *, size_t)                             \
    X(true, NsrGpuStatus, cuMemcpyDtoH_v2, void *, NsrCudaAddress, size_t)                                   \
    X(true, NsrGpuStatus, cuPointerSetAttribute, const void *, unsigned, NsrCudaAddress)                     \
    X(false, NsrGpuStatus, cuMemGetHandleForAddressRange, void *, NsrCudaAddress, size_t, unsigned,          \
      unsigned long long)
