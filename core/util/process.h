/* process.h: supervised child processes, watched from GLib's default main context.
 *
 * A child gets a session of its own and no input. It is stopped with SIGTERM and, after a grace period,
 * SIGKILL. Whatever is left of its process group when it ends is killed.
 */
#pragma once
#include <glib.h>

#define NS_MAX_OUTPUT (16 << 20)

typedef enum { NS_STDOUT, NS_STDERR } NsStream;

typedef struct {
    const char *const *argv;  /* argv[0] is looked up in PATH */
    const char *const *env;   /* "NAME=value" on top of netsuite's environment; may be NULL */
    const char *folder;       /* NULL for the current one */
    double timeout;           /* seconds; 0 for none */
    double silence;           /* it also times out after this many seconds without output; 0 for never */
    gsize max_output;         /* bytes on each stream; 0 for NS_MAX_OUTPUT */
    gboolean merge_streams;   /* stderr goes where stdout does */
    gboolean outlasts_signal; /* it cleans up, so it runs even after netsuite was interrupted */
    void (*on_output)(NsStream stream, const char *bytes, gsize length, void *data);
    void *data;
} NsProcessSpec;

typedef enum {
    NS_END_EXITED,      /* by itself, or by a signal that netsuite did not send */
    NS_END_TIMEOUT,     /* stopped at its time limit */
    NS_END_FLOODED,     /* stopped at its output limit */
    NS_END_STOPPED,     /* stopped by ns_process_stop() */
    NS_END_INTERRUPTED, /* stopped because netsuite got a signal */
} NsEnd;

typedef struct {
    NsEnd end;
    int status;      /* the exit status, or 128 + signal */
    int signal;      /* 0 unless a signal ended the child itself */
    gboolean forced; /* it took SIGKILL, so a launcher had no chance to clean up */
    double seconds;
    GString *output[2]; /* by NsStream */
} NsOutcome;

typedef struct NsProcess NsProcess;

/* Returns NULL if the program cannot be started (NS_ERROR_ABSENT if it does not exist) or netsuite was
 * interrupted. */
NsProcess *ns_process_start(const NsProcessSpec *spec, GError **error);

/* Starts the program and waits for it. */
NsProcess *ns_process_run(const NsProcessSpec *spec, GError **error);

void ns_process_stop(NsProcess *process);
void ns_process_wait(NsProcess *process);
gboolean ns_process_done(const NsProcess *process);

/* The output grows while the child runs; the other members hold once it is done. */
const NsOutcome *ns_process_outcome(const NsProcess *process);

/* Stops the child and waits for it if it still runs. Accepts NULL. */
void ns_process_free(NsProcess *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsProcess, ns_process_free)

gboolean ns_outcome_ok(const NsOutcome *outcome);

/* Returns stdout if the program exits with status 0 in time. Otherwise the error quotes its last words. */
char *ns_process_ask(const char *const *argv, double timeout, GError **error);

/* Undoes what a parent may have done to the signals. With SIGCHLD ignored, no child's status could be read.
 */
void ns_process_reset_signals(void);

/* From here on SIGINT, SIGTERM and SIGHUP stop all children instead of ending netsuite, and the guard
 * (util/guard.h) watches over them. */
void ns_process_catch_signals(void);

/* Returns the first signal caught, or 0. Only the main context notices signals, and this does not run it. */
int ns_interrupted(void);
