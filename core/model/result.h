/* result.h: one case, what happened when it ran, and its verdict. */
#pragma once
#include "model/metric.h"
#include "util/hostlist.h"
#include "util/json.h"

typedef enum { NS_PASS, NS_FAIL, NS_ERRORED, NS_SKIP, NS_STATUSES } NsStatus;

typedef enum {
    NS_CAUSE_NONE,
    /* of a fail */
    NS_CAUSE_THRESHOLD,
    NS_CAUSE_REGRESSION,
    NS_CAUSE_OUTLIER,
    NS_CAUSE_VALIDATION,
    /* of an error */
    NS_CAUSE_LAUNCH,
    NS_CAUSE_CRASH,
    NS_CAUSE_TIMEOUT,
    NS_CAUSE_OUTPUT,
    NS_CAUSE_FIXTURE,
    NS_CAUSE_RESOURCES,
    NS_CAUSE_BASELINE,
    NS_CAUSE_INTERRUPTED,
} NsCause;

typedef enum { NS_KIND_OSU, NS_KIND_COMMAND, NS_KIND_BUILTIN } NsKind;

/* NULL-terminated, and indexed by the enums above. */
extern const char *const ns_status_names[];
extern const char *const ns_cause_names[];
extern const char *const ns_kind_names[];

/* What was planned. The const strings are interned. */
typedef struct {
    char *id; /* "collectives/allreduce/tasks=16/size=8"; unique in a run, and the same from run to run */
    const char *test;
    NsKind kind;
    const char *benchmark; /* the OSU benchmark, the builtin, or the command's file name */
    const char *variant;   /* "cpu", "cuda", "rocm" or "openacc" */
    guint tasks, nodes;
    gint64 size;       /* NS_NO_SIZE unless the case has exactly one */
    NsHostlist *hosts; /* set by `each`; otherwise NULL, and chosen when the case starts */
    const char *group; /* under `each`, the id without its hosts, which the case's peers share; or NULL */
    GArray *limits;    /* NsLimit; may be NULL */
} NsCase;

/* One launch of a case, or the reason why there was none. */
typedef struct {
    NsStatus status; /* NS_PASS means measured; limits come later. NS_FAIL means wrong data arrived */
    NsCause cause;
    char *message;
    NsHostlist *hosts; /* may be NULL */
    guint switches;    /* how many leaf switches the hosts span; 0 if unknown */
    char **argv;       /* NULL if nothing was launched */
    char **env;        /* "NAME=value" that netsuite set for it; may be NULL */
    char *folder;      /* where it ran; NULL if that does not matter */
    char *repeat; /* a shell command that measures again, if argv was only one of several launches; or NULL */
    char *logs[2]; /* stdout and stderr, relative to the run's folder; NULL for a stream that stayed empty */
    double seconds;
    gboolean shared; /* other cases ran at the same time */
    GArray *metrics; /* NsMetric; kept after an error too, but not judged */
    json_t *details; /* an array of the runner's other records, its notes among them; may be NULL */
} NsAttempt;

typedef struct {
    /* Stored with the run. */
    NsCase spec;
    GPtrArray *attempts; /* NsAttempt, in order */
    GArray *baselines;   /* NsBaseline: history's are stored, the peers' derived; may be NULL */
    gboolean finished;   /* no further attempt is due */

    /* Derived by the judge. */
    NsStatus status;
    NsCause cause;
    char *message;   /* may be NULL for a pass */
    GArray *metrics; /* NsMetric: each row's median over the attempts that count; may be NULL */
    GArray *checks;  /* NsCheck; may be NULL */
} NsResult;

NsAttempt *ns_attempt_new(void);
void ns_attempt_free(NsAttempt *attempt); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsAttempt, ns_attempt_free)

/* Sets the cause, the status that goes with it, and the message. */
void ns_attempt_blame(NsAttempt *attempt, NsCause cause, const char *format, ...) G_GNUC_PRINTF(3, 4);

NsResult *ns_result_new(void);
void ns_result_free(NsResult *result); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsResult, ns_result_free)

void ns_result_blame(NsResult *result, NsCause cause, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Returns the last attempt, whose hosts, command and logs a report shows; NULL if there is none. */
const NsAttempt *ns_result_last(const NsResult *result);

/* Returns the last attempt's hosts, or else the planned ones, or NULL. */
const NsHostlist *ns_result_hosts(const NsResult *result);

/* Tells whether the case was planned with a limit of that kind. */
gboolean ns_result_has_limit_of(const NsResult *result, NsLimitKind kind);

/* Tells whether the case was held to at least one bound that could have failed it. */
gboolean ns_result_had_limit(const NsResult *result);

/* Tells whether a judged result's metrics can be believed, whatever its limits made of them. */
gboolean ns_result_measured(const NsResult *result);

/* Returns the row's baseline of that kind and severity, or else its only one of that kind, or NULL. */
const NsBaseline *ns_result_baseline(const NsResult *result, const NsMetric *row, NsLimitKind kind,
                                     gboolean warn);

/* Adds the baseline, in place of any of its kind and severity that its row had. */
void ns_result_set_baseline(NsResult *result, const NsBaseline *baseline);

/* Tells whether one of the patterns, in which * and ? are wildcards, matches some whole parts of a case's id
 * between its slashes. NULL patterns select every case. */
gboolean ns_case_selected(const char *id, const char *const *patterns);
