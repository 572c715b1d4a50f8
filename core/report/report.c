#include "report/formats.h"

#include "util/error.h"
#include "util/text.h"

static const NsReportFormat formats[] = {
    {"text", ns_text_write_run, ns_text_write_plan},
    {"json", ns_json_write_run, ns_json_write_plan},
    {"junit", ns_junit_write_run, NULL},
    {"csv", ns_csv_write_run, NULL},
    {"prometheus", ns_prometheus_write_run, NULL},
    {"html", ns_html_write_run, NULL},
};

const NsReportFormat *ns_report_format_find(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(formats) + 1] = {NULL};

    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        names[i] = formats[i].name;

    const int index = ns_keyword_index(name, names);
    if (index >= 0)
        return &formats[index];

    g_autofree char *hint = ns_suggest(name, names);
    ns_fail(error, NS_ERROR_INPUT, "unknown format '%s'; %s", name, hint);
    return NULL;
}
