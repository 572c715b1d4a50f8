/* plan.h: a suite and the nodes at hand give the cases. Pure: it reads and starts nothing. */
#pragma once
#include "model/run.h"
#include "suite/suite.h"

#define NS_MAX_CASES 500000

typedef struct {
    const NsHostlist *hosts;
    guint slots;            /* tasks that fit on a node; 0 if unknown */
    gboolean slots_binding; /* the launcher refuses more */
    gboolean anonymous;     /* the hosts are stand-ins, since the launcher picks the nodes itself */
    gboolean provisional; /* they are stand-ins until the allocation is granted, so no id's hosts are final */
    gboolean even_only;   /* the launcher fills every node but the last alike */
    gboolean single_node;
    gboolean disruptive;
    const char *const *only; /* patterns for test names, tags and case ids; NULL for all */
} NsPlanOptions;

typedef struct {
    NsResult *result; /* belongs to the run */
    const NsTest *test;
    const NsBenchmark *benchmark;
    NsSizeRange sizes; /* `from` is NS_NO_SIZE if the case has none */
    char *obstacle;    /* why it cannot run here, or NULL */
    gboolean skipped;  /* that makes it a skip, and not a `resources` error */
} NsPlanned;

/* Replaces run->results and run->notes, and returns an NsPlanned for each result, in the same order.
 * The suite must outlive them. Refuses an `expect` that can match no case. */
GArray *ns_plan_make(const NsSuite *suite, const NsPlanOptions *options, NsRun *run, GError **error);

/* How many nodes to ask for when the user names no number. */
typedef struct {
    guint needed; /* the most that a test states */
    guint wanted; /* at least that: what would be used if it exists */
    guint gpus_per_node;
} NsDemand;

/* Leaves out the tests that will not run. `only` and `disruptive` are as in NsPlanOptions. */
NsDemand ns_plan_demand(const NsSuite *suite, const char *const *only, gboolean disruptive);

/* How many attempts follow a miss. */
guint ns_planned_confirmations(const NsPlanned *planned);

/* Returns a generous time for the unfinished cases, in seconds. */
double ns_plan_longest(const GArray *plan);
