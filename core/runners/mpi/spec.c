#include "runners/spec.h"

const NsrBuiltin nsr_mpi_builtins[] = {
    {0},
};
