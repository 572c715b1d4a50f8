#include "run/driver.h"

#include "run/scan.h"

#include <string.h>

static const NsDriver *const drivers[] = {
    &ns_scan_driver,
    NULL,
};

const NsDriver *ns_driver_for(const NsPlanned *planned)
{
    for (const NsDriver *const *driver = drivers; planned->benchmark->builtin && *driver; driver++)
        if (strcmp((*driver)->builtin, planned->benchmark->name) == 0)
            return *driver;
    return NULL;
}
