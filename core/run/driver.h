/* driver.h: builtins that take more than one launch to measure. */
#pragma once
#include "run/step.h"

typedef struct {
    const char *builtin;
    /* Called in place of the case's one launch, while nothing else runs. `hosts` are those that the case was
     * given, less any that were lost. It launches with ns_step_finish(ns_step_start(...)), as often as it
     * needs and until ns_session_stopped(), and returns one attempt that stands for all. */
    NsAttempt *(*measure)(NsSession *session, const NsPlanned *planned, const NsHostlist *hosts);
} NsDriver;

/* Returns NULL for a case that takes one launch. */
const NsDriver *ns_driver_for(const NsPlanned *planned);
