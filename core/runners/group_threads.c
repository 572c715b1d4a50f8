/* The in-process back end of group.h: each rank is a thread. */
#include "runners/group.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    pthread_barrier_t barrier;
    const void **offers; /* by rank: what it gives to the collective under way */
    NsrRankBody *body;
    void *data;
} Team;

static void barrier(const NsrGroup *group)
{
    Team *team = group->shared;

    pthread_barrier_wait(&team->barrier);
}

/* Returns what every rank offered, which stays valid until the next barrier. */
static const void **offer(const NsrGroup *group, const void *mine)
{
    Team *team = group->shared;

    team->offers[group->rank] = mine;
    barrier(group);
    return team->offers;
}

static void allgather(const NsrGroup *group, const void *mine, size_t size, void *all)
{
    const void **offers = offer(group, mine);

    for (int rank = 0; rank < group->size; rank++)
        memcpy((char *)all + (size_t)rank * size, offers[rank], size);
    barrier(group);
}

static void broadcast(const NsrGroup *group, void *data, size_t size, int root)
{
    const void **offers = offer(group, data);

    if (group->rank != root)
        memcpy(data, offers[root], size);
    barrier(group);
}

static void *run_rank(void *argument)
{
    NsrGroup *group = argument;
    const Team *team = group->shared;

    nsr_group_enter(group, team->body, team->data);
    return NULL;
}

void nsr_group_run_threads(int ranks, NsrRankBody *body, void *data)
{
    static const NsrGroupOps ops = {.barrier = barrier, .allgather = allgather, .broadcast = broadcast};
    Team team = {.offers = nsr_alloc((size_t)ranks, sizeof *team.offers), .body = body, .data = data};
    NsrGroup *groups = nsr_alloc((size_t)ranks, sizeof *groups);
    pthread_t *threads = nsr_alloc((size_t)ranks, sizeof *threads);

    pthread_barrier_init(&team.barrier, NULL, (unsigned)ranks);
    for (int rank = 0; rank < ranks; rank++) {
        groups[rank] = (NsrGroup){.rank = rank, .size = ranks, .ops = &ops, .shared = &team};

        const int error = rank > 0 ? pthread_create(&threads[rank], NULL, run_rank, &groups[rank]) : 0;
        if (error) {
            nsr_fail(NSR_RESOURCES, "cannot start a thread for rank %d: %s", rank, strerror(error));
            nsr_group_abort(groups);
        }
    }
    run_rank(groups);
    for (int rank = 1; rank < ranks; rank++)
        pthread_join(threads[rank], NULL);
    pthread_barrier_destroy(&team.barrier);
    free(threads);
    free(groups);
    free(team.offers);
}
