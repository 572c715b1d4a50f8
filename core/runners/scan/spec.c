#include "runners/spec.h"
#include "runners/rdma/options.h"
#include "runners/scan/protocol.h"

static const NsrOptionSpec options[] = {
    {"full", NSR_OPTION_FLAG, "false", .help = "test all pairs"},
    {"transport", NSR_OPTION_WORD, "mpi", .choices = "mpi|rdma", .help = "what carries the traffic"},
    {"tolerance", NSR_OPTION_FRACTION, "0.1", 0.01, 0.99,
     .help = "how far below the peers a bandwidth is slow"},
    {"latency_tolerance", NSR_OPTION_FRACTION, "2", 0.01, 1000,
     .help = "how far above the peers a latency is slow"},
    {"size", NSR_OPTION_SIZE, "1048576", 4096, 64 << 20, .help = "of the largest messages"},
    {"duration", NSR_OPTION_SECONDS, "0.05", 0.001, 60, .help = "of each timed burst"},
    {"patience", NSR_OPTION_SECONDS, "5", 0.5, 3600,
     .help = "after how long without progress a pair has hung"},
    PORT_OPTIONS,
    {"schedule", NSR_OPTION_WORD, .help = "set by netsuite: the file that lists a launch's rounds"},
    {"lead", NSR_OPTION_COUNT, "0", 0, 1e9,
     .help = "set by netsuite: the rank that reads it and calls the rounds"},
    {0},
};

static const NsrMetricSpec metrics[] = {
    {"bandwidth", "MB/s", NSR_HIGHER_IS_BETTER},
    {"latency", "us", NSR_LOWER_IS_BETTER},
    {"median_bandwidth", "MB/s", NSR_HIGHER_IS_BETTER},
    {"median_latency", "us", NSR_LOWER_IS_BETTER},
    {"pairs", "", NSR_NEUTRAL},
    {"rounds", "", NSR_NEUTRAL},
    {"launches", "", NSR_NEUTRAL},
    {0},
};

const NsrBuiltin nsr_scan_builtins[] = {
    {
        .name = "scan",
        .summary = "finds the slow node, device, pair or switch",
        .options = options,
        .metrics = metrics,
        .main_metric = "bandwidth",
        .min_tasks = 1,
        .meets_by_itself = true,
        .run = NSR_MPI_ENTRY(nsr_scan),
    },
    {0},
};
