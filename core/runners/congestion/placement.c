#include "runners/congestion/placement.h"

#include "runners/record.h"

#include <stdlib.h>

/* SplitMix64, since libc's generators differ between systems. */
static uint64_t next_random(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15;

    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
}

/* Fills items with 0 to count - 1, in an order as likely as any other. */
static void permute(int *items, int count, uint64_t *state)
{
    for (int i = 0; i < count; i++) {
        int j = (int)(next_random(state) % (uint64_t)(i + 1));

        items[i] = items[j];
        items[j] = i;
    }
}

int nsr_canary_nodes(int nodes, double share)
{
    int congesting = (int)(share * nodes + 1e-9);

    if (congesting < NSR_TEAM_NODES)
        congesting = NSR_TEAM_NODES;
    return nodes - congesting < NSR_TEAM_NODES ? NSR_TEAM_NODES : nodes - congesting;
}

static void pick_root(NsrSeat *seats, int nodes, int role)
{
    NsrSeat *root = NULL;

    for (NsrSeat *seat = seats; seat < seats + nodes; seat++)
        if (seat->role == role &&
            (!root || seat->ranks > root->ranks || (seat->ranks == root->ranks && seat->order < root->order)))
            root = seat;
    if (root)
        root->order = 0;
}

void nsr_place(NsrSeat *seats, int nodes, int canaries, const bool wanted[NSR_CONGESTORS], uint64_t seed)
{
    int *shuffled = nsr_alloc((size_t)nodes, sizeof *shuffled);
    int roles[NSR_CONGESTORS], teams = 0, dealt = 0;

    for (int role = 0; role < NSR_CONGESTORS; role++)
        if (wanted[role] && teams < (nodes - canaries) / NSR_TEAM_NODES)
            roles[teams++] = role;
    for (int i = 0; i < nodes; i++)
        canaries -= seats[i].chosen;

    permute(shuffled, nodes, &seed);
    for (int i = 0; i < nodes; i++) {
        NsrSeat *seat = &seats[shuffled[i]];

        if (seat->chosen || canaries-- > 0) {
            seat->role = NSR_ROLE_CANARY;
            seat->order = shuffled[i];
        } else {
            seat->role = teams ? roles[dealt++ % teams] : NSR_ROLE_IDLE;
            seat->order = dealt;
        }
    }
    for (int i = 0; i < teams; i++)
        pick_root(seats, nodes, roles[i]);
    free(shuffled);
}

void nsr_random_rings(NsrNeighbours *rings, int count, int member, int size, uint64_t seed)
{
    int *ring = nsr_alloc((size_t)size, sizeof *ring);

    for (int r = 0; r < count; r++) {
        permute(ring, size, &seed);
        for (int i = 0; i < size; i++)
            if (ring[i] == member)
                rings[r] = (NsrNeighbours){ring[(i + size - 1) % size], ring[(i + 1) % size]};
    }
    free(ring);
}
