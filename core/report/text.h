/* text.h: parts of the text report that other files use. */
#pragma once
#include "report/detail.h"

/* Prints each field as "label  text", with a label that repeats left out. */
void ns_text_print_fields(FILE *out, const GArray *fields, guint indent, const NsReportStyle *style);

/* Prints all that is known of one case but its id and message: hosts, evidence, figures and, if it went
 * wrong, the end of its logs. */
void ns_text_print_case(FILE *out, const NsRun *run, const NsResult *result);

void ns_text_write_plan(FILE *out, const NsRun *plan, const NsReportStyle *style);
