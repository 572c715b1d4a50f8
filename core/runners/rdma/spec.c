#include "runners/spec.h"

const NsrBuiltin nsr_rdma_builtins[] = {
    {0},
};
