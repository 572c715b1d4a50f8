/* baseline.h: `baseline: history`, from a row's earlier values to its bounds. Pure; docs/nightly.md has the
 * method. */
#pragma once
#include "model/metric.h"

#define NS_DEFAULT_TOLERANCE 0.06 /* the least change that counts */
#define NS_LEARNING_RUNS 5        /* good values needed before a row is judged */
#define NS_CENTRE_RUNS 30         /* good values after which the centre stays where it is */
#define NS_SPREAD_RUNS 60         /* good values beyond which older ones change nothing */

typedef enum {
    NS_SAMPLE_GOOD,
    NS_SAMPLE_BAD,      /* it missed its baseline or its case did not pass, so it teaches nothing */
    NS_SAMPLE_ACCEPTED, /* declared the new normal: earlier values only tell how noisy the row is */
} NsSampleKind;

/* One run's value of a row. The functions below take a GArray of them, newest first. */
typedef struct {
    NsSampleKind kind;
    gboolean shared; /* other cases were using the fabric */
    double value;
    double centre; /* of the baseline that it was held to */
    guint behind;  /* how many values stood behind that centre; 0 if there was none */
} NsSample;

/* Returns the row's baseline, ready or learning, without a note. tolerance may be NAN for the default. */
NsBaseline ns_baseline_learn(const GArray *samples, const NsMetric *row, double tolerance);

/* The same from values that the user chose, however few: all count alike, and there is at least one. */
NsBaseline ns_baseline_of_values(const double *values, guint count, const NsMetric *row, double tolerance);

/* How far from the centre a ready baseline lets a value lie. */
double ns_baseline_margin(const NsBaseline *baseline);

gboolean ns_baseline_misses(const NsBaseline *baseline, double value);

/* For a new value that misses, returns how many of the newest samples already showed the change. */
guint ns_baseline_onset(const GArray *samples, const NsBaseline *baseline, double value);
