/* step.h: one launch, from its start to the attempt that it amounts to. */
#pragma once
#include "run/command.h"

typedef struct NsStep NsStep;

/* Never fails: a launch that cannot start is done at once. The order need not outlive the call. */
NsStep *ns_step_start(NsSession *session, const NsPlanned *planned, const NsOrder *order);

gboolean ns_step_done(const NsStep *step);

/* Waits for the step and frees it. If it went wrong under Slurm, this also finds out whether nodes or the
 * whole job were lost, and updates the session. */
NsAttempt *ns_step_finish(NsStep *step);

/* Stops a step early because the run is over; it still has to be finished. */
void ns_step_stop(NsStep *step);
