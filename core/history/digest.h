/* digest.h: the figures of one run, in the form in which the index keeps them. */
#pragma once
#include "model/run.h"

/* Identifies a row of a case in one shape (model/shape.h) and unit, from run to run. */
guint64 ns_row_key(const char *case_id, const char *shape, const NsMetric *row);

enum {
    NS_DIGEST_GOOD = 1,    /* it may teach the baseline */
    NS_DIGEST_MISSED = 2,  /* it missed a limit of any kind */
    NS_DIGEST_SHARED = 4,  /* other cases were using the fabric */
    NS_DIGEST_REFUSED = 8, /* the run had no history to go by, and no leave to start one */
};

/* Returns the first three of those for a row of a measured result. */
guint32 ns_row_flags(const NsResult *result, const NsMetric *row);

/* It has no padding, since its bytes are stored. */
typedef struct {
    guint64 key;
    double value;
    double centre, min, max; /* history's baseline, or NAN */
    guint32 behind;          /* how many values stood behind it; 0 if there was none */
    guint32 flags;
} NsDigestRow;

/* Returns an NsDigestRow for each measured row of a judged run, sorted by key. */
GArray *ns_digest_of(const NsRun *run);

const NsDigestRow *ns_digest_find(const GArray *digest, guint64 key); /* NULL if it has no such row */

/* Is the same for digests that have the same keys, and never 0. */
guint64 ns_digest_layout(const GArray *digest);
