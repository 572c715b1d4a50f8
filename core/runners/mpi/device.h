/* device.h: readies the ranks for passing GPU memory to MPI. */
#pragma once
#include "runners/buffer.h"
#include "runners/group.h"

/* Collective. Returns this rank's GPU (0 for host memory), or -1 after an error record. With ask_mpi, an MPI
 * library that says it takes no such memory is refused. Emits a note if ranks have to share a GPU. */
int nsr_mpi_take_gpu(const NsrGroup *group, NsrMemory memory, bool ask_mpi);
