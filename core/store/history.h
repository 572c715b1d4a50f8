/* history.h: what earlier runs in a results folder say about this one. */
#pragma once
#include "model/run.h"

typedef struct NsHistory NsHistory;

/* Reads nothing until a baseline is asked for. run is the one in progress, and must outlive the history. */
NsHistory *ns_history_open(const char *results, const NsRun *run, gboolean learn);
void ns_history_free(NsHistory *history); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsHistory, ns_history_free)

/* For each row of the result's last attempt that a history limit covers, replaces the result's
 * NS_LIMIT_HISTORY baseline. The journal keeps these, so a stored run's verdict does not change later. */
void ns_history_attach(NsHistory *history, NsResult *result);

/* Called once the run has ended and is judged, to bring the index up to date and add to run->notes. */
void ns_history_finish(NsHistory *history, NsRun *run);
