/* builtins.h: the entry points of the MPI builtins. */
#pragma once
#include "runners/spec.h"

int nsr_mpi_latency(NsrJob *job);
int nsr_mpi_bandwidth(NsrJob *job);
int nsr_mpi_allreduce(NsrJob *job);
int nsr_mpi_alltoall(NsrJob *job);
int nsr_mpi_barrier(NsrJob *job);
