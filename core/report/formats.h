/* formats.h: the writers behind report.h. Each format is one file here and one row in report.c. */
#pragma once
#include "report/report.h"

void ns_text_write_run(FILE *out, const NsRun *run, const NsReportStyle *style);
void ns_text_write_plan(FILE *out, const NsRun *plan, const NsReportStyle *style);
void ns_json_write_run(FILE *out, const NsRun *run, const NsReportStyle *style);
void ns_json_write_plan(FILE *out, const NsRun *plan, const NsReportStyle *style);
void ns_junit_write_run(FILE *out, const NsRun *run, const NsReportStyle *style);
void ns_html_write_run(FILE *out, const NsRun *run, const NsReportStyle *style);
void ns_csv_write_run(FILE *out, const NsRun *run, const NsReportStyle *style);
void ns_prometheus_write_run(FILE *out, const NsRun *run, const NsReportStyle *style);
