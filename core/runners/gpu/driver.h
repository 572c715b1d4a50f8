/* driver.h: what buffer.c needs of a GPU vendor's library. */
#pragma once
#include "runners/buffer.h"

#include <stdbool.h>

typedef unsigned NsrGpuStatus; /* the vendor's error code; 0 is success */

typedef struct {
    /* Called once. Returns as nsr_gpu_probe does. */
    int (*open)(char reason[NSR_REASON_MAX]);
    const char *(*describe)(NsrGpuStatus status);
    NsrGpuStatus (*pci_id)(int gpu, char id[NSR_PCI_ID_MAX]);
    NsrGpuStatus (*use)(int gpu);

    /* These act on the GPU that the calling thread last used, and are complete on return. */
    NsrGpuStatus (*alloc)(void **address, size_t size); /* zeroed */
    void (*free)(void *address);
    NsrGpuStatus (*write)(void *to, const void *from, size_t size);
    NsrGpuStatus (*read)(void *to, const void *from, size_t size);
    int (*export)(void *address, size_t size, uint64_t *offset, char reason[NSR_REASON_MAX]);
} NsrGpuDriver;

extern const NsrGpuDriver nsr_cuda_driver, nsr_rocm_driver;

typedef struct {
    const char *name;
    void *slot; /* the address of a function pointer */
    bool required;
} NsrSymbol;

/* A vendor's header lists its functions as X(required, result, name, parameters...). These turn such a list
 * into the members of a struct called api, and into the symbols that fill it. */
#define NSR_API_MEMBER(required, result, name, ...)                                                          \
    result (*name)(__VA_ARGS__); // NOLINT(bugprone-macro-parentheses)
#define NSR_API_SYMBOL(required, result, name, ...) {#name, &api.name, required},

/* Loads the first library that is there and fills the slots. Both lists end at a NULL name. Returns 1; or,
 * saying why in reason, 0 if there is no library and -1 if it lacks a required symbol. */
int nsr_driver_load(const char *const *libraries, const NsrSymbol *symbols, char reason[NSR_REASON_MAX]);
