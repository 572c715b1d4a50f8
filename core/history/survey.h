/* survey.h: the latest runs in a results folder, suite by suite, for people to look at. */
#pragma once
#include "history/index.h"

typedef struct {
    const char *suite;           /* NULL for every suite */
    const char *const *patterns; /* of cases (ns_case_selected), or NULL */
    guint runs;                  /* how many of each suite, at most */
} NsSurveyScope;

/* The strings here and below are interned. */
typedef struct {
    const char *id;
    NsRunSummary summary;
    const char *accepted_by; /* NULL unless figures of it were accepted */
    const char *reason;      /* for that; may be NULL */
} NsSurveyedRun;

typedef struct {
    const char *suite, *site;
    guint stored;   /* runs in all */
    GArray *runs;   /* NsSurveyedRun, oldest first; never empty */
    GArray *trends; /* NsTrend, over those runs */
} NsSurvey;

/* Returns an NsSurvey for each suite and site, the one that ran last first. Adds notes (char *) on damage. */
GArray *ns_survey(const char *results, const NsSurveyScope *scope, GPtrArray *notes);

/* Returns the folders (char *) of the latest runs of one suite on one site, newest first, back to the last
 * one that was accepted. Without scope->suite, the suite is the one that ran last. */
GPtrArray *ns_survey_latest(const char *results, const NsSurveyScope *scope, GPtrArray *notes);
