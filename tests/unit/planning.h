/* planning.h: a suite's text, planned, for tests and fuzzers. */
#pragma once
#include "extract/extract.h"
#include "plan/plan.h"

typedef struct {
    NsSuite *suite;
    NsRun *run;
    GArray *plan; /* NsPlanned; NULL after an error */
    GError *error;
} Planning;

/* Plans for nodes n1 to nN with 4 slots each. options may be NULL; its hosts and slots are filled in. */
Planning *plan_text(const char *yaml, guint nodes, const NsPlanOptions *options);
void planning_free(Planning *planning);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Planning, planning_free)

const NsPlanned *planned_at(const Planning *planning, guint index);

/* Extracts a launch of the first case that printed this and ended so. evidence may be NULL. */
NsAttempt *extract_text(const Planning *planning, const char *out, const char *err, NsOutcome outcome,
                        const NsEvidence *evidence);
