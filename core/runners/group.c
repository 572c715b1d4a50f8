#include "runners/group.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void nsr_group_barrier(const NsrGroup *group)
{
    group->ops->barrier(group);
}

void nsr_group_allgather(const NsrGroup *group, const void *mine, size_t size, void *all)
{
    group->ops->allgather(group, mine, size, all);
}

void nsr_group_broadcast(const NsrGroup *group, void *data, size_t size, int root)
{
    group->ops->broadcast(group, data, size, root);
}

void nsr_group_abort(const NsrGroup *group)
{
    if (group->ops->abort)
        group->ops->abort();
    _exit(EXIT_FAILURE);
}

/* Returns every rank's host name, each in a slot of *width bytes. */
static char *gather_names(const NsrGroup *group, size_t *width)
{
    char name[NSR_HOST_MAX] = {0};
    const unsigned char length = (unsigned char)snprintf(name, sizeof name, "%s", nsr_host());
    unsigned char *lengths = nsr_alloc((size_t)group->size, 1);

    nsr_group_allgather(group, &length, 1, lengths);
    *width = 1;
    for (int rank = 0; rank < group->size; rank++)
        if (lengths[rank] >= *width)
            *width = lengths[rank] + 1U;
    free(lengths);

    char *names = nsr_alloc((size_t)group->size, *width);
    nsr_group_allgather(group, name, *width, names);
    return names;
}

static size_t hash(const char *text)
{
    size_t value = 5381;

    for (; *text; text++)
        value = value * 131 + (unsigned char)*text;
    return value;
}

/* A hash table keeps this linear in the number of ranks. A slot holds a node's number plus one. */
static void number_nodes(NsrGroup *group, const char *names, size_t width)
{
    const size_t slot_count = 2 * (size_t)group->size + 1;
    int *slots = nsr_alloc(slot_count, sizeof *slots);

    for (int rank = 0; rank < group->size; rank++) {
        const char *name = names + (size_t)rank * width;
        size_t at = hash(name) % slot_count;

        while (slots[at] && strcmp(group->hosts[slots[at] - 1], name) != 0)
            at = (at + 1) % slot_count;
        if (!slots[at]) {
            memcpy(group->hosts[group->node_count], name, width);
            slots[at] = ++group->node_count;
        }
        group->node_of[rank] = slots[at] - 1;
    }
    free(slots);
}

static void locate_ranks(NsrGroup *group)
{
    size_t width = 0;
    char *names = gather_names(group, &width);

    group->node_of = nsr_alloc((size_t)group->size, sizeof *group->node_of);
    group->hosts = nsr_alloc((size_t)group->size, sizeof *group->hosts);
    number_nodes(group, names, width);
    free(names);

    group->node = group->node_of[group->rank];
    for (int rank = 0; rank < group->rank; rank++)
        group->local_rank += group->node_of[rank] == group->node;
}

void nsr_group_enter(NsrGroup *group, NsrRankBody *body, void *data)
{
    locate_ranks(group);
    if (body(group, data) != 0)
        nsr_group_abort(group);
    free(group->hosts);
    free(group->node_of);
}
