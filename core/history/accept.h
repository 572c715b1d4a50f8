/* accept.h: values that a user has declared the new normal. They are kept in accepted.jsonl in the
 * folder of the run that measured them, one line for each row. */
#pragma once
#include "model/shape.h"

#define NS_ACCEPTED_FILE "accepted.jsonl"

/* The strings are interned. */
typedef struct {
    guint64 key; /* ns_row_key() */
    const char *case_id;
    NsShape shape;
    NsMetric row;
    double former;     /* the centre that it replaces, or NAN */
    gint64 time;       /* Unix time in microseconds: of two for one row, the later holds */
    const char *after; /* the id of the newest run at that time: only later ones build on the value */
    const char *user;
    const char *reason; /* may be NULL */
} NsAccepted;

/* Returns the NsAccepted of the run in folder, of which most runs have none; NULL if its file is damaged. */
GArray *ns_accepted_read(const char *folder, GError **error);

/* Adds an array of NsAccepted to the run's file, which is replaced in one step. */
gboolean ns_accepted_write(const char *folder, const GArray *accepted, GError **error);
