/* launch.h: one launch of the runner: the schedule that goes in, and what its records tell. */
#pragma once
#include "scan/scan.h"
#include "util/json.h"

typedef struct {
    NsScanStage stage;
    GArray *plan;      /* NsMeeting */
    NsHostlist *hosts; /* the present ones */
    guint lead;        /* the rank that calls the rounds: one with no hang behind it */
    int bursts;        /* timed ones in each direction */
} NsScanLaunch;

/* Returns NULL if the stage needs no launch. */
NsScanLaunch *ns_scan_launch_new(const NsScan *scan, NsScanStage stage);
void ns_scan_launch_free(NsScanLaunch *launch); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsScanLaunch, ns_scan_launch_free)

/* The caller frees the text. */
char *ns_scan_launch_schedule(const NsScan *scan, const NsScanLaunch *launch);

/* Adds what the launch measured to the scan, and tells whether it got through all of its rounds. records is
 * an array, or NULL. */
gboolean ns_scan_launch_absorb(NsScan *scan, const NsScanLaunch *launch, const json_t *records);

/* After a launch that broke down: marks the hosts or the pair behind that, and tells whether it found any, so
 * that another launch may do better. `hung` says that it had ample time to start, and netsuite had to end it.
 */
gboolean ns_scan_launch_inquire(NsScan *scan, const NsScanLaunch *launch, const json_t *records,
                                gboolean hung);
