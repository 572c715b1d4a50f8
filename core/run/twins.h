/* twins.h: two names for one machine, such as n1 and n1-ib, would pass shared memory off as the network.
 *
 * A scheduler lists each node once, and the runner reports where its ranks are. That leaves OSU and commands
 * on the hosts that the user typed, for which one short launch asks each host who it is.
 */
#pragma once
#include "run/session.h"

/* Stops the session if two hosts give the same answer. Call it before any case. */
void ns_twins_refuse(NsSession *session);
