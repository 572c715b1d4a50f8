#include "judge/details.h"

static gboolean matches(const json_t *record, const char *type, const char *device, const char *member)
{
    return ns_record_is(record, type) &&
           (!device || g_strcmp0(ns_json_get_text(record, "device"), device) == 0) &&
           (!member || json_object_get(record, member));
}

const json_t *ns_result_detail(const NsResult *result, const char *type, const char *device,
                               const char *member)
{
    for (guint i = result->attempts->len; i-- > 0;) {
        const NsAttempt *attempt = result->attempts->pdata[i];

        for (size_t j = 0; j < json_array_size(attempt->details); j++)
            if (matches(json_array_get(attempt->details, j), type, device, member))
                return json_array_get(attempt->details, j);
    }
    return NULL;
}
