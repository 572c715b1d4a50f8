#include "runners/rdma/builtins.h"
#include "runners/rdma/options.h"
#include "runners/rdma/verbs.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SIZE = 1 << 30 };

/* clang-format off */
#define CONNECTION_OPTIONS                                                                                   \
    {"device", NSR_OPTION_WORDS, .help = "one HCA for all ranks, or a list by rank that repeats"},           \
    PORT_OPTIONS,                                                                                            \
    {"patience", NSR_OPTION_SECONDS, "10", 0.1, 3600, .help = "how long to wait without any progress"}

#define GPU_MAP_OPTION                                                                                       \
    {"gpu_map", NSR_OPTION_WORDS, .help = "HCA=GPU for each HCA that is not to take its nearest GPU"}

#define MEMORY_OPTIONS                                                                                       \
    {"memory", NSR_OPTION_WORD, "host", .choices = NSR_MEMORY_CHOICES, .help = "where the buffers are"},     \
    GPU_MAP_OPTION

#define OP_OPTION {"op", NSR_OPTION_WORD, "write", .choices = NSR_OP_CHOICES, .help = "the RDMA operation"}

#define DURATION_OPTION(seconds)                                                                             \
    {"duration", NSR_OPTION_SECONDS, seconds, 0.001, 86400,                                                  \
     .help = "the most time for each figure, unless `iterations` is set"}

#define STREAM_OPTIONS                                                                                       \
    OP_OPTION,                                                                                               \
    {"queue_pairs", NSR_OPTION_COUNT, "1", 1, NSR_MAX_QUEUE_PAIRS, .help = "connections side by side"},      \
    {"depth", NSR_OPTION_COUNT, "128", 1, 8192, .help = "the most messages in flight on each"},              \
    DURATION_OPTION("0.5")

#define LOCK_CLOCKS_OPTION                                                                                   \
    {"lock_clocks", NSR_OPTION_FLAG, "false", .help = "hold the GPUs at their top clock meanwhile; needs root"}
/* clang-format on */

static const NsrOptionSpec bandwidth_options[] = {
    CONNECTION_OPTIONS,
    MEMORY_OPTIONS,
    STREAM_OPTIONS,
    {"bidirectional", NSR_OPTION_FLAG, "false", .help = "both ranks send, and the figure is the sum"},
    {0},
};

static const NsrOptionSpec latency_options[] = {
    CONNECTION_OPTIONS, MEMORY_OPTIONS, OP_OPTION, DURATION_OPTION("1"), {0},
};

static const NsrOptionSpec pingpong_options[] = {
    CONNECTION_OPTIONS,
    MEMORY_OPTIONS,
    {"op", NSR_OPTION_WORD, "send", .choices = "send|write", .help = "send, or write with immediate"},
    DURATION_OPTION("1"),
    {0},
};

static const NsrOptionSpec barrier_options[] = {
    CONNECTION_OPTIONS,
    {"algorithm", NSR_OPTION_WORD, .choices = "recursive-doubling|k-nomial",
     .help = "recursive-doubling, unless there is a radix"},
    {"radix", NSR_OPTION_COUNT, NULL, 2, 64,
     .help = "how many ranks meet in a round of k-nomial; 4 by default"},
    {"prove", NSR_OPTION_FLAG, "false", .help = "hold back each rank in turn, and fail if any other leaves"},
    {0},
};

static const NsrOptionSpec loopback_options[] = {
    CONNECTION_OPTIONS, MEMORY_OPTIONS, STREAM_OPTIONS, LOCK_CLOCKS_OPTION, {0},
};

static const NsrOptionSpec node_check_options[] = {
    PORT_OPTIONS,
    {"devices", NSR_OPTION_COUNT, "0", 0, NSR_MAX_PORTS, .help = "how many HCAs there must be; 0 for any"},
    {"gpus", NSR_OPTION_COUNT, "0", 0, 128, .help = "how many GPUs there must be; 0 for those on the bus"},
    {"link_rate", NSR_OPTION_RATE, "0", .help = "the rate of a healthy link; 0 for the model's fastest"},
    {"min", NSR_OPTION_RATE, "0", .help = "the least bandwidth; 0 to let it follow from the link rate"},
    {"memory", NSR_OPTION_WORD, "auto", .choices = NSR_MEMORY_CHOICES "|auto",
     .help = "where the buffers are; auto takes GPU memory if there are GPUs"},
    GPU_MAP_OPTION,
    {"passive", NSR_OPTION_FLAG, "false", .help = "only read; send nothing and leave the GPUs alone"},
    LOCK_CLOCKS_OPTION,
    {"duration", NSR_OPTION_SECONDS, "0.4", 0.001, 3600,
     .help = "how long to send and to watch the counters"},
    {"deadline", NSR_OPTION_SECONDS, "12", 0.1, 3600,
     .help = "the time for all but the duration; then a step counts as hung"},
    {0},
};

static const NsrMetricSpec bandwidth_metrics[] = {{"bandwidth", "Gb/s", NSR_HIGHER_IS_BETTER}, {0}};
static const NsrMetricSpec latency_metrics[] = {
    {"latency", "us", NSR_LOWER_IS_BETTER},
    {"latency_p99", "us", NSR_LOWER_IS_BETTER},
    {0},
};
static const NsrMetricSpec barrier_metrics[] = {{"latency", "us", NSR_LOWER_IS_BETTER}, {0}};
static const NsrMetricSpec node_check_metrics[] = {
    {"devices", "", NSR_NEUTRAL},
    {"gpus", "", NSR_NEUTRAL},
    {"active", "", NSR_NEUTRAL},
    {"link_rate", "Gb/s", NSR_HIGHER_IS_BETTER},
    {"pcie_speed", "GT/s", NSR_HIGHER_IS_BETTER},
    {"pcie_width", "", NSR_HIGHER_IS_BETTER},
    {"errors", "", NSR_LOWER_IS_BETTER},
    {"bandwidth", "Gb/s", NSR_HIGHER_IS_BETTER},
    {0},
};
static const NsrMetricSpec no_metrics[] = {{0}};

/* Returns "" for an option that was not given. */
static const char *given(const char *const *arguments, const char *name)
{
    return nsr_option_value(&(NsrOptionSpec){.name = name, .fallback = ""}, arguments);
}

static NsrOutlook foresee(const char *const *arguments)
{
    if (*given(arguments, "device") && *given(arguments, "only_devices"))
        return (NsrOutlook){.option = "only_devices",
                            .fault = "and 'device' both choose HCAs; remove one of the two"};
    if (strcmp(given(arguments, "algorithm"), "recursive-doubling") == 0 &&
        strtol(given(arguments, "radix"), NULL, 10) > 2)
        return (NsrOutlook){.option = "radix",
                            .fault = "is 2 in recursive-doubling; for another, use `algorithm: k-nomial`"};
    return (NsrOutlook){0};
}

const NsrBuiltin nsr_rdma_builtins[] = {
    {
        .name = "rdma-bandwidth",
        .summary = "the rate of RDMA between two ranks, on each HCA in turn",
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
        .foresee = foresee,
        .run = NSR_VERBS_ENTRY(nsr_rdma_bandwidth),
    },
    {
        .name = "rdma-latency",
        .summary = "the latency of RDMA between two ranks, on each HCA in turn",
        .options = latency_options,
        .metrics = latency_metrics,
        .main_metric = "latency",
        .min_tasks = 2,
        .max_tasks = 2,
        .default_tasks = 2,
        .default_size = 8,
        .min_size = 1,
        .max_size = MAX_SIZE,
        .takes_iterations = true,
        .takes_variant = true,
        .foresee = foresee,
        .run = NSR_VERBS_ENTRY(nsr_rdma_latency),
    },
    {
        .name = "rdma-loopback",
        .summary = "the rate at which each HCA of a node writes to itself, all at once",
        .options = loopback_options,
        .metrics = bandwidth_metrics,
        .main_metric = "bandwidth",
        .min_tasks = 1,
        .max_tasks = 1,
        .default_tasks = 1,
        .default_size = 8 << 20,
        .min_size = 1,
        .max_size = MAX_SIZE,
        .takes_iterations = true,
        .takes_variant = true,
        .undo_option = "lock_clocks",
        .undo = "restore-clocks",
        .foresee = foresee,
        .run = NSR_VERBS_ENTRY(nsr_rdma_loopback),
    },
    {
        .name = "rdma-barrier",
        .summary = "the time for all ranks to meet through RDMA writes",
        .options = barrier_options,
        .metrics = barrier_metrics,
        .main_metric = "latency",
        .min_tasks = 2,
        .takes_iterations = true,
        .foresee = foresee,
        .run = NSR_VERBS_ENTRY(nsr_rdma_barrier),
    },
    {
        .name = "rdma-pingpong",
        .summary = "the latency of a server that answers all of its clients together",
        .options = pingpong_options,
        .metrics = latency_metrics,
        .main_metric = "latency",
        .min_tasks = 2,
        .default_tasks = 5,
        .default_size = 8,
        .min_size = 1,
        .max_size = MAX_SIZE,
        .takes_iterations = true,
        .takes_variant = true,
        .foresee = foresee,
        .run = NSR_VERBS_ENTRY(nsr_rdma_pingpong),
    },
    {
        .name = "node-check",
        .summary = "the health of a node's HCAs: ports, PCIe links, error counters and loopback bandwidth",
        .options = node_check_options,
        .metrics = node_check_metrics,
        .main_metric = "devices",
        .min_tasks = 1,
        .max_tasks = 1,
        .default_tasks = 1,
        .undo_option = "lock_clocks",
        .undo = "restore-clocks",
        .run = NSR_VERBS_ENTRY(nsr_node_check),
    },
    {
        .name = "restore-clocks",
        .summary = "gives the GPUs' clocks back to their driver",
        .metrics = no_metrics,
        .min_tasks = 1,
        .hidden = true,
        .run = NSR_ENTRY(nsr_restore_clocks),
    },
    {0},
};
