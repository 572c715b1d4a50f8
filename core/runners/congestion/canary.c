#include "runners/record.h"

#ifdef NSR_HAVE_MPI
#include "runners/clock.h"
#include "runners/congestion/canary.h"

#include <math.h>
#include <stdlib.h>

enum {
    RINGS = 30,
    RING_STRIDE = 7, /* from one cycle's first ring to the next one's; it shares no factor with RINGS */
    IN_FLIGHT = 8,   /* messages to each neighbour in a bandwidth canary */
    UNSYNCED = 4,    /* iterations in which ranks without a barrier fall into step with their neighbours */
    MAX_GROWTH = 8,  /* of a block over the one before it */
};
enum { LEFTWARD, RIGHTWARD };

/* What one iteration works with. */
struct NsrRing {
    const NsrTeam *team;
    NsrNeighbours peers;
    int message;
    char *send, *receive;
};

struct NsrCanaries {
    const NsrJob *job;
    const NsrTeam *team;
    int widest;
    NsrNeighbours rings[RINGS];
    NsrBuffer send, receive;
    NsrTally tallies[NSR_CANARIES][NSR_PHASES];
};

/* Each message in flight has a place of its own, as MPI demands. */
static size_t slot(const NsrRing *ring, int index, int direction)
{
    return (size_t)(2 * index + direction) * (size_t)ring->message;
}

static void exchange(const NsrRing *ring, int count)
{
    MPI_Request requests[4 * IN_FLIGHT], *next = requests;
    MPI_Comm slice = ring->team->slice;

    for (int i = 0; i < count; i++) {
        MPI_Irecv(ring->receive + slot(ring, i, RIGHTWARD), ring->message, MPI_BYTE, ring->peers.left,
                  RIGHTWARD, slice, next++);
        MPI_Irecv(ring->receive + slot(ring, i, LEFTWARD), ring->message, MPI_BYTE, ring->peers.right,
                  LEFTWARD, slice, next++);
    }
    for (int i = 0; i < count; i++) {
        MPI_Isend(ring->send, ring->message, MPI_BYTE, ring->peers.left, LEFTWARD, slice, next++);
        MPI_Isend(ring->send, ring->message, MPI_BYTE, ring->peers.right, RIGHTWARD, slice, next++);
    }
    MPI_Waitall(4 * count, requests, MPI_STATUSES_IGNORE);
}

static void exchange_one(const NsrRing *ring)
{
    exchange(ring, 1);
}

static void exchange_many(const NsrRing *ring)
{
    exchange(ring, IN_FLIGHT);
}

static void exchange_and_meet(const NsrRing *ring)
{
    exchange(ring, IN_FLIGHT);
    MPI_Barrier(ring->team->slice);
}

static void flush_both(const NsrRing *ring)
{
    MPI_Win_flush(ring->peers.left, ring->team->window);
    MPI_Win_flush(ring->peers.right, ring->team->window);
}

static void get_one(const NsrRing *ring)
{
    int bytes = ring->message;

    MPI_Get(ring->receive, bytes, MPI_BYTE, ring->peers.left, 0, bytes, MPI_BYTE, ring->team->window);
    MPI_Get(ring->receive + bytes, bytes, MPI_BYTE, ring->peers.right, 0, bytes, MPI_BYTE,
            ring->team->window);
    flush_both(ring);
}

static void put_many(const NsrRing *ring)
{
    int bytes = ring->message;

    for (int i = 0; i < IN_FLIGHT; i++) {
        MPI_Put(ring->send, bytes, MPI_BYTE, ring->peers.left, (MPI_Aint)slot(ring, i, LEFTWARD), bytes,
                MPI_BYTE, ring->team->window);
        MPI_Put(ring->send, bytes, MPI_BYTE, ring->peers.right, (MPI_Aint)slot(ring, i, RIGHTWARD), bytes,
                MPI_BYTE, ring->team->window);
    }
    flush_both(ring);
}

static void allreduce(const NsrRing *ring)
{
    MPI_Allreduce(ring->send, ring->receive, ring->message / (int)sizeof(double), MPI_DOUBLE, MPI_SUM,
                  ring->team->slice);
}

static void alltoall(const NsrRing *ring)
{
    MPI_Alltoall(ring->send, ring->message, MPI_BYTE, ring->receive, ring->message, MPI_BYTE,
                 ring->team->slice);
}

#define LATENCY(title, iterate) title, "latency_size", iterate, NSR_RANDOM_RING, 200, 200, .rate = false
#define BANDWIDTH(title, iterate, shape) title, "bandwidth_size", iterate, shape, 1, 8, .rate = true

const NsrCanary nsr_canaries[NSR_CANARIES] = {
    [NSR_CANARY_latency] = {LATENCY("RR Two-sided Lat", exchange_one)},
    [NSR_CANARY_get_latency] = {LATENCY("RR Get Lat", get_one), .one_sided = true},
    [NSR_CANARY_ring_bandwidth] = {BANDWIDTH("RR Two-sided BW", exchange_many, NSR_RANDOM_RING),
                                   .least = UNSYNCED},
    [NSR_CANARY_put_bandwidth] = {BANDWIDTH("RR Put BW", put_many, NSR_RANDOM_RING), .least = UNSYNCED,
                                  .one_sided = true},
    [NSR_CANARY_bandwidth] = {BANDWIDTH("RR Two-sided BW+Sync", exchange_and_meet, NSR_RANDOM_RING)},
    [NSR_CANARY_natural_bandwidth] = {BANDWIDTH("Nat Two-sided BW", exchange_many, NSR_NATURAL_RING),
                                      .least = UNSYNCED},
    [NSR_CANARY_allreduce] = {"Multiple Allreduce", "allreduce_size", allreduce, NSR_COLLECTIVE, 1, 200,
                              .rate = false},
    [NSR_CANARY_alltoall] = {"Multiple Alltoall", "alltoall_size", alltoall, NSR_COLLECTIVE, 1, 64,
                             .rate = true},
};

size_t nsr_canary_message(const NsrJob *job, int id)
{
    return (size_t)nsr_job_integer(job, nsr_canaries[id].size_option);
}

double nsr_canary_bytes(const NsrJob *job, int id, int slice_size)
{
    return (double)nsr_canary_message(job, id) * (id == NSR_CANARY_alltoall ? slice_size - 1 : 2 * IN_FLIGHT);
}

static size_t receive_bytes(const NsrJob *job, int id, int slice_size)
{
    int messages = id == NSR_CANARY_alltoall ? slice_size : nsr_canaries[id].rate ? 2 * IN_FLIGHT : 2;

    return (size_t)messages * nsr_canary_message(job, id);
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

size_t nsr_canary_window_bytes(const NsrJob *job, const bool wanted[NSR_CANARIES])
{
    size_t bytes = 0;

    for (int id = 0; id < NSR_CANARIES; id++)
        if (wanted[id] && nsr_canaries[id].one_sided)
            bytes = larger(bytes, receive_bytes(job, id, 0));
    return bytes;
}

NsrCanaries *nsr_canaries_new(const NsrJob *job, const NsrSettings *settings, const NsrTeam *team, int widest)
{
    NsrCanaries *canaries = nsr_alloc(1, sizeof *canaries);
    uint64_t slice_seed = settings->seed + ((uint64_t)(job->group->local_rank + 1) << 32);
    size_t send = 0, receive = 0;

    *canaries = (NsrCanaries){.job = job, .team = team, .widest = widest};
    nsr_random_rings(canaries->rings, RINGS, team->rank, team->size, slice_seed);
    for (int id = 0; id < NSR_CANARIES; id++) {
        size_t bytes = receive_bytes(job, id, team->size);

        if (!settings->canaries[id])
            continue;
        receive = larger(receive, bytes);
        send = larger(send, id == NSR_CANARY_alltoall ? bytes : nsr_canary_message(job, id));
        for (int phase = 0; phase < NSR_PHASES; phase++)
            canaries->tallies[id][phase] = (NsrTally){.min = INFINITY, .max = -INFINITY, .iterations = 1};
    }
    if (nsr_buffer_alloc(&canaries->send, NSR_MEMORY_HOST, 0, send) == 0 &&
        nsr_buffer_alloc(&canaries->receive, NSR_MEMORY_HOST, 0, receive) == 0)
        return canaries;
    nsr_canaries_free(canaries);
    return NULL;
}

void nsr_canaries_free(NsrCanaries *canaries)
{
    if (!canaries)
        return;
    nsr_buffer_free(&canaries->receive);
    nsr_buffer_free(&canaries->send);
    free(canaries);
}

const NsrTally *nsr_canaries_tally(const NsrCanaries *canaries, int id, NsrPhase phase)
{
    return &canaries->tallies[id][phase];
}

static NsrRing enter_ring(const NsrCanaries *canaries, int id, int index)
{
    const NsrTeam *team = canaries->team;
    NsrNeighbours natural = {(team->rank + team->size - 1) % team->size, (team->rank + 1) % team->size};
    NsrRing ring = {
        .team = team,
        .peers = nsr_canaries[id].shape == NSR_RANDOM_RING ? canaries->rings[index % RINGS] : natural,
        .message = (int)nsr_canary_message(canaries->job, id),
        .send = canaries->send.data,
        .receive = canaries->receive.data,
    };

    if (nsr_canaries[id].one_sided) {
        MPI_Win_lock(MPI_LOCK_SHARED, ring.peers.left, 0, team->window);
        if (ring.peers.right != ring.peers.left)
            MPI_Win_lock(MPI_LOCK_SHARED, ring.peers.right, 0, team->window);
    }
    return ring;
}

static void leave_ring(const NsrRing *ring, int id)
{
    if (!nsr_canaries[id].one_sided)
        return;
    MPI_Win_unlock(ring->peers.left, ring->team->window);
    if (ring->peers.right != ring->peers.left)
        MPI_Win_unlock(ring->peers.right, ring->team->window);
}

/* Returns an iteration's sample over its time. A ring's latency is half the time, for its two messages. A
 * narrow slice's alltoall is scaled to the bytes of the widest, so that all can share a histogram. */
static double sample_scale(const NsrCanaries *canaries, int id)
{
    if (nsr_canaries[id].rate)
        return nsr_canary_bytes(canaries->job, id, canaries->widest) /
               nsr_canary_bytes(canaries->job, id, canaries->team->size);
    return nsr_canaries[id].shape == NSR_COLLECTIVE ? 1 : 0.5;
}

static int warmup_for(const NsrCanary *canary, int iterations)
{
    return (canary->warmup * iterations + canary->iterations - 1) / canary->iterations;
}

/* Returns the seconds of the timed iterations. samples may be NULL. */
static double run_block(const NsrCanaries *canaries, int id, int index, int iterations, NsrHistogram *samples)
{
    const NsrCanary *canary = &nsr_canaries[id];
    double scale = sample_scale(canaries, id);
    NsrRing ring = enter_ring(canaries, id, index);

    for (int i = warmup_for(canary, iterations); i > 0; i--)
        canary->iterate(&ring);
    /* A rank that ends its warm-up late finds some of the next data already there. A shortened block has too
     * few iterations to drown that, so its ranks start together. */
    if (canary->least && iterations < canary->iterations)
        MPI_Barrier(ring.team->slice);

    double start = nsr_now(), last = start;

    for (int i = 0; i < iterations; i++) {
        canary->iterate(&ring);

        double now = nsr_now();

        if (samples)
            nsr_histogram_add(samples, (now - last) * scale);
        last = now;
    }
    leave_ring(&ring, id);
    return last - start;
}

static double block_value(const NsrCanaries *canaries, int id, double seconds, int iterations)
{
    double sample = seconds / iterations * sample_scale(canaries, id);

    return nsr_canaries[id].rate ? nsr_canary_bytes(canaries->job, id, canaries->widest) / sample : sample;
}

static void count_block(NsrTally *tally, NsrBatch *batch, const NsrCanary *canary, double value,
                        double seconds)
{
    /* Rings average their blocks' rates; a collective's rate is all its bytes over all its time. */
    double weight = canary->rate && canary->shape == NSR_COLLECTIVE ? seconds : tally->iterations;

    batch->sum += value * weight;
    batch->weight += weight;
    tally->sum += value * weight;
    tally->weight += weight;
    tally->min = fmin(tally->min, value);
    tally->max = fmax(tally->max, value);
}

/* Returns the timed iterations of a block that takes this long, if each iteration takes `each`. */
static double iterations_in(const NsrCanary *canary, double seconds, double each)
{
    return seconds / each * canary->iterations / (canary->iterations + canary->warmup);
}

/* Sizes the next block to fit the turn, given the slowest rank's seconds for the last one. Returns the
 * seconds that it should take. A block cannot be interrupted, so on a slow fabric this is what keeps the
 * budget. */
static double pace(NsrTally *tally, const NsrCanary *canary, double seconds, NsrTurn turn)
{
    tally->paced_seconds += seconds;
    tally->paced_iterations += tally->iterations;

    double each = tally->paced_seconds / tally->paced_iterations;
    double fits = fmax(iterations_in(canary, turn.block, each),
                       fmin(canary->least, iterations_in(canary, turn.longest, each)));
    int limit = tally->iterations * MAX_GROWTH;

    tally->iterations = (int)fmax(1, fmin(fits, fmin(limit, canary->iterations)));
    tally->calibrated |= tally->iterations < limit || tally->iterations == canary->iterations;
    return each * (tally->iterations + warmup_for(canary, tally->iterations));
}

void nsr_canaries_turn(NsrCanaries *canaries, int id, NsrPhase phase, int cycle, NsrTurn turn,
                       NsrBatch *batch)
{
    enum { ELAPSED, BLOCK, BADNESS, FIGURES };
    const NsrCanary *canary = &nsr_canaries[id];
    NsrTally *tally = &canaries->tallies[id][phase];
    double start = nsr_now(), worse = canary->rate ? -1 : 1;

    for (int index = cycle * RING_STRIDE;; index++) {
        bool counts = tally->calibrated;
        double most[FIGURES] = {[BADNESS] = -INFINITY};

        if (canaries->team->size > 1) {
            most[BLOCK] = run_block(canaries, id, index, tally->iterations, counts ? &batch->samples : NULL);

            double value = block_value(canaries, id, most[BLOCK], tally->iterations);

            most[BADNESS] = worse * value;
            if (counts)
                count_block(tally, batch, canary, value, most[BLOCK]);
        }
        most[ELAPSED] = nsr_now() - start;
        /* This is also the barrier between rings. */
        MPI_Allreduce(MPI_IN_PLACE, most, FIGURES, MPI_DOUBLE, MPI_MAX, canaries->team->all);
        if (counts) {
            tally->worst_sum += worse * most[BADNESS] * tally->iterations;
            tally->worst_weight += tally->iterations;
        }

        double next = pace(tally, canary, most[BLOCK], turn);

        if (counts && most[ELAPSED] + next / 2 >= turn.seconds)
            return;
    }
}
#endif
