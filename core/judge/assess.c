#include "judge/assess.h"

#include "judge/health.h"
#include "judge/placement.h"
#include "judge/scan.h"

#include <string.h>

static const NsAssessor *const assessors[] = {&ns_scan_assessor, &ns_node_check_assessor, NULL};

const NsAssessor *ns_assessor_for(const NsResult *result)
{
    const NsAttempt *last = ns_result_last(result);

    if (result->spec.kind != NS_KIND_BUILTIN || !last || !last->argv)
        return NULL;
    for (const NsAssessor *const *assessor = assessors; *assessor; assessor++)
        if (strcmp((*assessor)->builtin, result->spec.benchmark) == 0)
            return *assessor;
    return &ns_placement_assessor;
}
