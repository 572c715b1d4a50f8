#include "runners/mpi/builtins.h"

enum { MAX_SIZE = 1 << 30 };

#define ASK_MPI_OPTION                                                                                       \
    {                                                                                                        \
        "ask_mpi", NSR_OPTION_FLAG, "true",                                                                  \
            .help = "refuse GPU memory if the MPI library says that it takes none"                           \
    }

static const NsrOptionSpec buffer_options[] = {ASK_MPI_OPTION, {0}};
static const NsrOptionSpec bandwidth_options[] = {
    {"window", NSR_OPTION_COUNT, "64", 1, 4096, .help = "messages in flight at once"},
    ASK_MPI_OPTION,
    {0},
};

static const NsrMetricSpec latency_metrics[] = {{"latency", "us", NSR_LOWER_IS_BETTER}, {0}};
static const NsrMetricSpec bandwidth_metrics[] = {{"bandwidth", "MB/s", NSR_HIGHER_IS_BETTER}, {0}};

const NsrBuiltin nsr_mpi_builtins[] = {
    {
        .name = "latency",
        .summary = "half the round trip of a message between two ranks",
        .options = buffer_options,
        .metrics = latency_metrics,
        .main_metric = "latency",
        .min_tasks = 2,
        .max_tasks = 2,
        .default_tasks = 2,
        .default_size = 8,
        .max_size = MAX_SIZE,
        .takes_iterations = true,
        .takes_variant = true,
        .run = NSR_MPI_ENTRY(nsr_mpi_latency),
    },
    {
        .name = "bandwidth",
        .summary = "the rate of a stream of messages from one rank to another",
        .options = bandwidth_options,
        .metrics = bandwidth_metrics,
        .main_metric = "bandwidth",
        .min_tasks = 2,
        .max_tasks = 2,
        .default_tasks = 2,
        .default_size = 4 << 20,
        .min_size = 1,
        .max_size = MAX_SIZE,
        .takes_iterations = true,
        .takes_variant = true,
        .run = NSR_MPI_ENTRY(nsr_mpi_bandwidth),
    },
    {
        .name = "allreduce",
        .summary = "the time to sum integers over all ranks",
        .options = buffer_options,
        .metrics = latency_metrics,
        .main_metric = "latency",
        .min_tasks = 2,
        .default_size = 8,
        .min_size = 4,
        .max_size = MAX_SIZE,
        .takes_iterations = true,
        .takes_variant = true,
        .run = NSR_MPI_ENTRY(nsr_mpi_allreduce),
    },
    {
        .name = "alltoall",
        .summary = "the time for every rank to send a message to every other",
        .options = buffer_options,
        .metrics = latency_metrics,
        .main_metric = "latency",
        .min_tasks = 2,
        .default_size = 8,
        .min_size = 1,
        .max_size = MAX_SIZE,
        .takes_iterations = true,
        .takes_variant = true,
        .run = NSR_MPI_ENTRY(nsr_mpi_alltoall),
    },
    {
        .name = "barrier",
        .summary = "the time for all ranks to meet",
        .metrics = latency_metrics,
        .main_metric = "latency",
        .min_tasks = 2,
        .takes_iterations = true,
        .run = NSR_MPI_ENTRY(nsr_mpi_barrier),
    },
    {0},
};
