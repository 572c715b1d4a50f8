/* run.h: driving a suite through the stages. */
#pragma once
#include "model/run.h"
#include "run/request.h"

/* Any member may be NULL. */
typedef struct {
    /* A transient line, such as a download's percentage, is for a terminal only. */
    void (*say)(const char *line, gboolean transient, void *data);
    void (*begin)(guint cases, void *data); /* that are still to run */
    void (*started)(const NsResult *result, void *data);
    void (*finished)(const NsResult *result, void *data); /* it is judged */
    void *data;
} NsObserver;

/* Returns the cases with their command lines, as report/report.h describes a plan. Launches nothing. */
NsRun *ns_run_plan(const NsSuite *suite, const NsSiteFile *site, const NsRequest *request, GError **error);

/* Both return the judged run, or NULL if there is none to show. Whatever keeps cases from running once the
 * input is understood, such as a scheduler that refuses, is in their verdicts. They catch signals; see
 * ns_interrupted(). observer may be NULL. */
NsRun *ns_run_start(const NsSuite *suite, const NsSiteFile *site, const NsRequest *request,
                    const NsObserver *observer, GError **error);

/* Of `changes`, only the scheduler's options and `sets` count. */
NsRun *ns_run_resume(const char *folder, const NsRequest *changes, const NsObserver *observer,
                     GError **error);
