/* history.h: what earlier runs in a results folder say about this one. docs/nightly.md has the rules. */
#pragma once
#include "model/run.h"

typedef struct NsHistory NsHistory;

/* Reads nothing until a baseline is asked for. run must outlive the history. If it has ended, it gets the
 * history that it had when it started. */
NsHistory *ns_history_open(const char *results, const NsRun *run, gboolean learn);
void ns_history_free(NsHistory *history); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsHistory, ns_history_free)

/* For each row of the result's last attempt that a history limit covers, replaces the result's
 * NS_LIMIT_HISTORY baseline. The journal keeps these, so a stored run's verdict does not change later. */
void ns_history_attach(NsHistory *history, NsResult *result);

/* Adds to run->notes the damaged runs and acceptances that were passed over. */
void ns_history_finish(NsHistory *history, NsRun *run);

/* Fills the trends of a stored, judged run from the runs up to it in the same folder. */
void ns_history_add_trends(NsRun *run);

/* Makes the figures of a stored, judged run the new normal, where they have moved from the present baseline
 * or there is none. only is a NULL-terminated list of patterns for case ids, or NULL; so may reason be.
 * Returns the NsAccepted (history/accept.h) that were recorded, which may be none. */
GArray *ns_history_accept(const NsRun *run, const char *const *only, const char *reason, GError **error);
