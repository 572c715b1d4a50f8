#include "judge/placement.h"

#include "judge/details.h"
#include "util/array.h"

static const json_t *misplaced_rail(const NsResult *result, const char *device)
{
    return device ? ns_result_detail(result, "rail", device, "placement") : NULL;
}

const char *ns_placement_of(const NsResult *result, const char *device)
{
    return ns_json_get_text(misplaced_rail(result, device), "placement");
}

static const json_t *first_misplaced_miss(const NsResult *result)
{
    NS_EACH_VALUE (const NsCheck, check, result->checks) {
        const json_t *rail = check->ok || check->warn ? NULL : misplaced_rail(result, check->metric.device);

        if (ns_json_get_text(rail, "placement") && ns_json_get_text(rail, "hca") &&
            ns_json_get_text(rail, "host"))
            return rail;
    }
    return NULL;
}

/* The caller frees it. */
static char *describe(const json_t *rail)
{
    return g_strdup_printf("bad placement of %s rather than a bad link: %s; see gpu_map",
                           ns_json_get_text(rail, "hca"), ns_json_get_text(rail, "placement"));
}

static void assess(NsResult *result)
{
    const json_t *rail = result->status == NS_FAIL ? first_misplaced_miss(result) : NULL;

    if (rail) {
        g_autofree char *miss = g_steal_pointer(&result->message);
        g_autofree char *placement = describe(rail);

        ns_result_blame(result, result->cause, "%s; %s", miss, placement);
    }
}

/* Naming the node keeps the general search from naming the device. */
static void name_suspects(const NsResult *result, NsRun *run)
{
    const json_t *rail = result->status == NS_FAIL ? first_misplaced_miss(result) : NULL;

    if (rail) {
        g_autoptr(NsHostlist) host = ns_hostlist_new();
        g_autofree char *placement = describe(rail);

        ns_hostlist_add(host, ns_json_get_text(rail, "host"));
        ns_run_add_suspect(run, NS_SUSPECT_NODE, host, "%s", placement);
    }
}

const NsAssessor ns_placement_assessor = {NULL, assess, name_suspects};
