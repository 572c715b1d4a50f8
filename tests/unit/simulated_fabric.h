/* simulated_fabric.h: a seeded model of a cluster, on which the product's own planner and judge run a scan.
 */
#pragma once
#include "model/run.h"
#include "scan/scan.h"

#define SIM_BANDWIDTH 12000.0 /* MB/s */
#define SIM_LATENCY 1.5       /* us */

/* Shares of a healthy link's bandwidth, and a multiple of its latency. */
typedef struct {
    double send, receive, delay;
} SimLink;

typedef struct {
    NsScan *scan; /* of the hosts n1, n2, ... */
    GRand *random;
    double noise;    /* the standard deviation of each figure, as a share of it */
    guint leaf_size; /* hosts */
    guint pod_size;  /* leaves */
    SimLink *nodes, *leaves, *pods;
    GHashTable *pairs;    /* a pair table of hosts, to the per cent of its bandwidth that is left; 0 hangs */
    gboolean interleaved; /* hosts are dealt out to the leaves in turn */
    gboolean shared;      /* the pairs of a round share the uplink of a leaf, which is as fast as one node */
    double seconds;       /* of CPU, spent in the product's code */
} Sim;

/* All hosts are healthy and on one switch. */
Sim *sim_new(guint nodes, guint32 seed);
void sim_free(Sim *sim);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sim, sim_free)

/* Tells the scan about the switches. */
void sim_reveal_topology(Sim *sim);

void sim_run_stage(Sim *sim, NsScanStage stage);

/* Runs every stage, and returns a run that holds the suspects. */
NsRun *sim_run(Sim *sim);

/* Returns a run with the scan as its one case, judged from its details. limit may be NULL. */
NsRun *sim_judge(const Sim *sim, const NsLimit *limit);

/* Returns "node n3 both; switch leaf2 n[5-8] send". The caller frees it. */
char *sim_list_suspects(const NsRun *run);
