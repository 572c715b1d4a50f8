/* congestor.h: the load, defined as GPCNeT defines it. Needs MPI. */
#pragma once
#include "runners/congestion/team.h"
#include "runners/congestion/timeline.h"

/* A congestor rank's buffers. */
typedef struct NsrLoad NsrLoad;

typedef struct {
    const char *title; /* GPCNeT's name for the row */
    void (*run)(NsrLoad *load);
    bool rooted; /* all its traffic passes one node, whose ranks have no rate of their own */
    bool one_sided;
} NsrCongestor;

extern const NsrCongestor nsr_congestors[NSR_CONGESTORS];

/* What this rank of a one-sided congestor holds in its slice's window. */
size_t nsr_load_window_bytes(const NsrJob *job, const NsrTeam *team);

/* Returns NULL after an error record. */
NsrLoad *nsr_load_new(const NsrJob *job, const NsrTeam *team);
void nsr_load_free(NsrLoad *load); /* accepts NULL */

/* Runs the team's pattern at least once, and then until the seconds have passed and the request, which may be
 * MPI_REQUEST_NULL, is complete on some rank. Adds the bytes that arrived to the timeline. Collective over
 * the slice; a one-sided root returns at once, and must go on to wait inside MPI. */
void nsr_load_run(NsrLoad *load, double seconds, MPI_Request *request, NsrTimeline *timeline);
