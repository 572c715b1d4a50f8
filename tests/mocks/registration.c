/* Preloaded into the runner, this meddles with memory registration as MOCK_REGISTRATION says:
 *
 *     corrupt  flips a bit of the data that will be sent, as a bad path would
 *     dma-buf  accepts the dma-buf of the mock GPU, which Soft-RoCE cannot do
 *     hang     never returns
 */
#include <dlfcn.h>
#include <errno.h>
#include <infiniband/verbs.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int is_mode(const char *mode)
{
    const char *chosen = getenv("MOCK_REGISTRATION");

    return chosen && strcmp(chosen, mode) == 0;
}

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova, unsigned access)
{
    struct ibv_mr *(*real)(struct ibv_pd *, void *, size_t, uint64_t, unsigned) = NULL;

    *(void **)&real = dlsym(RTLD_NEXT, "ibv_reg_mr_iova2");
    while (is_mode("hang"))
        pause();
    if (is_mode("corrupt"))
        ((char *)addr)[5] ^= 1;
    return real(pd, addr, length, iova, access);
}

struct ibv_mr *ibv_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length, uint64_t iova, int fd,
                                 int access)
{
    errno = EOPNOTSUPP;
    if (!is_mode("dma-buf") || offset != 0 || fd < 0)
        return NULL;
    return ibv_reg_mr_iova2(pd, (void *)(uintptr_t)iova, length, iova, (unsigned)access);
}
