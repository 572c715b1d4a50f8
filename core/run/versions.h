/* versions.h: adding the nodes' kernel, drivers and firmware to the run's facts, at next to no cost.
 *
 * They are never the login node's. Unless netsuite is on the run's only node, they take a launch, which a run
 * pays before its cases if history is to name them, and otherwise afterwards if it was long enough not to
 * notice.
 */
#pragma once
#include "run/session.h"

/* Call both while the nodes are held and no case runs. */
void ns_versions_before_cases(NsSession *session);
void ns_versions_after_cases(NsSession *session, double seconds_taken);
