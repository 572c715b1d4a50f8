/* history_options.h: what `history`, `compare` and `baseline` share. */
#pragma once
#include "history/survey.h"
#include "model/run.h"

extern const GOptionEntry ns_scope_options[];     /* --suite, --only and --runs */
extern const GOptionEntry ns_tolerance_options[]; /* --tolerance */

gboolean ns_option_scope(NsSurveyScope *scope, GError **error);
gboolean ns_option_tolerance(double *tolerance, GError **error); /* NAN if it was not given */

/* Returns the results folder, which the caller frees, and tells whether JSON was asked for. */
char *ns_history_command_start(gboolean *json, GError **error);

/* Returns the judged run that an argument names. */
NsRun *ns_history_command_load(const char *results, const char *argument, GError **error);

/* Fails with what there is to say when the scope holds no run. */
gboolean ns_history_command_no_runs(const char *results, const NsSurveyScope *scope, GError **error);

/* Writes each note (char *) to stderr. */
void ns_history_command_warn(const GPtrArray *notes);
