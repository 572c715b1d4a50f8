/* assess.h: judging that belongs to one builtin, from the details that its runner printed. Pure. */
#pragma once
#include "model/run.h"

typedef struct {
    const char *builtin;
    /* Called after the limits, for a case that was launched, whatever its status. It may add metrics and
     * checks (both arrays exist) and call ns_result_blame(). */
    void (*assess)(NsResult *result);
    /* Called once for each such case when the whole run is judged, to add suspects and notes. */
    void (*name_suspects)(const NsResult *result, NsRun *run);
} NsAssessor;

/* Returns NULL unless the case is a builtin that was launched. */
const NsAssessor *ns_assessor_for(const NsResult *result);
