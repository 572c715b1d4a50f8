/* rocm_api.h: the part of HIP and HSA that the runner calls. A test holds it to the real headers. */
#pragma once
#include "runners/gpu/driver.h"

enum {
    NSR_hipErrorNoDevice = 100,
    NSR_hipMemcpyHostToDevice = 1,
    NSR_hipMemcpyDeviceToHost = 2,
};

#define NSR_HIP_API(X)                                                                                       \
    X(true, const char *, hipGetErrorString, NsrGpuStatus)                                                   \
    X(true, NsrGpuStatus, hipGetDeviceCount, int *)                                                          \
    X(true, NsrGpuStatus, hipDeviceGetPCIBusId, char *, int, int)                                            \
    X(true, NsrGpuStatus, hipSetDevice, int)                                                                 \
    X(true, NsrGpuStatus, hipDeviceSynchronize, void)                                                        \
    X(true, NsrGpuStatus, hipMalloc, void **, size_t)                                                        \
    X(true, NsrGpuStatus, hipFree, void *)                                                                   \
    X(true, NsrGpuStatus, hipMemset, void *, int, size_t)                                                    \
    X(true, NsrGpuStatus, hipMemcpy, void *, const void *, size_t, unsigned)

/* HIP's library depends on HSA's, so one handle finds both. */
#define NSR_HSA_API(X)                                                                                       \
    X(false, NsrGpuStatus, hsa_amd_portable_export_dmabuf, const void *, size_t, int *, uint64_t *)
