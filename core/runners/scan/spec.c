#include "runners/spec.h"

const NsrBuiltin nsr_scan_builtins[] = {
    {0},
};
