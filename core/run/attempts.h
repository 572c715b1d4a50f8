/* attempts.h: what becomes of a case after each attempt. */
#pragma once
#include "run/session.h"

typedef enum {
    NS_NEXT_NOTHING,
    NS_NEXT_AGAIN, /* under the same conditions */
    NS_NEXT_ALONE, /* it missed while other cases ran */
} NsNext;

/* Returns the attempt that says why the case cannot be launched, or NULL if it can. */
NsAttempt *ns_attempt_prevented(NsSession *session, const NsPlanned *planned);

/* Takes over the attempt, judges the case so far, and writes the journal. */
NsNext ns_attempt_settle(NsSession *session, const NsPlanned *planned, NsAttempt *attempt);

/* For a case that is judged and has an attempt. */
NsNext ns_attempt_next(const NsPlanned *planned);

/* Returns the hosts that the case must use, or NULL if any will do. A case is measured again where it was
 * before, or a miss could be outvoted by healthy nodes. */
const NsHostlist *ns_attempt_hosts(const NsResult *result);
