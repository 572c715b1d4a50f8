/* details.h: finding the runner's records in a result. The latest attempt that has one counts. */
#pragma once
#include "model/result.h"

/* Returns a record of that type, or NULL. Unless they are NULL, its "device" must be device and it must have
 * the member. */
const json_t *ns_result_detail(const NsResult *result, const char *type, const char *device,
                               const char *member);
