/* compare.h: two judged runs side by side. Pure. */
#pragma once
#include "model/run.h"

/* Worst first. */
typedef enum {
    NS_DIFF_WORSE,      /* a row, beyond its tolerance */
    NS_DIFF_FAILS,      /* a case that did not fail before, although no row is worse */
    NS_DIFF_UNMEASURED, /* a case that is an error now, and was not */
    NS_DIFF_MISSING,    /* a case or a row */
    NS_DIFF_RESHAPED,   /* a case on other tasks or nodes, whose rows are not compared */
    NS_DIFF_CHANGED,    /* a row that has no better direction */
    NS_DIFF_ADDED,      /* a case or a row */
    NS_DIFF_MENDED,     /* a case that is measured now, and was not */
    NS_DIFF_BETTER,
    NS_DIFF_SAME,
    NS_DIFF_KINDS,
} NsDiffKind;

extern const char *const ns_diff_kind_names[];

/* It points into the runs. */
typedef struct {
    NsDiffKind kind;
    const char *case_id;
    const NsMetric *row;  /* NULL if it concerns the whole case */
    double before, after; /* in the row's unit; NAN where there is none */
    double change;        /* by ns_relative_change(); NAN without both */
    double tolerance;     /* that the change was held to, or NAN */
    const char *message;  /* interned, or NULL */
} NsDifference;

typedef struct {
    const NsRun *before, *after;
    GArray *differences; /* NsDifference, worst first */
    guint counts[NS_DIFF_KINDS];
    guint compared; /* rows that both runs have */
} NsComparison;

/* The step between two values as a fraction of the first: 0 between equal ones, and infinite from zero. */
double ns_relative_change(double before, double after);

/* A tolerance of NAN gives each row the margin that its history has taught, or else the default. The runs
 * must outlive the comparison. */
NsComparison *ns_compare(const NsRun *before, const NsRun *after, double tolerance);
void ns_comparison_free(NsComparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsComparison, ns_comparison_free)

guint ns_comparison_regressions(const NsComparison *comparison);

/* A fail after a regression; otherwise an error if a case went unmeasured or no row could be compared. */
int ns_comparison_exit_status(const NsComparison *comparison);
