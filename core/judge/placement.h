/* placement.h: a miss on an HCA that worked with a distant GPU is the fault of that pairing, not of the link.
 */
#pragma once
#include "judge/assess.h"

/* Returns what was wrong with the device's GPU, or NULL. */
const char *ns_placement_of(const NsResult *result, const char *device);

/* For every builtin without an assessor of its own. It acts only on "rail" records with a "placement". */
extern const NsAssessor ns_placement_assessor;
