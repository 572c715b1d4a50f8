#include "runners/spec.h"

#include "runners/congestion/congestion.h"
#include "runners/congestion/placement.h"
#include "runners/congestion/settings.h"

#include <stdlib.h>
#include <string.h>

#define MODE_CHOICES "impact|isolated|load" /* in the order of NsrMode */
#define MIB (1024.0 * 1024)
#define CANARY_CHOICE(name, kind) "|" #name
#define CONGESTOR_CHOICE(name) "|" #name

static const NsrOptionSpec options[] = {
    {"mode", NSR_OPTION_WORD, "impact", 0, 0, MODE_CHOICES,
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
    {"allreduce_size", NSR_OPTION_SIZE, "8", 8, 16 * MIB, NULL, "the allreduce canary's vector of doubles"},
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

#define CANARY_NAME(name, kind) #name,
#define CONGESTOR_NAME(name) #name,

const char *const nsr_canary_names[NSR_CANARIES] = {NSR_EACH_CANARY(CANARY_NAME)};
const char *const nsr_congestor_names[NSR_CONGESTORS] = {NSR_EACH_CONGESTOR(CONGESTOR_NAME)};

static const NsrOptionSpec *option_named(const char *name)
{
    return nsr_builtin_option(nsr_builtin_find("congestion"), name);
}

static const char *value_of(const char *const *arguments, const char *name)
{
    return nsr_option_value(option_named(name), arguments);
}

static bool is_given(const char *const *arguments, const char *name)
{
    return value_of(arguments, name) != option_named(name)->fallback;
}

static double number_of(const char *const *arguments, const char *name)
{
    return strtod(value_of(arguments, name), NULL);
}

static bool lists(const char *items, const char *name)
{
    return nsr_find_item(items, ",", name, strlen(name)) >= 0 || nsr_find_item(items, ",", "all", 3) >= 0;
}

NsrSettings nsr_congestion_settings(const char *const *arguments)
{
    const char *mode = value_of(arguments, "mode"), *canaries = value_of(arguments, "canaries");
    NsrSettings settings = {
        .mode = (NsrMode)nsr_find_item(MODE_CHOICES, "|", mode, strlen(mode)),
        .share = number_of(arguments, "share"),
        .precision = number_of(arguments, "precision"),
        .budget = number_of(arguments, "budget"),
        .ramp = number_of(arguments, "ramp"),
        .duration = number_of(arguments, "duration"),
        .congestors_alone = strcmp(value_of(arguments, "congestors_alone"), "true") == 0,
    };

    if (!canaries)
        canaries = settings.mode == NSR_MODE_IMPACT ? "latency,bandwidth,allreduce" : "all";
    for (int id = 0; settings.mode != NSR_MODE_LOAD && id < NSR_CANARIES; id++)
        settings.canaries[id] = lists(canaries, nsr_canary_names[id]);
    for (int id = 0; settings.mode != NSR_MODE_ISOLATED && id < NSR_CONGESTORS; id++)
        settings.congestors[id] = lists(value_of(arguments, "congestors"), nsr_congestor_names[id]);
    return settings;
}

static NsrOutlook find_fault(const char *const *arguments, NsrMode mode)
{
    const char *hosts = value_of(arguments, "canary_hosts");
    const struct {
        const char *option;
        bool wrong;
        const char *fault;
    } rules[] = {
        {"duration", mode != NSR_MODE_LOAD, "is for load mode; here 'budget' sets the time"},
        {"budget", mode == NSR_MODE_LOAD, "does not apply in load mode; there 'duration' sets the time"},
        {"canaries", mode == NSR_MODE_LOAD, "does not apply in load mode, which runs none; remove it"},
        {"congestors", mode == NSR_MODE_ISOLATED,
         "does not apply in isolated mode, which runs none; remove it"},
        {"share", mode != NSR_MODE_IMPACT,
         "is for impact mode, the only one that divides the nodes; remove it"},
        {"share", hosts != NULL, "and 'canary_hosts' both divide the nodes; remove one of the two"},
        {"canary_hosts", mode != NSR_MODE_LOAD && hosts && !strchr(hosts, ','), "must name at least 2 nodes"},
        {"allreduce_size", (size_t)number_of(arguments, "allreduce_size") % sizeof(double) != 0,
         "must be a multiple of 8 bytes"},
    };

    for (size_t i = 0; i < sizeof rules / sizeof rules[0]; i++)
        if (rules[i].wrong && is_given(arguments, rules[i].option))
            return (NsrOutlook){.option = rules[i].option, .fault = rules[i].fault};
    return (NsrOutlook){0};
}

static NsrOutlook foresee(const char *const *arguments)
{
    NsrSettings settings = nsr_congestion_settings(arguments);
    NsrOutlook outlook = find_fault(arguments, settings.mode);

    outlook.least_nodes = settings.mode == NSR_MODE_IMPACT ? 2 * NSR_TEAM_NODES : NSR_TEAM_NODES;
    outlook.seconds = settings.mode == NSR_MODE_LOAD ? settings.duration : settings.budget;
    return outlook;
}

/* Returns what follows the start of the text, or NULL if the text is NULL or starts otherwise. */
static const char *after(const char *text, const char *start)
{
    return text && strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

static bool gives(const char *const *arguments, const char *metric)
{
    NsrSettings settings = nsr_congestion_settings(arguments);

    for (int id = 0; id < NSR_CANARIES; id++) {
        const char *rest = after(metric, nsr_canary_names[id]);

        if (rest)
            return settings.canaries[id] && (settings.mode == NSR_MODE_IMPACT || after(rest, "_isolated"));
    }
    for (int id = 0; id < NSR_CONGESTORS; id++) {
        const char *rest = after(after(metric, "congestor_"), nsr_congestor_names[id]);

        if (rest)
            return settings.congestors[id] && (settings.congestors_alone || !*rest);
    }
    return settings.mode != NSR_MODE_ISOLATED;
}

const NsrBuiltin nsr_congestion_builtins[] = {
    {
        .name = "congestion",
        .one_sided = true,
        .exclusive = true,
        .summary = "how much heavy traffic on other nodes slows a job, by GPCNeT's method",
        .options = options,
        .metrics = metrics,
        .min_tasks = 2,
        .foresee = foresee,
        .gives = gives,
        .run = NSR_MPI_ENTRY(nsr_congestion_run),
    },
    {0},
};
