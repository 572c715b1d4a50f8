/* report.h: a judged run in each format. */
#pragma once
#include "model/run.h"
#include "report/style.h"

typedef struct {
    const char *name;
    void (*write_run)(FILE *out, const NsRun *run, const NsReportStyle *style);
    /* In a plan nothing is judged, and each result has one attempt with only hosts, argv, env and folder, or
     * with the reason why the case cannot run. NULL if the format cannot show a plan. */
    void (*write_plan)(FILE *out, const NsRun *plan, const NsReportStyle *style);
    gboolean shows_trends; /* so the caller must fill run->trends */
} NsReportFormat;

/* Every format but text, the default. NAME.c defines the NsReportFormat ns_report_NAME. */
#define NS_REPORT_FORMATS(ROW) ROW(json) ROW(junit) ROW(csv) ROW(prometheus) ROW(html)

#define NS_REPORT_DECLARE(name) extern const NsReportFormat ns_report_##name;
NS_REPORT_DECLARE(text)
NS_REPORT_FORMATS(NS_REPORT_DECLARE)

/* "text, json, ..." as a literal, for a command's help. */
#define NS_REPORT_LIST_ONE(name) ", " #name
#define NS_REPORT_FORMAT_LIST "text" NS_REPORT_FORMATS(NS_REPORT_LIST_ONE)

/* For an unknown name, the error suggests the nearest one. */
const NsReportFormat *ns_report_format_find(const char *name, GError **error);

/* Returns one line on a judged case, without a newline, for progress and for the text report.
 * The caller frees it. */
char *ns_report_case_line(const NsResult *result, const NsReportStyle *style);
