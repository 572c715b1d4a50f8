/* history.h: what `history`, `compare` and `baseline` print, for people and as JSON. */
#pragma once
#include "history/limits.h"
#include "judge/compare.h"
#include "report/style.h"
#include "util/units.h"

/* surveys are NsSurvey (history/survey.h). */
void ns_surveys_print(FILE *out, const GArray *surveys, const NsReportStyle *style);
json_t *ns_surveys_encode(const GArray *surveys);

/* Without `all`, the rows that stayed the same are only counted. */
void ns_comparison_print(FILE *out, const NsComparison *comparison, gboolean all, const NsReportStyle *style);
json_t *ns_comparison_encode(const NsComparison *comparison);

/* The first writes the YAML that `run --limits` reads. */
void ns_drawn_limits_print(FILE *out, const NsDrawnLimits *drawn);
json_t *ns_drawn_limits_encode(const NsDrawnLimits *drawn);

/* accepted are NsAccepted (history/accept.h). */
void ns_acceptance_print(FILE *out, const NsRun *run, const GArray *accepted, const NsReportStyle *style);
json_t *ns_acceptance_encode(const NsRun *run, const GArray *accepted);

/* "+3.2%" for 0.032; "" for NAN. */
NsShortText ns_change_text(double fraction);

/* Returns an object with the row's "case", "metric", "size", "device" and "unit". */
json_t *ns_row_encode(const char *case_id, const NsMetric *row);

/* Adds "schema" and the notes (char *) to an object from above, prints it on one line, and releases it. */
void ns_history_print_json(FILE *out, json_t *object, const GPtrArray *notes);
