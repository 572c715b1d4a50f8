#include "runners/spec.h"

const NsrBuiltin nsr_congestion_builtins[] = {
    {0},
};
