/* summary.h: a trial's metrics, notes and detail records (docs/congestion.md). Needs MPI. */
#pragma once
#include "runners/congestion/trial.h"

/* For rank 0, before anything runs, so that a trial that fails can be repeated from its seed. */
void nsr_summary_placement(const NsrTrial *trial);

/* Collective over all ranks. */
void nsr_summary_results(const NsrTrial *trial);
