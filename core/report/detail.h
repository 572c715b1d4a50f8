/* detail.h: what there is to say about one case, in words that the formats share.
 * The caller frees each char * result. Text comes back as the user or the program wrote it, not escaped. */
#pragma once
#include "model/run.h"
#include "report/rows.h"

/* Labelled texts, in order. The labels are borrowed. */
typedef struct {
    const char *label;
    char *text;
} NsField;

GArray *ns_fields_new(void);
void ns_fields_take(GArray *fields, const char *label, char *text); /* NULL or empty text adds nothing */

gboolean ns_field_alarming(const NsField *field); /* it deserves the colour of a warning */
NsTone ns_status_tone(NsStatus status);

/* Returns the message of a case that did not pass, or else its main figures. */
char *ns_case_gist(const NsResult *result, const GArray *rows);

/* Tells whether any one attempt was outside the limits, whatever the verdict on their median. */
gboolean ns_case_ever_missed(const NsResult *result);

/* Adds what the attempts of a case measured, if it had several. */
void ns_case_add_attempts(GArray *fields, const NsResult *result, const GArray *rows);

/* Adds the attempts, the logs' paths and the command that repeats the case. */
void ns_case_add_evidence(GArray *fields, const NsRun *run, const NsResult *result, const GArray *rows);

/* Adds the misses of limits with `severity: warn`. */
void ns_case_add_warnings(GArray *fields, const NsResult *result);

/* Adds the runner's notes on the last attempt, and what the judge says of a pass. */
void ns_case_add_notes(GArray *fields, const NsResult *result);

/* Adds "stdout" and "stderr": the whole lines in the last `bytes` of each log, at most `lines` of them. */
void ns_case_add_log_ends(GArray *fields, const NsRun *run, const NsResult *result, guint lines, gsize bytes);

/* Returns a shell command that launches the attempt again, or NULL. Accepts NULL. */
char *ns_attempt_command(const NsAttempt *attempt);

/* Returns the path of the attempt's stdout (0) or stderr (1), or NULL if it has none. Accepts NULL. */
char *ns_attempt_log(const NsRun *run, const NsAttempt *attempt, guint stream);

double ns_case_seconds(const NsResult *result); /* over all its attempts */

/* Tells whether the case was measured with several tasks that had only shared memory between them. */
gboolean ns_case_shared_memory(const NsResult *result);
