/* mesh.h: connections between the ranks of a job, made and measured on each rail in turn. */
#pragma once
#include "runners/rdma/rail.h"

/* Time for the steps that make no traffic, such as registering memory. */
#define NSR_SETUP_SECONDS 60

typedef struct {
    const NsrJob *job;
    const char *label;       /* rank 0's name for the rail, which its figures carry */
    NsrEndpoint **endpoints; /* connected, in the order of the peers */
    size_t count;
} NsrMesh;

typedef struct {
    const int *peers; /* ranks, each of which lists this one too */
    size_t peer_count;
    NsrEndpointSpec endpoint; /* the sinks and the patience are filled in */
    /* Called on every rank for each rail. Returns 0, or -1 after an error record. */
    int (*measure)(const NsrMesh *mesh, void *data);
    void *data;
} NsrMeshPlan;

/* Returns 0, or -1 after an error record. */
int nsr_mesh_run(const NsrJob *job, const NsrMeshPlan *plan);

/* Returns the highest of the ranks' values. */
double nsr_mesh_highest(const NsrMesh *mesh, double value);
