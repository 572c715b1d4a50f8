#include "util/resource.h"

#include <string.h>

const NsResource *ns_resource_find(const char *path)
{
    for (const NsResource *resource = ns_resources; resource->path; resource++)
        if (strcmp(resource->path, path) == 0)
            return resource;
    return NULL;
}
