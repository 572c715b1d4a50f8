#include "runners/spec.h"

#include "runners/congestion/congestion.h"
#include "runners/congestion/patterns.h"

#define MIB (1024.0 * 1024)
#define CANARY_CHOICE(name, kind) "|" #name
#define CONGESTOR_CHOICE(name) "|" #name

static const NsrOptionSpec options[] = {
    {"mode", NSR_OPTION_WORD, "impact", 0, 0, NSR_MODE_CHOICES,
     "canaries with and without load, canaries alone, or congestors alone"},
    {"canaries", NSR_OPTION_WORDS, NULL, 0, 0, "all" NSR_EACH_CANARY(CANARY_CHOICE),
     "what to measure; by default latency, bandwidth and allreduce, or all in isolated mode"},
    {"congestors", NSR_OPTION_WORDS, "all", 0, 0, "all" NSR_EACH_CONGESTOR(CONGESTOR_CHOICE),
     "what loads the fabric"},
    {"share", NSR_OPTION_FRACTION, "0.8", 0.01, 0.99, NULL,
     "the part of the nodes that congests in impact mode"},
    {"seed", NSR_OPTION_COUNT, NULL, 0, NSR_MAX_SEED, NULL,
     "fixes the placement; by default a new one each run"},
    {"canary_hosts", NSR_OPTION_HOSTS, NULL, 0, 0, NULL, "the canaries' nodes, in place of a random share"},
    {"budget", NSR_OPTION_SECONDS, "20", 0.1, 86400, NULL,
     "the time after which measuring stops, converged or not"},
    {"precision", NSR_OPTION_FRACTION, "0.05", 0, 1, NULL,
     "the half-width of the 95% interval at which a canary stops"},
    {"ramp", NSR_OPTION_SECONDS, "0.2", 0.01, 600, NULL, "how long the load runs before each loaded phase"},
    {"duration", NSR_OPTION_SECONDS, "60", 0.1, 7 * 86400, NULL, "how long load mode runs"},
    {"congestors_alone", NSR_OPTION_FLAG, "false", 0, 0, NULL, "also measures each congestor by itself"},
    {"latency_size", NSR_OPTION_SIZE, "8", 1, 16 * MIB, NULL, "the message of both latency canaries"},
    {"bandwidth_size", NSR_OPTION_SIZE, "131072", 1, 16 * MIB, NULL,
     "the message of the four bandwidth canaries"},
    {"allreduce_size", NSR_OPTION_SIZE, "8", 8, 16 * MIB, NULL,
     "the allreduce canary's vector, in whole doubles"},
    {"alltoall_size", NSR_OPTION_SIZE, "4096", 1, 16 * MIB, NULL,
     "the alltoall canary's message to each peer"},
    {"congestor_size", NSR_OPTION_SIZE, "4096", 1, 16 * MIB, NULL, "the congestors' message"},
    {"switches", NSR_OPTION_COUNT, NULL, 1, 1e6, NULL, "how many leaf switches the job spans"},
    {"fabric_nodes", NSR_OPTION_COUNT, NULL, 1, 1e7, NULL, "how many nodes the whole fabric has"},
    {0},
};

/* clang-format off */
#define TIME(name) {name, "us", NSR_LOWER_IS_BETTER},
#define RATE(name) {name, "MiB/s", NSR_HIGHER_IS_BETTER},
#define FACTOR(name) {name, "", NSR_LOWER_IS_BETTER},
#define PHASE_METRICS(name, KIND) \
    KIND(name) KIND(name "_min") KIND(name "_max") KIND(name "_worst") KIND(name "_p99") KIND(name "_p999")
#define IMPACT_METRICS(name, KIND) FACTOR(#name "_impact") FACTOR(#name "_impact_p99")
#define CANARY_METRICS(name, KIND) PHASE_METRICS(#name "_isolated", KIND) PHASE_METRICS(#name "_loaded", KIND)
#define CONGESTOR_METRICS(name) RATE("congestor_" #name) RATE("congestor_" #name "_alone")

static const NsrMetricSpec metrics[] = {
    NSR_EACH_CANARY(IMPACT_METRICS)
    NSR_EACH_CANARY(CANARY_METRICS)
    NSR_EACH_CONGESTOR(CONGESTOR_METRICS)
    RATE("load_throughput")
    {"load_held", "%", NSR_HIGHER_IS_BETTER},
    {0},
};
/* clang-format on */

const NsrBuiltin nsr_congestion_builtins[] = {
    {
        .name = "congestion",
        .summary = "how much heavy traffic on other nodes slows a job, by GPCNeT's method",
        .options = options,
        .metrics = metrics,
        .min_tasks = 2,
        .run = NSR_MPI_ENTRY(nsr_congestion_run),
    },
    {0},
};
