#include "report/section.h"

#include "report/congestion.h"
#include "report/heatmap.h"

static const struct {
    const char *builtin;
    NsSectionFunc draw;
} sections[] = {
    {"congestion", ns_congestion_section},
    {"scan", ns_heatmap_section},
    {NULL, NULL},
};

NsSectionFunc ns_section_find(const NsResult *result)
{
    if (result->spec.kind != NS_KIND_BUILTIN || !ns_result_last(result))
        return NULL;
    for (size_t i = 0; sections[i].builtin; i++)
        if (g_strcmp0(sections[i].builtin, result->spec.benchmark) == 0)
            return sections[i].draw;
    return NULL;
}
