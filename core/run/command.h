/* command.h: the exact command line of a launch. */
#pragma once
#include "run/session.h"

/* How one launch differs from its case as planned. Zero keeps the plan's. */
typedef struct {
    const NsHostlist *hosts; /* always needed */
    guint tasks;
    const char *const *words; /* go after the runner's other arguments, and so override them */
    double timeout;
    double silence;    /* it also times out after this many seconds without output */
    gsize max_output;  /* bytes on each stream */
    gboolean partial;  /* one of several launches of the case, so it need not give the case's metrics */
    gboolean survives; /* the other tasks go on when one fails, where the launcher allows it */
} NsOrder;

typedef struct {
    char **argv;
    char **env;         /* for the launcher itself; may be NULL */
    const char *folder; /* NULL if it does not matter */
    guint tasks;
    gboolean validates;    /* OSU is given -c */
    gboolean counts_tasks; /* each task prints NS_TASK_DONE */
    gboolean uses_slurm;
    gboolean direct; /* there is no launcher in front of the program */
} NsCaseCommand;

NsCaseCommand ns_case_command(NsSession *session, const NsPlanned *planned, const NsOrder *order);
void ns_case_command_clear(NsCaseCommand *command);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NsCaseCommand, ns_case_command_clear)

/* Records the command and its hosts in an attempt, without the credentials in URLs. */
void ns_case_command_record(const NsSession *session, const NsCaseCommand *command, const NsHostlist *hosts,
                            NsAttempt *attempt);

/* Returns the line that runs a command once on each of the hosts. Free it with g_strfreev(). */
char **ns_command_on_hosts(const NsSession *session, const NsHostlist *hosts, const char *const *command);
