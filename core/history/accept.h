/* accept.h: values that a user has declared the new normal. They are kept in accepted.jsonl in the
 * folder of the run that measured them, one line for each row. */
#pragma once
#include "model/shape.h"

#define NS_ACCEPTED_FILE "accepted.jsonl"

/* The strings are interned. */
typedef struct {
    const char *case_id;
    NsShape shape;
    NsMetric row;
    double former;     /* the centre that it replaces, or NAN */
    gint64 time;       /* Unix time in microseconds: of two for one row, the later holds */
    const char *after; /* the id of the newest run at that time: only later ones build on the value */
    const char *user;
    const char *reason; /* may be NULL */
} NsAccepted;

guint64 ns_accepted_key(const NsAccepted *accepted); /* ns_row_key() */

/* Appends what was accepted from the run in folder to an array of NsAccepted. Most runs have nothing. A
 * damaged file adds nothing and is an error. */
gboolean ns_accepted_read(const char *folder, GArray *accepted, GError **error);

/* Adds an array of NsAccepted to the run's file, which is replaced in one step. */
gboolean ns_accepted_write(const char *folder, const GArray *accepted, GError **error);
