/* A meeting over verbs, rail by rail. MPI carries only the addresses and the results. */
#include "runners/clock.h"

#if defined(NSR_HAVE_MPI) && defined(NSR_HAVE_VERBS)
#include "runners/rdma/rail.h"
#include "runners/scan/meeting.h"
#include "runners/scan/protocol.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MESSAGE_BYTES = 64 << 10, PING_BYTES = 8, PINGS = 500 };

typedef struct {
    const NsrJob *job;
    size_t size;
    char **names; /* that the user chose */
    NsrRails active;
} Rails;

/* What one end tells the other after each step. Plain data. */
typedef struct {
    bool failed;
    NsrFault fault;
    NsrAddress address;
    char name[NSR_RAIL_MAX + NSR_HOST_MAX + 8];
    double latency;
    NsrBursts sent;
    bool sends; /* it wants another burst of its own */
} News;

typedef struct {
    const Rails *rails;
    int bursts;
    bool first;
    NsrRail rail;
    NsrEndpoint *endpoint;
    News news;
} End;

/* The second end is this process's own if both devices are on its node, and otherwise holds only the
 * partner's news. */
typedef struct {
    const NsrJob *job;
    End ends[2];
    NsrTalk *talk; /* NULL in the first case */
} Meeting;

typedef int Step(End *end, const News *peer);

static void *open_rails(const NsrJob *job, int *count)
{
    Rails *rails = nsr_alloc(1, sizeof *rails);

    rails->job = job;
    rails->size = MIN((size_t)nsr_job_integer(job, "size"), MESSAGE_BYTES);
    rails->names = nsr_job_list(job, "only_devices", NULL);

    const NsrRails all = nsr_rails_list(job, rails->names);
    rails->active.at = all.at;
    for (size_t i = 0; i < all.count; i++)
        if (all.at[i].port.active)
            rails->active.at[rails->active.count++] = all.at[i];
    *count = (int)rails->active.count;
    return rails;
}

static void close_rails(void *state)
{
    Rails *rails = state;

    free(rails->active.at);
    free(rails->names);
    free(rails);
}

static void excuse(const void *state)
{
    const Rails *rails = state;
    NsrRails none;

    nsr_rails_list_active(rails->job, rails->names, false, &none);
    free(none.at);
}

static const char *rail_name(const Rails *rails, size_t index)
{
    return index < rails->active.count ? rails->active.at[index].port.name : "";
}

static void introduce(const void *state, int host)
{
    const Rails *rails = state;
    NsrRecord *record = nsr_record_begin("rails");

    nsr_record_integer(record, "node", host);
    nsr_record_array(record, "devices");
    for (size_t i = 0; i < rails->active.count; i++)
        nsr_record_text(record, NULL, rail_name(rails, i));
    nsr_record_emit(record);
}

static End open_end(Rails *rails, const char *device, int bursts, bool first)
{
    const NsrJob *job = rails->job;
    const NsrEndpointSpec spec = {.patience = nsr_job_number(job, "patience")};
    const NsrRail *rail = nsr_rails_find(&rails->active, device);
    End end = {rails, bursts, first, .news = {.failed = true}};
    NsrFault *fault = &end.news.fault;

    snprintf(end.news.name, sizeof end.news.name, "%s on %s", device, nsr_host());
    if (!rail) {
        nsr_fault_set(fault, NSR_ABSENT, "%s is no longer active", end.news.name);
        return end;
    }
    end.rail = *rail;
    if (nsr_rail_open(&end.rail, job, rails->size, 1, fault) == 0 &&
        (end.endpoint = nsr_endpoint_create(end.rail.region, &spec, fault))) {
        end.news.address = nsr_endpoint_address(end.endpoint);
        end.news.failed = false;
    }
    return end;
}

static void close_end(End *end)
{
    nsr_endpoint_destroy(end->endpoint);
    nsr_rail_close(&end->rail);
}

static int stand_by(End *end, const News *peer)
{
    (void)peer;
    return end->news.failed ? -1 : 0;
}

static int connect_end(End *end, const News *peer)
{
    return nsr_endpoint_connect(end->endpoint, &peer->address, peer->name, &end->news.fault);
}

static int time_pings(End *end, const News *peer)
{
    const NsrTraffic traffic = {NSR_OP_WRITE,  PING_BYTES,
                                PINGS,         nsr_job_number(end->rails->job, "duration") / 2,
                                NSR_AUTOMATIC, false};
    NsrLatency latency = {0};
    const int status = end->first ? nsr_pingpong(end->endpoint, &traffic, &latency, &end->news.fault)
                                  : nsr_pingpong_serve(&end->endpoint, 1, &traffic, &end->news.fault);

    (void)peer;
    end->news.latency = latency.median;
    end->news.sends = true;
    return status;
}

/* The first end sends until it has enough bursts, and then the second. */
static int time_burst(End *end, const News *peer)
{
    const NsrJob *job = end->rails->job;
    const NsrTraffic traffic = {NSR_OP_WRITE,  end->rails->size, 0, nsr_job_number(job, "duration"),
                                NSR_AUTOMATIC, job->validate};
    const bool active = end->first ? end->news.sends : !peer->sends;
    NsrTransfer transfer;

    if (nsr_stream(end->endpoint, &traffic, active ? NSR_ACTIVE : NSR_PASSIVE, &transfer, &end->news.fault) !=
        0)
        return -1;
    if (active)
        end->news.sends = nsr_bursts_add(&end->news.sent, job, end->bursts, transfer.bytes / transfer.seconds,
                                         transfer.seconds);
    return 0;
}

typedef struct {
    Step *step;
    End *end;
    News peer; /* as it was before the step */
} Move;

static void *make_move(void *data)
{
    Move *move = data;

    move->end->news.failed = move->step(move->end, &move->peer) != 0;
    return NULL;
}

/* Both ends take the step at once, and then know how the other fared. Returns whether both did well. */
static bool take_step(Meeting *meeting, Step *step)
{
    End *ends = meeting->ends;
    const NsrJob *job = meeting->job;
    Move moves[2] = {{step, &ends[0], ends[1].news}, {step, &ends[1], ends[0].news}};
    pthread_t thread;

    if (meeting->talk) {
        make_move(&moves[0]);
        /* The other end may give up on a stream two patiences later than this one. */
        meeting->talk->deadline = nsr_now() + 2 * nsr_meeting_allowance(job, ends->bursts);
        if (!nsr_talk_swap(meeting->talk, &ends[0].news, &ends[1].news, sizeof(News)))
            return false;
    } else if (pthread_create(&thread, NULL, make_move, &moves[1]) == 0) {
        make_move(&moves[0]);
        pthread_join(thread, NULL);
    } else {
        nsr_fail(NSR_RESOURCES, "a thread for %s could not be started", ends[1].news.name);
        nsr_group_abort(job->group);
    }
    return !ends[0].news.failed && !ends[1].news.failed;
}

static NsrFigures figures_of(const News *first, const News *second)
{
    NsrFigures figures = {{first->sent.best, second->sent.best}, first->latency, ""};
    /* An end that only waited in vain knows less than one that saw something go wrong. */
    const News *cause =
        !first->failed || (second->failed && first->fault.cause == NSR_TIMEOUT) ? second : first;

    if (cause->failed)
        snprintf(figures.fault, sizeof figures.fault, "%.*s", (int)sizeof figures.fault - 1,
                 cause->fault.text);
    return figures;
}

/* Returns false if the talk with the partner failed. */
static bool meet_on(Rails *rails, const NsrOrder *order, const char *first, const char *second)
{
    const bool at_home = order->partner == rails->job->group->rank;
    NsrTalk talk = nsr_meeting_talk(rails->job, order);
    const bool leads = at_home || order->first;
    Meeting meeting = {
        rails->job, {open_end(rails, leads ? first : second, order->bursts, leads)}, at_home ? NULL : &talk};
    End *ends = meeting.ends;

    if (at_home)
        ends[1] = open_end(rails, second, order->bursts, false);

    bool well =
        take_step(&meeting, stand_by) && take_step(&meeting, connect_end) && take_step(&meeting, time_pings);
    while (well && (ends[0].news.sends || ends[1].news.sends))
        well = take_step(&meeting, time_burst);

    NsrFigures figures = figures_of(&ends[0].news, &ends[1].news);
    if (talk.failed)
        snprintf(figures.fault, sizeof figures.fault, "%s", nsr_talk_fault(&talk));
    if (leads || talk.failed)
        nsr_meeting_report(order, first, second, &figures);
    close_end(&ends[0]);
    close_end(&ends[1]);
    return !talk.failed;
}

/* The first end proposes its rails in turn, and then "". One that the second lacks shows in its "rails"
 * record. */
static bool meet_on_every_rail(Rails *rails, const NsrOrder *order)
{
    for (size_t i = 0;; i++) {
        NsrTalk talk = nsr_meeting_talk(rails->job, order);
        char device[NSR_RAIL_MAX] = "";
        bool shared = true;

        if (order->first) {
            snprintf(device, sizeof device, "%s", rail_name(rails, i));
            nsr_talk_send(&talk, device, sizeof device);
            nsr_talk_receive(&talk, &shared, sizeof shared);
        } else {
            nsr_talk_receive(&talk, device, sizeof device);
            shared = nsr_rails_find(&rails->active, device) != NULL;
            nsr_talk_send(&talk, &shared, sizeof shared);
        }
        if (talk.failed) {
            NsrFigures figures = {.latency = 0};

            snprintf(figures.fault, sizeof figures.fault, "%s", nsr_talk_fault(&talk));
            nsr_meeting_report(order, NULL, NULL, &figures);
        }
        if (talk.failed || !*device)
            return !talk.failed;
        if (shared && !meet_on(rails, order, device, device))
            return false;
    }
}

static bool meet(void *state, const NsrOrder *order)
{
    Rails *rails = state;

    if (strcmp(order->devices[0], NSR_SCAN_EVERY_RAIL) != 0)
        return meet_on(rails, order, order->devices[0], order->devices[1]);
    if (order->partner != rails->job->group->rank)
        return meet_on_every_rail(rails, order);
    for (size_t a = 0; a < rails->active.count; a++)
        for (size_t b = a + 1; b < rails->active.count; b++)
            meet_on(rails, order, rail_name(rails, a), rail_name(rails, b));
    return true;
}

const NsrTransport nsr_scan_over_rdma = {open_rails, excuse,      introduce,
                                         meet,       close_rails, NSR_SCAN_RDMA_SLACK};

#elif defined(NSR_HAVE_MPI)
#include "runners/scan/meeting.h"

static void *refuse(const NsrJob *job, int *rails)
{
    (void)job;
    *rails = 0;
    nsr_fail(NSR_ABSENT, "scan cannot use RDMA: this netsuite-runner was built without libibverbs");
    return NULL;
}

const NsrTransport nsr_scan_over_rdma = {.open = refuse};
#endif
