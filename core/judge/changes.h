/* changes.h: what differs between the circumstances of two runs. */
#pragma once
#include "model/run.h"

/* The strings are interned. */
typedef struct {
    const char *name;           /* a fact such as "mpi", or "launcher", "netsuite" or "hosts" */
    const char *before, *after; /* one is NULL if only the other run recorded it */
} NsChange;

/* Returns an array of NsChange. */
GArray *ns_changes_between(const NsRun *before, const NsRun *after);

/* Adds the hosts, if the result's namesake in the earlier run had others. */
void ns_changes_add_hosts(GArray *changes, const NsRun *before, const NsResult *after);

/* "mpi Open MPI 4.1.4 -> Open MPI 5.0.1"; the second puts commas between several. The caller frees both. */
char *ns_change_describe(const NsChange *change);
char *ns_changes_text(const GArray *changes);
