/* buffer.h: message buffers in host or GPU memory. GPU memory never falls back to host memory.
 *
 * A GPU is reached through its driver's library, loaded on first use, so no toolkit is needed to build.
 * Unless said otherwise these return -1 after an error record, whose cause is `absent` if the node has no
 * such driver or GPU. A thread that uses a GPU buffer is left with that GPU as its current one.
 */
#pragma once
#include <stddef.h>
#include <stdint.h>

typedef enum { NSR_MEMORY_HOST, NSR_MEMORY_CUDA, NSR_MEMORY_ROCM } NsrMemory;
#define NSR_MEMORY_CHOICES "host|cuda|rocm"
#define NSR_PCI_ID_MAX 32
#define NSR_REASON_MAX 256

const char *nsr_memory_name(NsrMemory memory);

/* Returns how many GPUs are visible: at least 1, or -1. */
int nsr_gpu_count(NsrMemory memory);

/* The same without an error record. Says why in reason if it returns 0 (no driver or GPU) or -1 (the driver
 * is broken). */
int nsr_gpu_probe(NsrMemory memory, char reason[NSR_REASON_MAX]);

/* Returns the GPU that a rank should use: its local rank, modulo the GPUs that it sees. 0 for host memory. */
int nsr_gpu_for_rank(NsrMemory memory, int local_rank);

/* Makes a visible GPU the calling thread's current one. The first use of a GPU starts it, which may hang. A
 * failure is left for the next allocation to report. */
void nsr_gpu_use(NsrMemory memory, int gpu);

/* Makes the rank's GPU the current one before MPI starts, when some libraries choose their network card by
 * it. The local rank then comes from the launcher's variables. Does nothing without them, or without a GPU.
 */
void nsr_gpu_preselect(NsrMemory memory);

/* Gives the address as sysfs spells it: "0000:3b:00.0". */
int nsr_gpu_pci_id(NsrMemory memory, int gpu, char id[NSR_PCI_ID_MAX]);

typedef struct {
    void *data; /* aligned to a page. For GPU memory, an address to hand on and never to read */
    size_t size;
    NsrMemory memory;
    int gpu;
    void *allocation;
} NsrBuffer;

/* The buffer starts zeroed, with every page in place. gpu is ignored for host memory. */
int nsr_buffer_alloc(NsrBuffer *buffer, NsrMemory memory, int gpu, size_t size);
void nsr_buffer_free(NsrBuffer *buffer); /* accepts a zeroed buffer, and one whose allocation failed */

/* Copies that are complete on return. */
int nsr_buffer_write(const NsrBuffer *buffer, size_t offset, const void *from, size_t size);
int nsr_buffer_read(const NsrBuffer *buffer, size_t offset, void *to, size_t size);

/* pattern.h on a part of a buffer. verify gives the first wrong byte of the part, or size, in *good. */
int nsr_buffer_fill(const NsrBuffer *buffer, size_t offset, size_t size, uint64_t seed);
int nsr_buffer_spoil(const NsrBuffer *buffer, size_t offset, size_t size, uint64_t seed);
int nsr_buffer_verify(const NsrBuffer *buffer, size_t offset, size_t size, uint64_t seed, size_t *good);

/* Returns a dma-buf descriptor for a GPU buffer, which the caller closes, and where data starts in it.
 * Where the driver cannot export one, returns -1 and says why in reason, without an error record. */
int nsr_buffer_export(const NsrBuffer *buffer, uint64_t *offset, char reason[NSR_REASON_MAX]);
