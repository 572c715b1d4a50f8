/* metric.h: figures, the limits on them, and the checks that hold one against the other.
 *
 * These are plain values, kept in GArrays. Their strings are interned (g_intern_string), so they are never
 * freed and equal ones are the same pointer. A bound that does not apply is NAN.
 */
#pragma once
#include <glib.h>

#define NS_NO_SIZE (-1)

typedef enum { NS_BETTER_UNKNOWN, NS_BETTER_LOWER, NS_BETTER_HIGHER } NsBetter;

/* A name, a size and a device together identify one row of a case. */
typedef struct {
    const char *name;
    gint64 size;        /* bytes, or NS_NO_SIZE */
    const char *device; /* the HCA or rail, or NULL */
    double value;
    const char *unit; /* "" for a plain number */
    NsBetter better;
} NsMetric;

typedef enum { NS_LIMIT_FIXED, NS_LIMIT_HISTORY, NS_LIMIT_PEERS } NsLimitKind;

/* An `expect` entry as it applies to one case, in its metric's unit. */
typedef struct {
    const char *metric;
    gint64 size;        /* NS_NO_SIZE for every row */
    const char *device; /* NULL for every device */
    const char *unit;
    NsLimitKind kind;
    double min, max;  /* for NS_LIMIT_FIXED */
    double tolerance; /* for the others: the least change that counts, as a fraction; NAN for the default */
    gboolean warn;
} NsLimit;

typedef enum {
    NS_BASELINE_READY,
    NS_BASELINE_LEARNING, /* too few runs or peers so far: reported, and not judged */
    NS_BASELINE_MISSING,  /* the case is a `baseline` error */
} NsBaselineState;

/* The bounds that history or the peers set for one row. */
typedef struct {
    const char *metric;
    gint64 size;
    const char *device;
    NsLimitKind kind;
    NsBaselineState state;
    double centre, min, max;
    guint samples;    /* how many runs or peers stand behind it */
    const char *note; /* added to the case's message if the row misses or the baseline is missing; or NULL */
    gboolean warn;    /* it is for the limits that only warn */
} NsBaseline;

typedef struct {
    NsMetric metric;
    NsLimitKind kind;
    double min, max;
    double centre; /* the baseline's, or NAN */
    gboolean ok;
    gboolean warn;     /* a miss is reported and does not fail the case */
    gboolean learning; /* there was no baseline to judge by; ok is TRUE */
} NsCheck;

/* NULL-terminated, and indexed by the enums above. */
extern const char *const ns_better_names[];         /* "", "lower", "higher" */
extern const char *const ns_limit_kind_names[];     /* "fixed", "history", "peers" */
extern const char *const ns_baseline_state_names[]; /* "ready", "learning", "missing" */

GArray *ns_metrics_new(void);

/* Returns the row with this name, size and device, or NULL. */
const NsMetric *ns_metrics_find(const GArray *metrics, const char *name, gint64 size, const char *device);

/* The same for a namesake of `like`. Attempts nearly always give their rows in one order, so the row at the
 * index `likely` is tried first. */
const NsMetric *ns_metrics_find_like(const GArray *metrics, const NsMetric *like, guint likely);

/* Returns a baseline for the row that has no bounds yet. */
NsBaseline ns_baseline_unlearnt(const NsMetric *row, NsLimitKind kind, guint samples);

gboolean ns_limit_covers(const NsLimit *limit, const NsMetric *metric);

/* Returns the limit's tolerance, `usual` if it states none, or NAN if limit is NULL. */
double ns_limit_tolerance(const NsLimit *limit, double usual);

/* A row has one baseline of each kind and severity. Returns the limit whose tolerance it takes, or NULL: one
 * for this row before one for all, and then the strictest. `usual` is the tolerance of a limit that states
 * none. */
const NsLimit *ns_limits_governing(const GArray *limits, NsLimitKind kind, gboolean warn, const NsMetric *row,
                                   double usual);

/* The caller frees these. */
char *ns_metric_label(const NsMetric *metric); /* "bandwidth at 4 MiB on mlx5_0" */
char *ns_check_describe(const NsCheck *check); /* "latency 19.2 us at 8 B is 39% above the limit 13.8 us" */
