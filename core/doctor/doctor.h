/* doctor.h: what netsuite finds on this machine, what is missing, and the remedy. */
#pragma once
#include "run/run.h"

typedef enum {
    NS_HEALTH_OK,
    NS_HEALTH_ABSENT, /* only some tests need it */
    NS_HEALTH_BROKEN, /* ordinary runs will not work */
} NsHealth;

typedef struct {
    const char *topic;
    NsHealth health;
    char *detail;
    const char *remedy; /* NULL if there is nothing to do */
} NsFinding;

/* Returns NsFinding values, or NULL if the request is wrong. Inside a job, or given nodes, it also starts a
 * two-node MPI job. */
GArray *ns_doctor_examine(const NsSiteFile *site, const NsRequest *request, const NsObserver *observer,
                          GError **error);
