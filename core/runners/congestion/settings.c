#include "runners/congestion/settings.h"

#include <time.h>

#define CANARY_NAME(name, kind) #name,
#define CONGESTOR_NAME(name) #name,

const char *const nsr_canary_names[NSR_CANARIES] = {NSR_EACH_CANARY(CANARY_NAME)};
const char *const nsr_congestor_names[NSR_CONGESTORS] = {NSR_EACH_CONGESTOR(CONGESTOR_NAME)};

static bool lists(const NsrJob *job, const char *option, const char *name)
{
    return nsr_job_lists(job, option, name) || nsr_job_lists(job, option, "all");
}

static bool wants_canary(const NsrJob *job, NsrMode mode, int id)
{
    if (mode == NSR_MODE_LOAD)
        return false;
    if (nsr_job_has(job, "canaries"))
        return lists(job, "canaries", nsr_canary_names[id]);
    return mode == NSR_MODE_ISOLATED || id == NSR_CANARY_latency || id == NSR_CANARY_bandwidth ||
           id == NSR_CANARY_allreduce;
}

static uint64_t agree_on_seed(const NsrJob *job)
{
    struct timespec now;

    if (nsr_job_has(job, "seed"))
        return (uint64_t)nsr_job_integer(job, "seed");
    clock_gettime(CLOCK_REALTIME, &now);

    uint64_t seed = (uint64_t)(now.tv_sec ^ now.tv_nsec) & NSR_MAX_SEED;

    nsr_group_broadcast(job->group, &seed, sizeof seed, 0);
    return seed;
}

NsrSettings nsr_settings_read(const NsrJob *job)
{
    NsrSettings settings = {
        .mode = (NsrMode)nsr_job_choice(job, "mode"),
        .share = nsr_job_number(job, "share"),
        .precision = nsr_job_number(job, "precision"),
        .budget = nsr_job_number(job, "budget"),
        .ramp = nsr_job_number(job, "ramp"),
        .duration = nsr_job_number(job, "duration"),
        .congestors_alone = nsr_job_flag(job, "congestors_alone"),
        .seed = agree_on_seed(job),
    };

    for (int id = 0; id < NSR_CANARIES; id++)
        settings.canaries[id] = wants_canary(job, settings.mode, id);
    for (int id = 0; id < NSR_CONGESTORS; id++)
        settings.congestors[id] =
            settings.mode != NSR_MODE_ISOLATED && lists(job, "congestors", nsr_congestor_names[id]);
    return settings;
}
