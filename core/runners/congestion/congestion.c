#include "runners/congestion/congestion.h"

#ifdef NSR_HAVE_MPI
#include "runners/congestion/summary.h"
#include "runners/watchdog.h"

#include <stdlib.h>
#include <time.h>

#define SETUP_SECONDS 300

static bool any(const bool *flags, int count)
{
    for (int i = 0; i < count; i++)
        if (flags[i])
            return true;
    return false;
}

/* Every rank finds the same fault and only rank 0 reports it, so the others wait for its abort. */
static int fail_together(const NsrJob *job)
{
    if (job->group->rank != 0)
        nsr_group_barrier(job->group);
    return -1;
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

static bool open_window(NsrTrial *trial)
{
    NsrTeam *team = &trial->team;
    size_t bytes = 0;

    if (team->role == NSR_ROLE_CANARY)
        bytes = nsr_canary_window_bytes(trial->job, trial->settings.canaries);
    else if (team->role < NSR_CONGESTORS && nsr_congestors[team->role].one_sided)
        bytes = nsr_load_window_bytes(trial->job, team);
    return nsr_team_open_window(team, bytes);
}

static int drop_one_sided(NsrTrial *trial)
{
    NsrSettings *settings = &trial->settings;

    trial->lacks_one_sided = true;
    for (int id = 0; id < NSR_CANARIES; id++)
        settings->canaries[id] &= !nsr_canaries[id].one_sided;
    for (int id = 0; id < NSR_CONGESTORS; id++)
        settings->congestors[id] &= !nsr_congestors[id].one_sided;
    if ((settings->mode == NSR_MODE_LOAD || any(settings->canaries, NSR_CANARIES)) &&
        (settings->mode == NSR_MODE_ISOLATED || any(settings->congestors, NSR_CONGESTORS)))
        return 0;
    if (trial->job->group->rank == 0)
        nsr_fail(NSR_ABSENT,
                 "this MPI cannot open a one-sided window, and no two-sided pattern was asked for");
    return -1;
}

/* Without windows, the nodes are dealt again among the two-sided congestors, so that none stands idle. */
static int take_seats(NsrTrial *trial)
{
    for (;;) {
        if (nsr_seating_init(&trial->seating, trial->job, &trial->settings) != 0)
            return -1;
        nsr_team_join(&trial->team, &trial->seating, trial->job->group->local_rank);
        if (open_window(trial))
            break;
        nsr_team_leave(&trial->team);
        nsr_seating_clear(&trial->seating);
        if (drop_one_sided(trial) != 0)
            return -1;
    }
    for (int id = 0; id < NSR_CONGESTORS; id++)
        trial->settings.congestors[id] = trial->seating.team_nodes[id] > 0;
    return 0;
}

static int equip(NsrTrial *trial)
{
    int role = trial->team.role;

    if (trial->job->group->rank == 0) {
        trial->series = nsr_alloc(NSR_CANARIES, sizeof *trial->series);
        trial->proof = nsr_alloc(1, sizeof *trial->proof);
    }
    if (role < NSR_CONGESTORS) {
        trial->load = nsr_load_new(trial->job, &trial->team);
        return trial->load ? 0 : -1;
    }
    if (role == NSR_ROLE_CANARY && trial->settings.mode != NSR_MODE_LOAD) {
        trial->canaries =
            nsr_canaries_new(trial->job, &trial->settings, &trial->team, trial->seating.team_nodes[role]);
        return trial->canaries ? 0 : -1;
    }
    return 0;
}

static int conduct(NsrTrial *trial)
{
    if (trial->job->group->rank == 0)
        nsr_summary_placement(trial);
    nsr_trial_connect(trial);
    if (trial->settings.congestors_alone)
        nsr_trial_alone(trial);
    if (trial->settings.mode == NSR_MODE_LOAD)
        nsr_trial_load(trial);
    else
        nsr_trial_measure(trial);
    nsr_watch(SETUP_SECONDS, "gathering the results");
    nsr_summary_results(trial);
    nsr_team_leave(&trial->team);
    return nsr_has_failed() ? -1 : 0;
}

int nsr_congestion_run(NsrJob *job)
{
    NsrTrial trial = {.job = job};
    int status = -1;

    nsr_watch(SETUP_SECONDS, "forming the canaries' and congestors' communicators");
    trial.asked = nsr_congestion_settings((const char *const *)job->arguments);
    trial.asked.seed = agree_on_seed(job);
    trial.settings = trial.asked;
    if (take_seats(&trial) != 0)
        status = fail_together(job);
    else if (equip(&trial) == 0)
        status = conduct(&trial);

    nsr_canaries_free(trial.canaries);
    nsr_load_free(trial.load);
    free(trial.proof);
    free(trial.series);
    nsr_seating_clear(&trial.seating);
    return status;
}
#endif
