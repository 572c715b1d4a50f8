#include "runners/buffer.h"

#include "runners/gpu/driver.h"
#include "runners/pattern.h"
#include "runners/record.h"

#include <assert.h>
#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* GPUs map memory for other devices in pages of this size. */
enum { GPU_PAGE = 64 * 1024 };

static struct {
    const char *name;
    const NsrGpuDriver *driver;
    bool probed;
    int count;
    char reason[NSR_REASON_MAX];
} kinds[] = {
    [NSR_MEMORY_HOST] = {.name = "host"},
    [NSR_MEMORY_CUDA] = {.name = "cuda", .driver = &nsr_cuda_driver},
    [NSR_MEMORY_ROCM] = {.name = "rocm", .driver = &nsr_rocm_driver},
};

const char *nsr_memory_name(NsrMemory memory)
{
    return kinds[memory].name;
}

int nsr_gpu_probe(NsrMemory memory, char reason[NSR_REASON_MAX])
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    assert(kinds[memory].driver);
    pthread_mutex_lock(&lock);
    if (!kinds[memory].probed)
        kinds[memory].count = kinds[memory].driver->open(kinds[memory].reason);
    kinds[memory].probed = true;
    pthread_mutex_unlock(&lock);
    memcpy(reason, kinds[memory].reason, NSR_REASON_MAX);
    return kinds[memory].count;
}

int nsr_gpu_count(NsrMemory memory)
{
    char reason[NSR_REASON_MAX];
    const int count = nsr_gpu_probe(memory, reason);

    if (count < 0)
        return nsr_fail(NSR_RESOURCES, "the %s driver does not work: %s", kinds[memory].name, reason);
    return count ? count : nsr_fail(NSR_ABSENT, "no %s GPU: %s", kinds[memory].name, reason);
}

int nsr_gpu_for_rank(NsrMemory memory, int local_rank)
{
    const int count = memory == NSR_MEMORY_HOST ? 1 : nsr_gpu_count(memory);

    return count > 0 ? local_rank % count : -1;
}

void nsr_gpu_use(NsrMemory memory, int gpu)
{
    kinds[memory].driver->use(gpu);
}

void nsr_gpu_preselect(NsrMemory memory)
{
    /* Slurm's comes last, since an mpirun inside an allocation leaves its ranks a stale one. */
    static const char *const variables[] = {
        "OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "PALS_LOCAL_RANKID", "SLURM_LOCALID", NULL,
    };
    char reason[NSR_REASON_MAX];
    const int count = memory == NSR_MEMORY_HOST ? 0 : nsr_gpu_probe(memory, reason);
    const char *local_rank = NULL;

    for (const char *const *variable = variables; *variable && !local_rank; variable++)
        local_rank = getenv(*variable);
    if (count > 0 && local_rank)
        nsr_gpu_use(memory, (int)(strtoul(local_rank, NULL, 10) % (unsigned)count));
}

static int check_gpu(NsrMemory memory, int gpu)
{
    const int count = nsr_gpu_count(memory);

    if (count > 0 && (gpu < 0 || gpu >= count))
        return nsr_fail(NSR_ABSENT, "no %s GPU %d: %d are visible", kinds[memory].name, gpu, count);
    return count > 0 ? 0 : -1;
}

/* Turns a driver's answer into 0, or an error record and -1. */
static int check_step(NsrMemory memory, int gpu, NsrCause cause, const char *step, NsrGpuStatus status)
{
    if (status == 0)
        return 0;
    return nsr_fail(cause, "cannot %s %s GPU %d: %s", step, kinds[memory].name, gpu,
                    kinds[memory].driver->describe(status));
}

int nsr_gpu_pci_id(NsrMemory memory, int gpu, char id[NSR_PCI_ID_MAX])
{
    if (check_gpu(memory, gpu) != 0 ||
        check_step(memory, gpu, NSR_CRASH, "locate", kinds[memory].driver->pci_id(gpu, id)) != 0)
        return -1;
    for (char *at = id; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return 0;
}

/* Makes the buffer's GPU the thread's current one, and returns its driver, or NULL. */
static const NsrGpuDriver *use_gpu(const NsrBuffer *buffer)
{
    const NsrGpuDriver *driver = kinds[buffer->memory].driver;

    return check_step(buffer->memory, buffer->gpu, NSR_RESOURCES, "use", driver->use(buffer->gpu)) == 0
               ? driver
               : NULL;
}

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static size_t gpu_extent(const NsrBuffer *buffer)
{
    return round_up(buffer->size ? buffer->size : 1, GPU_PAGE);
}

static int alloc_on_host(NsrBuffer *buffer)
{
    if (posix_memalign(&buffer->allocation, (size_t)sysconf(_SC_PAGESIZE), buffer->size ? buffer->size : 1) !=
        0)
        return nsr_fail(NSR_RESOURCES, "cannot allocate %zu bytes of host memory", buffer->size);
    buffer->data = memset(buffer->allocation, 0, buffer->size);
    return 0;
}

static int alloc_on_gpu(NsrBuffer *buffer)
{
    const NsrGpuDriver *driver = check_gpu(buffer->memory, buffer->gpu) == 0 ? use_gpu(buffer) : NULL;
    char step[64];

    snprintf(step, sizeof step, "allocate %zu bytes on", buffer->size);
    if (!driver || check_step(buffer->memory, buffer->gpu, NSR_RESOURCES, step,
                              driver->alloc(&buffer->allocation, gpu_extent(buffer) + GPU_PAGE)) != 0)
        return -1;
    buffer->data = (void *)round_up((uintptr_t)buffer->allocation, GPU_PAGE);
    return 0;
}

int nsr_buffer_alloc(NsrBuffer *buffer, NsrMemory memory, int gpu, size_t size)
{
    *buffer = (NsrBuffer){.size = size, .memory = memory, .gpu = gpu};
    return memory == NSR_MEMORY_HOST ? alloc_on_host(buffer) : alloc_on_gpu(buffer);
}

void nsr_buffer_free(NsrBuffer *buffer)
{
    const NsrGpuDriver *driver = kinds[buffer->memory].driver;

    if (!driver)
        free(buffer->allocation);
    else if (buffer->allocation && driver->use(buffer->gpu) == 0)
        driver->free(buffer->allocation);
    *buffer = (NsrBuffer){0};
}

static void *part(const NsrBuffer *buffer, size_t offset, size_t size)
{
    assert(offset <= buffer->size && size <= buffer->size - offset);
    return (char *)buffer->data + offset;
}

static int copy(const NsrBuffer *buffer, void *to, const void *from, size_t size, bool inward)
{
    if (buffer->memory == NSR_MEMORY_HOST) {
        memcpy(to, from, size);
        return 0;
    }

    const NsrGpuDriver *driver = use_gpu(buffer);
    return driver ? check_step(buffer->memory, buffer->gpu, NSR_CRASH, inward ? "copy to" : "copy from",
                               (inward ? driver->write : driver->read)(to, from, size))
                  : -1;
}

int nsr_buffer_write(const NsrBuffer *buffer, size_t offset, const void *from, size_t size)
{
    return copy(buffer, part(buffer, offset, size), from, size, true);
}

int nsr_buffer_read(const NsrBuffer *buffer, size_t offset, void *to, size_t size)
{
    return copy(buffer, to, part(buffer, offset, size), size, false);
}

static int paint(const NsrBuffer *buffer, size_t offset, size_t size, uint64_t seed,
                 void (*painter)(void *, size_t, uint64_t))
{
    if (buffer->memory == NSR_MEMORY_HOST) {
        painter(part(buffer, offset, size), size, seed);
        return 0;
    }

    void *staged = nsr_alloc(size, 1);
    painter(staged, size, seed);
    const int status = nsr_buffer_write(buffer, offset, staged, size);
    free(staged);
    return status;
}

int nsr_buffer_fill(const NsrBuffer *buffer, size_t offset, size_t size, uint64_t seed)
{
    return paint(buffer, offset, size, seed, nsr_pattern_fill);
}

int nsr_buffer_spoil(const NsrBuffer *buffer, size_t offset, size_t size, uint64_t seed)
{
    return paint(buffer, offset, size, seed, nsr_pattern_spoil);
}

int nsr_buffer_verify(const NsrBuffer *buffer, size_t offset, size_t size, uint64_t seed, size_t *good)
{
    if (buffer->memory == NSR_MEMORY_HOST) {
        *good = nsr_pattern_verify(part(buffer, offset, size), size, seed);
        return 0;
    }

    void *staged = nsr_alloc(size, 1);
    const int status = nsr_buffer_read(buffer, offset, staged, size);
    *good = status == 0 ? nsr_pattern_verify(staged, size, seed) : 0;
    free(staged);
    return status;
}

int nsr_buffer_export(const NsrBuffer *buffer, uint64_t *offset, char reason[NSR_REASON_MAX])
{
    assert(buffer->memory != NSR_MEMORY_HOST);

    const NsrGpuDriver *driver = kinds[buffer->memory].driver;
    const NsrGpuStatus status = driver->use(buffer->gpu);
    *offset = 0;
    if (status == 0)
        return driver->export(buffer->data, gpu_extent(buffer), offset, reason);
    snprintf(reason, NSR_REASON_MAX, "%s", driver->describe(status));
    return -1;
}
