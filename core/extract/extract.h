/* extract.h: from a launch's output and ending to an attempt's figures, or to why there are none. Pure. */
#pragma once
#include "plan/plan.h"
#include "util/process.h"

#define NS_MAX_ROWS 10000 /* of one case */
#define NS_REGEX_SECONDS 2

/* A wrapper prints this on stderr after each task that succeeds, under a launcher whose status can lie. */
#define NS_TASK_DONE "netsuite: task done"

typedef struct {
    const NsPlanned *planned;
    const NsOutcome *outcome;
    guint tasks, nodes;        /* as launched */
    double timeout;            /* that it was given */
    gboolean validated;        /* OSU was given -c */
    gboolean counts_tasks;     /* each task prints NS_TASK_DONE */
    gboolean partial;          /* one of several launches of a case, so it need not give the case's metrics */
    const char *launch_advice; /* what to do if the launcher does not fit the MPI library */
} NsEvidence;

/* Fills the attempt's metrics, details, status, cause and message. What cannot run here is a skip if the test
 * is optional. */
void ns_extract(const NsEvidence *evidence, NsAttempt *attempt);
