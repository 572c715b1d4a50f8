/* run.h: a whole run, as the store keeps it, the judge completes it and the reports show it. */
#pragma once
#include "model/result.h"
#include "model/trend.h"

typedef enum { NS_SUSPECT_NODE, NS_SUSPECT_DEVICE, NS_SUSPECT_PAIR, NS_SUSPECT_SWITCH } NsSuspectKind;
extern const char *const ns_suspect_kind_names[];

typedef struct {
    NsSuspectKind kind;
    NsHostlist *hosts;     /* for a switch, the tested hosts behind it */
    const char *name;      /* the device or switch, interned; or NULL */
    const char *direction; /* "send", "receive" or "both" (for a pair, its first host's), interned; or NULL */
    char *evidence;        /* "slow with 3 of 3 partners, 74% of the median" */
} NsSuspect;

/* A node that was asked for and not tested. Both strings are interned. */
typedef struct {
    const char *host;
    const char *reason; /* the scheduler's: "down", "drained: bad cable", "busy" */
} NsUntested;

typedef struct {
    /* Stored with the run. */
    char *id; /* "20270104-101500-3fa9": ids sort by starting time */
    char *suite, *site, *launcher;
    char *version;         /* of the netsuite that started it */
    gint64 started, ended; /* Unix time; ended is 0 while it is live, or if it was killed */
    int signal;            /* that interrupted it, or 0 */
    NsCause stop_cause;    /* why the unfinished cases did not run, if that is known */
    char *stop_message;
    gboolean single_node; /* --single-node: the figures are for shared memory, not for the network */
    NsHostlist *hosts;    /* the allocation; may be NULL */
    json_t *facts;        /* an object of texts: "mpi", "compiler", "fixture osu/cpu", "kernel", ... */
    GArray *untested;     /* NsUntested */
    guint allow_missing;
    GPtrArray *results; /* NsResult, in the plan's order */

    char *folder; /* absolute; NULL for a plan, or a run kept in memory */

    /* Derived. */
    GPtrArray *suspects; /* NsSuspect */
    GPtrArray *notes;    /* char *: what the reader must know about the run as a whole */
    GArray *trends;      /* NsTrend, in the order of the cases; NULL until ns_history_add_trends() */
} NsRun;

NsRun *ns_run_new(void);
void ns_run_free(NsRun *run); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsRun, ns_run_free)

/* Copies hosts. The run owns the suspect that is returned. */
NsSuspect *ns_run_add_suspect(NsRun *run, NsSuspectKind kind, const NsHostlist *hosts, const char *evidence,
                              ...) G_GNUC_PRINTF(4, 5);

typedef struct {
    guint statuses[NS_STATUSES];
    guint unlimited; /* passes that had no limit to meet */
    guint warned;    /* cases with a miss of `severity: warn` */
    guint learning;  /* cases with a baseline that is still being learnt */
} NsTally;

NsTally ns_run_tally(const NsRun *run);

enum { NS_EXIT_PASS, NS_EXIT_FAIL, NS_EXIT_USAGE, NS_EXIT_ERROR };

/* The verdict of a judged run, which is never NS_SKIP. Neither takes account of run->signal. */
NsStatus ns_run_verdict(const NsRun *run);
int ns_run_exit_status(const NsRun *run);
