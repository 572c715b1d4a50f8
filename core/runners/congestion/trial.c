#include "runners/record.h"

#ifdef NSR_HAVE_MPI
#include "runners/clock.h"
#include "runners/congestion/trial.h"
#include "runners/watchdog.h"

#include <math.h>
#include <stdlib.h>

enum { LOAD_PARTS = 32 }; /* of the duration, each of which must hold */

/* How far a step may overrun before it counts as hung. Canaries give up first, since they can say more. */
#define CANARY_PATIENCE 60
#define PATIENCE 90

#define ALONE_SECONDS 0.5

/* The shortest part of a duration: long enough for any working congestor to deliver something. */
#define LOAD_PART_SECONDS 0.25

static const char *const phase_names[NSR_PHASES] = {"quiet", "loaded"};

typedef struct {
    int number;
    double elapsed; /* before it, on rank 0 */
    NsrTurn turn;
    int count;
    int ids[NSR_CANARIES]; /* the canaries that have not converged */
} Cycle;

/* The seconds after which a turn counts as hung. */
static double turn_limit(const Cycle *cycle)
{
    return cycle->turn.longest + cycle->turn.seconds + CANARY_PATIENCE;
}

static bool leads(const NsrTrial *trial)
{
    return trial->job->group->rank == 0;
}

static void sum_at_leader(const NsrTrial *trial, void *values, int count, MPI_Datatype type)
{
    MPI_Reduce(leads(trial) ? MPI_IN_PLACE : values, leads(trial) ? values : NULL, count, type, MPI_SUM, 0,
               MPI_COMM_WORLD);
}

/* Gives rank 0 what all congestors delivered in the span. */
static NsrDelivery collect(const NsrTrial *trial, const NsrTimeline *timeline, NsrSpan span)
{
    NsrDelivery delivery = {.seconds = span.end - span.start};

    if (trial->load)
        delivery.bytes[trial->team.role] = nsr_timeline_bytes(timeline, span);
    sum_at_leader(trial, delivery.bytes, NSR_CONGESTORS, MPI_DOUBLE);
    return delivery;
}

/* A canary that slept would start its loaded turns on a slower processor than its quiet ones. */
static void spin_until(double time)
{
    for (int found = 0; nsr_now() < time;)
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

static void load_for(NsrTrial *trial, bool takes_part, double seconds, NsrTimeline *timeline)
{
    MPI_Request none = MPI_REQUEST_NULL;

    nsr_watch(seconds + PATIENCE, "the %s congestor",
              trial->load ? nsr_congestor_names[trial->team.role] : "last");
    MPI_Barrier(MPI_COMM_WORLD);
    if (!trial->load)
        nsr_sleep(seconds);
    else if (takes_part)
        nsr_load_run(trial->load, seconds, &none, timeline);
    MPI_Barrier(MPI_COMM_WORLD);
}

void nsr_trial_connect(NsrTrial *trial)
{
    NsrTimeline unused = {0};

    load_for(trial, true, 0, &unused);
}

void nsr_trial_alone(NsrTrial *trial)
{
    NsrSpan span = {trial->settings.ramp, trial->settings.ramp + ALONE_SECONDS};

    for (int id = 0; id < NSR_CONGESTORS; id++) {
        NsrTimeline timeline = {0};

        if (!trial->settings.congestors[id])
            continue;
        load_for(trial, trial->team.role == id, span.end, &timeline);
        trial->alone[id] = collect(trial, &timeline, span);
    }
}

static void keep_turn(NsrTrial *trial, const NsrDelivery *delivery)
{
    if (leads(trial))
        trial->proof->turns[trial->proof->turn_count++] = *delivery;
}

void nsr_trial_load(NsrTrial *trial)
{
    double duration = trial->settings.duration;
    int parts = (int)fmin(LOAD_PARTS, ceil(duration / LOAD_PART_SECONDS));
    NsrTimeline timeline = {0};

    load_for(trial, true, duration, &timeline);
    for (int i = 0; i < parts; i++) {
        NsrDelivery delivery =
            collect(trial, &timeline, (NsrSpan){duration * i / parts, duration * (i + 1) / parts});

        keep_turn(trial, &delivery);
    }
}

/* Gives each canary its turn, and notes when that was, counting from origin. */
static void take_turns(NsrTrial *trial, const Cycle *cycle, NsrPhase phase, double origin, NsrBatch *batches,
                       NsrSpan *spans)
{
    for (int i = 0; i < cycle->count; i++) {
        int id = cycle->ids[i];

        nsr_watch(turn_limit(cycle), "a %s turn of the %s canary", phase_names[phase], nsr_canary_names[id]);
        spans[i].start = nsr_now() - origin;
        nsr_canaries_turn(trial->canaries, id, phase, cycle->number, cycle->turn, &batches[i]);
        spans[i].end = nsr_now() - origin;
    }
    nsr_watch(PATIENCE, "the end of a %s phase", phase_names[phase]);
}

static void keep_load(NsrTrial *trial, const Cycle *cycle, const NsrTimeline *timeline, NsrSpan *spans)
{
    NsrDelivery ramp = collect(trial, timeline, (NsrSpan){trial->settings.ramp / 2, trial->settings.ramp});

    if (leads(trial))
        nsr_delivery_add(&trial->proof->ramps, &ramp);
    MPI_Allreduce(MPI_IN_PLACE, spans, 2 * cycle->count, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    for (int i = 0; i < cycle->count; i++) {
        NsrDelivery delivery = collect(trial, timeline, spans[i]);

        keep_turn(trial, &delivery);
        nsr_delivery_add(&trial->during[cycle->ids[i]], &delivery);
    }
}

static void keep_batches(NsrTrial *trial, const Cycle *cycle, NsrPhase phase, NsrBatch *batches)
{
    for (int i = 0; i < cycle->count; i++) {
        NsrBatch *batch = &batches[i];
        double sums[] = {batch->sum, batch->weight};

        sum_at_leader(trial, sums, 2, MPI_DOUBLE);
        sum_at_leader(trial, batch->samples.counts, NSR_HISTOGRAM_BUCKETS, MPI_UINT64_T);
        if (leads(trial))
            trial->series[cycle->ids[i]].batches[phase][cycle->number] =
                (NsrBatch){sums[0], sums[1], batch->samples};
    }
}

/* The opening barrier sets every rank's clock. The congestors then run until the canaries have joined `over`,
 * so the load covers every turn, and no rank sends results before the last turn has ended. */
static void run_phase(NsrTrial *trial, const Cycle *cycle, NsrPhase phase)
{
    NsrBatch *batches = nsr_alloc((size_t)cycle->count, sizeof *batches);
    double ramp = phase == NSR_LOADED ? trial->settings.ramp : 0;
    NsrSpan spans[NSR_CANARIES] = {0};
    NsrTimeline timeline = {0};
    MPI_Request over = MPI_REQUEST_NULL;

    nsr_watch(ramp + cycle->count * turn_limit(cycle) + PATIENCE, "a %s phase", phase_names[phase]);
    MPI_Barrier(MPI_COMM_WORLD);
    if (trial->canaries) {
        double origin = nsr_now();

        spin_until(origin + ramp);
        take_turns(trial, cycle, phase, origin, batches, spans);
    }
    MPI_Ibarrier(MPI_COMM_WORLD, &over);
    if (trial->load && phase == NSR_LOADED)
        nsr_load_run(trial->load, ramp, &over, &timeline);
    MPI_Wait(&over, MPI_STATUS_IGNORE);

    if (phase == NSR_LOADED)
        keep_load(trial, cycle, &timeline, spans);
    keep_batches(trial, cycle, phase, batches);
    free(batches);
}

/* Drops the canaries that have converged, or all if there is no time for another cycle. */
static void conclude(NsrTrial *trial, Cycle *cycle, double elapsed)
{
    int done = cycle->number + 1, kept = 0;
    bool more = nsr_cycle_fits(&trial->settings, done, elapsed, elapsed - cycle->elapsed);

    for (int i = 0; i < cycle->count; i++) {
        NsrSeries *series = &trial->series[cycle->ids[i]];

        series->cycles = done;
        if (more && !nsr_series_converged(series, trial->settings.precision))
            cycle->ids[kept++] = cycle->ids[i];
    }
    cycle->count = kept;
    cycle->elapsed = elapsed;
}

void nsr_trial_measure(NsrTrial *trial)
{
    int phases = trial->settings.mode == NSR_MODE_IMPACT ? NSR_PHASES : 1;
    Cycle cycle = {0};

    for (int id = 0; id < NSR_CANARIES; id++) {
        if (!trial->settings.canaries[id])
            continue;
        cycle.ids[cycle.count++] = id;
        if (leads(trial)) {
            trial->series[id].rate = nsr_canaries[id].rate;
            trial->series[id].paired = phases == NSR_PHASES;
        }
    }
    for (double start = nsr_now(); cycle.count > 0; cycle.number++) {
        cycle.turn = nsr_cycle_turn(&trial->settings, cycle.number, phases * cycle.count, cycle.elapsed);
        /* Quiet, loaded, loaded, quiet: a steady drift weighs on both phases alike. */
        for (int i = 0; i < phases; i++)
            run_phase(trial, &cycle, (NsrPhase)((cycle.number + i) % phases));
        if (leads(trial))
            conclude(trial, &cycle, nsr_now() - start);
        MPI_Bcast(&cycle, sizeof cycle, MPI_BYTE, 0, MPI_COMM_WORLD);
    }
}
#endif
