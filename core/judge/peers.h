/* peers.h: `baseline: peers`. */
#pragma once
#include "model/run.h"

/* For each row that a peers limit covers, replaces the result's NS_LIMIT_PEERS baselines with those drawn
 * from the results of the same group or, for a case without a group, from its other devices. The results must
 * have been through ns_judge_case(), and need it again afterwards. */
void ns_peers_attach(GPtrArray *results);
