/* guard.h: a second process that cleans up if netsuite dies without the chance to, as under SIGKILL.
 *
 * It sleeps on a pipe that netsuite holds. When the pipe closes it ends the process groups that are still
 * listed, then runs the commands that are still listed. Without ns_guard_start(), the other calls do nothing.
 */
#pragma once
#include <sys/types.h>

/* How long a process has between SIGTERM and SIGKILL. */
#define NS_GRACE_MS 3000

/* Call it before any thread exists. */
void ns_guard_start(void);

void ns_guard_watch(pid_t group);
void ns_guard_forget(pid_t group);

/* The commands run in this order. */
typedef enum { NS_GUARD_UNDO, NS_GUARD_RELEASE, NS_GUARD_COMMANDS } NsGuardCommand;

/* Sets a slot's command, to be run with netsuite's present environment; NULL clears it. */
void ns_guard_set(NsGuardCommand slot, const char *const *argv);

/* Kills every process of a session, whatever group it has moved to. */
void ns_kill_session(pid_t leader);
