#include "report/report.h"

#include "util/text.h"

#define ADDRESS(name) &ns_report_##name,
static const NsReportFormat *const formats[] = {&ns_report_text, NS_REPORT_FORMATS(ADDRESS)};

const NsReportFormat *ns_report_format_find(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(formats) + 1] = {NULL};

    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        names[i] = formats[i]->name;

    const int index = ns_keyword_choose(name, names, "format", error);
    return index < 0 ? NULL : formats[index];
}
