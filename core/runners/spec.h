/* spec.h: what each builtin is called, takes and measures.
 *
 * Every spec.c under core/runners is plain data and is linked into both programs: netsuite checks a suite
 * against it, and netsuite-runner parses its arguments and finds the entry point by it.
 * docs/runner.md describes the command line and the records that pass between the two.
 */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#define NSR_PROTOCOL 1

/* netsuite reads the suite's spelling (4 MiB, 50%, 2m) and hands the runner the plain form named here. */
typedef enum {
    NSR_OPTION_FLAG,     /* true or false */
    NSR_OPTION_COUNT,    /* a decimal integer */
    NSR_OPTION_SIZE,     /* bytes */
    NSR_OPTION_SECONDS,  /* a decimal number */
    NSR_OPTION_FRACTION, /* 0.8 for 80% */
    NSR_OPTION_RATE,     /* bytes a second */
    NSR_OPTION_WORD,     /* text, which must be among choices if there are any */
    NSR_OPTION_WORDS,    /* the same, several with commas between */
    NSR_OPTION_HOSTS,    /* host names with commas between */
} NsrOptionType;

/* One key of a test's `with`. */
typedef struct {
    const char *name;
    NsrOptionType type;
    const char *fallback; /* in the plain form; NULL if the option may stay unset */
    double min, max;      /* for numbers; unchecked if both are 0 */
    const char *choices;  /* "write|read|send" */
    const char *help;
} NsrOptionSpec;

typedef enum { NSR_NEUTRAL, NSR_LOWER_IS_BETTER, NSR_HIGHER_IS_BETTER } NsrBetter;

typedef struct {
    const char *name;
    const char *unit; /* "us", "MB/s", "Gb/s", "%"; "" for a plain number */
    NsrBetter better;
} NsrMetricSpec;

/* What follows from a test's options taken together. */
typedef struct {
    const char *option; /* the one at fault, or NULL */
    const char *fault;  /* goes on from its name: "is for load mode" */
    unsigned least_nodes;
    double seconds; /* that the builtin is told to take */
} NsrOutlook;

typedef struct NsrJob NsrJob;

typedef struct {
    const char *name;
    const char *summary;
    const NsrOptionSpec *options; /* ends at a NULL name; may be NULL */
    const NsrMetricSpec *metrics; /* ends at a NULL name */
    const char *main_metric;      /* every case must give it, at each of its sizes; may be NULL */

    unsigned min_tasks;
    unsigned max_tasks;     /* 0 for any number */
    unsigned default_tasks; /* or as many as fit; 0 for one on every node */
    size_t default_size;    /* 0 if the builtin takes no `sizes` */
    size_t min_size;
    size_t max_size;

    bool takes_iterations; /* `iterations` and `warmup` */
    bool takes_variant;    /* `variant: cuda` reaches the runner as memory=cuda */
    bool one_sided;        /* it may use MPI's one-sided operations */
    bool exclusive;        /* no other case may run beside it, even under --jobs */
    bool hidden;           /* netsuite starts it for its own ends; a suite cannot name it */

    /* It must outlive dead nodes and links, so the runner makes no collective call for it: its group has only
     * rank and size, and it prints `start` and `end` itself. Each rank prints `hello` before MPI starts. */
    bool meets_by_itself;

    /* A builtin that changes a node's state when the flag undo_option is true names the hidden builtin that
     * restores it. netsuite records the change and runs that one on the same nodes, whatever became of the
     * first. */
    const char *undo_option;
    const char *undo;

    /* Both may be NULL. They take KEY=VALUE words that have each been checked, then NULL. */
    NsrOutlook (*foresee)(const char *const *arguments);
    bool (*gives)(const char *const *arguments, const char *metric); /* false if these options rule it out */

    /* Returns 0, or -1 after emitting an error record. NULL in netsuite, and in a runner built without a
     * library that the builtin needs. */
    int (*run)(NsrJob *job);
} NsrBuiltin;

#ifdef NSR_RUNNER
#define NSR_ENTRY(function) function
#else
#define NSR_ENTRY(function) NULL
#endif

#if defined(NSR_RUNNER) && defined(NSR_HAVE_MPI)
#define NSR_MPI_ENTRY(function) function
#else
#define NSR_MPI_ENTRY(function) NULL
#endif

#if defined(NSR_RUNNER) && defined(NSR_HAVE_VERBS)
#define NSR_VERBS_ENTRY(function) function
#else
#define NSR_VERBS_ENTRY(function) NULL
#endif

/* Returns the builtins in turn, then NULL. */
const NsrBuiltin *nsr_builtin_at(size_t index);

/* These return NULL for an unknown name. */
const NsrBuiltin *nsr_builtin_find(const char *name);
const NsrOptionSpec *nsr_builtin_option(const NsrBuiltin *builtin, const char *name);
const NsrMetricSpec *nsr_builtin_metric(const NsrBuiltin *builtin, const char *name);

/* Returns the option's last value among KEY=VALUE words, or else its fallback. arguments may be NULL. */
const char *nsr_option_value(const NsrOptionSpec *option, const char *const *arguments);

/* Returns the place of a word among items that a separator divides, or -1. items may be NULL. */
int nsr_find_item(const char *items, const char *separator, const char *word, size_t length);
