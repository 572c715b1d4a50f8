/* placement.h: which node does what, and who neighbours whom. The same seed gives the same answer anywhere.
 */
#pragma once
#include "runners/congestion/patterns.h"

#include <stdbool.h>
#include <stdint.h>

/* A node's role is an NsrCongestorId, or one of these. */
enum { NSR_ROLE_CANARY = NSR_CONGESTORS, NSR_ROLE_IDLE, NSR_ROLES };

/* The least nodes that the canaries, or one congestor, can run on. */
#define NSR_TEAM_NODES 2

typedef struct {
    int ranks;   /* in: how many it runs */
    bool chosen; /* in: it must be a canary */
    int role;
    int order; /* sorts the nodes of one role: canaries as given, congestors at random after their root */
} NsrSeat;

/* Returns how many of the nodes are canaries when a share of them should congest, leaving a team for each
 * side if there are nodes enough. */
int nsr_canary_nodes(int nodes, double share);

/* Makes canaries of the chosen nodes and of random others up to the given number, and deals the rest to as
 * many of the wanted congestors as get a team each; with none, they are idle. A congestor's root is a node of
 * its team that runs the most ranks, so that it is the root in every slice. */
void nsr_place(NsrSeat *seats, int nodes, int canaries, const bool wanted[NSR_CONGESTORS], uint64_t seed);

typedef struct {
    int left, right;
} NsrNeighbours;

/* Gives a member's neighbours in `count` random rings of members 0 to size - 1. */
void nsr_random_rings(NsrNeighbours *rings, int count, int member, int size, uint64_t seed);
