/* The scan's rounds. Between two of them every rank reports to the lead and waits for its next order. No
 * collective is used: one hangs on any dead node or link without telling which, while the lead knows whom it
 * missed. */
#include "runners/clock.h"
#include "runners/scan/protocol.h"

#ifdef NSR_HAVE_MPI
#include "runners/scan/schedule.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { TAG_GATE = 1 };

/* The others wait this much longer than the lead, and a rank that gives up lets them have their say. */
#define GRACE_SECONDS 1
/* The lead connects to every rank before the first round. */
#define SECONDS_PER_RANK 0.002

typedef struct {
    char host[NSR_HOST_MAX];
    int rails;
    bool spoilt; /* a talk of its has failed */
} Report;

typedef struct {
    const NsrJob *job;
    const NsrTransport *transport;
    void *state; /* the transport's */
    int lead;
    Report mine;
    int completed; /* rounds */

    /* The lead's. */
    Report *reports;
    NsrOrder *orders;
    MPI_Request *requests;
    NsrSchedule *schedule;
} Rounds;

/* An `alive` record, ready for a signal handler to write. */
typedef struct {
    char text[NSR_HOST_MAX + 96];
} LastWords;

static LastWords own_last_words;

static LastWords last_words_of(int rank, const char *host)
{
    LastWords words;

    snprintf(words.text, sizeof words.text,
             "{\"netsuite\":%d,\"type\":\"alive\",\"rank\":%d,\"host\":\"%.*s\"}\n", NSR_PROTOCOL, rank,
             (int)strcspn(host, "\"\\\n"), host);
    return words;
}

/* When a launch breaks down, every rank that still can says so through the launcher. The silent ones are
 * dead. */
static void say_alive(const char *words)
{
    const ssize_t written = write(STDOUT_FILENO, words, strlen(words));

    (void)written;
}

static _Noreturn void give_up(void)
{
    say_alive(own_last_words.text);
    sleep(2 * GRACE_SECONDS);
    _exit(EXIT_FAILURE);
}

static void on_termination(int signal_number)
{
    say_alive(own_last_words.text);
    _exit(128 + signal_number);
}

/* Also a sign of life, without which netsuite takes a long wait for a hang. */
static void emit_progress(const Rounds *rounds)
{
    NsrRecord *record = nsr_record_begin("progress");

    nsr_record_integer(record, "rounds", rounds->completed);
    nsr_record_emit(record);
}

/* Waits for all of the requests, and returns whether they came in time. The finished ones become null. */
static bool await_all(const Rounds *rounds, MPI_Request *requests, int count, double deadline)
{
    const NsrGroup *group = rounds->job->group;
    const bool speaks = group->rank == rounds->lead || group->rank == (rounds->lead + 1) % group->size;
    const double start = nsr_now();
    double spoke = start;

    for (int next = 0; next < count;) {
        const double now = nsr_now();
        int done = 0;

        if (MPI_Test(&requests[next], &done, MPI_STATUS_IGNORE) != MPI_SUCCESS || (!done && now > deadline)) {
            for (; next < count; next++)
                MPI_Test(&requests[next], &done, MPI_STATUS_IGNORE);
            return false;
        }
        next += done;
        if (!done)
            nsr_nap(now - start);
        if (speaks && now - spoke > nsr_job_number(rounds->job, "patience")) {
            emit_progress(rounds);
            spoke = now;
        }
    }
    return true;
}

/* The lead vouches for those that it heard, in case their own words get lost. */
static void report_stall(const Rounds *rounds)
{
    NsrRecord *unheard = nsr_record_begin("unheard");

    nsr_record_array(unheard, "ranks");
    for (int rank = 0; rank < rounds->job->group->size; rank++)
        if (rounds->requests[rank] != MPI_REQUEST_NULL || !*rounds->reports[rank].host)
            nsr_record_integer(unheard, NULL, rank);
        else
            say_alive(last_words_of(rank, rounds->reports[rank].host).text);
    nsr_record_emit(unheard);
}

static void gather_reports(Rounds *rounds, double deadline)
{
    const int size = rounds->job->group->size;

    for (int rank = 0; rank < size; rank++) {
        rounds->requests[rank] = MPI_REQUEST_NULL;
        if (rank != rounds->lead)
            MPI_Irecv(&rounds->reports[rank], sizeof(Report), MPI_BYTE, rank, TAG_GATE, MPI_COMM_WORLD,
                      &rounds->requests[rank]);
    }
    rounds->reports[rounds->lead] = rounds->mine;
    if (await_all(rounds, rounds->requests, size, deadline))
        return;

    report_stall(rounds);
    give_up();
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp(a, b);
}

/* Sorts names. */
static void emit_start(const NsrJob *job, char (*names)[NSR_HOST_MAX])
{
    NsrGroup group = {.size = job->group->size, .hosts = names};
    NsrJob located = *job;

    qsort(names, (size_t)group.size, sizeof *names, compare_names);
    for (int rank = 0; rank < group.size; rank++)
        if (!rank || strcmp(names[rank], names[group.node_count - 1]) != 0)
            memmove(names[group.node_count++], names[rank], sizeof *names);
    located.group = &group;
    nsr_job_announce(&located);
}

static int begin(Rounds *rounds, int rails)
{
    const NsrJob *job = rounds->job;
    const size_t size = (size_t)job->group->size;
    char(*names)[NSR_HOST_MAX] = nsr_alloc(2 * size, sizeof *names);

    for (size_t rank = 0; rank < 2 * size; rank++)
        memcpy(names[rank], rounds->reports[rank % size].host, sizeof *names);
    emit_start(job, names + size);
    if (rails)
        rounds->schedule = nsr_schedule_open(nsr_job_text(job, "schedule"), names, job->group->size);
    else
        rounds->transport->excuse(rounds->state);
    free(names);
    return rounds->schedule ? 0 : -1;
}

static int give_orders(Rounds *rounds, double deadline, NsrOrder *mine)
{
    const int size = rounds->job->group->size;
    bool spoilt = false;
    int rails = 0;

    gather_reports(rounds, deadline);
    for (int rank = 0; rank < size; rank++) {
        rails = MAX(rails, rounds->reports[rank].rails);
        spoilt |= rounds->reports[rank].spoilt;
    }
    if ((!rounds->schedule && begin(rounds, rails) != 0) ||
        nsr_schedule_next(rounds->schedule, rounds->orders) != 0)
        return -1;
    emit_progress(rounds);
    for (int rank = 0; rank < size; rank++) {
        rounds->orders[rank].rails = rails;
        rounds->orders[rank].spoilt = spoilt;
        if (rank != rounds->lead)
            MPI_Isend(&rounds->orders[rank], sizeof(NsrOrder), MPI_BYTE, rank, TAG_GATE, MPI_COMM_WORLD,
                      &rounds->requests[rank]);
    }
    *mine = rounds->orders[rounds->lead];
    if (!await_all(rounds, rounds->requests, size, nsr_now() + nsr_job_number(rounds->job, "patience")))
        give_up();
    return 0;
}

static void take_order(const Rounds *rounds, double deadline, NsrOrder *order)
{
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};

    if (MPI_Irecv(order, sizeof *order, MPI_BYTE, rounds->lead, TAG_GATE, MPI_COMM_WORLD, &requests[0]) !=
            MPI_SUCCESS ||
        MPI_Isend(&rounds->mine, sizeof(Report), MPI_BYTE, rounds->lead, TAG_GATE, MPI_COMM_WORLD,
                  &requests[1]) != MPI_SUCCESS) {
        /* The others will notice at the deadline, and must not be ended before then. */
        while (nsr_now() < deadline)
            sleep(GRACE_SECONDS);
        give_up();
    }
    if (!await_all(rounds, requests, 2, deadline + GRACE_SECONDS))
        give_up();
}

static int run_rounds(Rounds *rounds)
{
    const NsrTransport *transport = rounds->transport;
    const NsrJob *job = rounds->job;
    const bool leads = job->group->rank == rounds->lead;
    double deadline = nsr_now() + nsr_job_number(job, "patience") + SECONDS_PER_RANK * job->group->size;
    NsrOrder order;

    for (;; rounds->completed++) {
        if (!leads)
            take_order(rounds, deadline, &order);
        else if (give_orders(rounds, deadline, &order) != 0)
            return -1;
        if (order.last)
            break;
        if (!rounds->completed && transport->introduce)
            transport->introduce(rounds->state, order.host);
        deadline = nsr_now() + order.rails * transport->slack * nsr_meeting_allowance(job, order.bursts) +
                   GRACE_SECONDS;
        if (order.partner != NSR_NOBODY && !transport->meet(rounds->state, &order))
            rounds->mine.spoilt = true;
    }
    if (order.spoilt)
        give_up();
    if (leads)
        nsr_record_emit(nsr_record_begin("end"));
    return 0;
}

int nsr_scan(NsrJob *job)
{
    const NsrTransport *transport =
        strcmp(nsr_job_text(job, "transport"), "rdma") == 0 ? &nsr_scan_over_rdma : &nsr_scan_over_mpi;
    Rounds rounds = {
        .job = job, .transport = transport, .lead = (int)(nsr_job_integer(job, "lead") % job->group->size)};

    if (!nsr_job_has(job, "schedule"))
        return nsr_fail(NSR_CRASH, "scan needs schedule=FILE; let netsuite start it");
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    own_last_words = last_words_of(job->group->rank, nsr_host());
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = on_termination}, NULL);
    snprintf(rounds.mine.host, sizeof rounds.mine.host, "%s", nsr_host());

    rounds.state = transport->open(job, &rounds.mine.rails);
    if (!rounds.state)
        return -1;
    if (job->group->rank == rounds.lead) {
        rounds.reports = nsr_alloc((size_t)job->group->size, sizeof(Report));
        rounds.orders = nsr_alloc((size_t)job->group->size, sizeof(NsrOrder));
        rounds.requests = nsr_alloc((size_t)job->group->size, sizeof(MPI_Request));
    }

    const int status = run_rounds(&rounds);
    nsr_schedule_close(rounds.schedule);
    free(rounds.requests);
    free(rounds.orders);
    free(rounds.reports);
    transport->close(rounds.state);
    return status;
}
#endif
