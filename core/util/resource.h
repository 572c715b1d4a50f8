/* resource.h: files compiled into netsuite, under their paths in the source tree. */
#pragma once
#include <stddef.h>

typedef struct {
    const char *path; /* "suites/smoke.yaml" */
    const char *data; /* followed by a NUL */
    size_t size;
} NsResource;

/* Sorted by path within each folder; ends at a NULL path. */
extern const NsResource ns_resources[];

/* Returns NULL if there is no such file. */
const NsResource *ns_resource_find(const char *path);
