/* undo.h: restoring what a builtin changed on the nodes, such as locked GPU clocks.
 *
 * A launcher may kill the tasks without warning, so netsuite records each change before it is made, and
 * undoes it itself: after the case, from the guard if netsuite is killed, or in `resume`.
 */
#pragma once
#include "run/session.h"

/* Does nothing for a case that changes nothing. */
void ns_undo_record(NsSession *session, const NsPlanned *planned, const NsHostlist *hosts);

/* Undoes all that is recorded. What cannot be undone stays recorded, and the run gets a note. */
void ns_undo_all(NsSession *session);
