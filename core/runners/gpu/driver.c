#include "runners/gpu/driver.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int nsr_driver_load(const char *const *libraries, const NsrSymbol *symbols, char reason[NSR_REASON_MAX])
{
    void *library = dlopen(*libraries, RTLD_NOW);

    if (!library)
        snprintf(reason, NSR_REASON_MAX, "%s", dlerror());
    while (!library && *++libraries)
        library = dlopen(*libraries, RTLD_NOW);
    if (!library)
        return 0;

    for (; symbols->name; symbols++) {
        void *address = dlsym(library, symbols->name);

        if (!address && symbols->required) {
            snprintf(reason, NSR_REASON_MAX, "%s has no %s", *libraries, symbols->name);
            return -1;
        }
        memcpy(symbols->slot, &address, sizeof address);
    }
    return 1;
}
