#include "run/scan.h"

#include "runners/scan/protocol.h"
#include "scan/details.h"
#include "scan/launch.h"
#include "scan/plan.h"
#include "scan/summary.h"
#include "suite/with.h"
#include "util/array.h"
#include "util/file.h"
#include "util/text.h"
#include "util/units.h"
#include "util/words.h"

#include <string.h>

enum {
    /* Each pair is kept with the run. */
    MAX_FULL_NODES = 512,
    MAX_FULL_RDMA_NODES = 256,
    MAX_OUTPUT = 256 << 20,
    /* A launch that broke down for no reason that shows gets another try, and this much more time to start.
     */
    SECOND_TRY_FACTOR = 4,
};
/* How long a launch may take to start, without a word. */
#define START_SECONDS 15
#define START_SECONDS_PER_NODE 0.02

typedef struct {
    NsSession *session;
    const NsPlanned *planned;
    NsScan *scan;
    gint64 started;
    gboolean second_try;
    NsAttempt *attempt; /* of the last launch */
} Drive;

static const char *option(const Drive *drive, const char *name)
{
    return ns_with_get(NS_WORDS(drive->planned->test->words), drive->planned->benchmark->builtin, name);
}

static double number(const Drive *drive, const char *name)
{
    return g_ascii_strtod(option(drive, name), NULL);
}

static double elapsed(const Drive *drive)
{
    return (double)(g_get_monotonic_time() - drive->started) / G_USEC_PER_SEC;
}

static NsScan *scan_of(const Drive *drive, const NsHostlist *hosts)
{
    NsScan *scan = ns_scan_new(hosts);

    scan->rdma = strcmp(option(drive, "transport"), "rdma") == 0;
    scan->full = strcmp(option(drive, "full"), "true") == 0;
    scan->tolerance = number(drive, "tolerance");
    scan->latency_tolerance = number(drive, "latency_tolerance");
    scan->limits = drive->planned->result->spec.limits;
    for (guint host = 0; host < ns_hostlist_count(hosts); host++)
        scan->about[host].route = ns_topology_route(drive->session->topology, ns_hostlist_get(hosts, host));
    return scan;
}

/* Returns why the scan cannot start, or NULL. */
static char *obstacle(const Drive *drive)
{
    const NsScan *scan = drive->scan;
    const guint nodes = ns_hostlist_count(scan->hosts),
                most = scan->rdma ? MAX_FULL_RDMA_NODES : MAX_FULL_NODES;

    if (drive->session->pool->state == NS_HOSTS_ANONYMOUS)
        return g_strdup(
            "a scan must know its nodes by name, and this launcher picks them itself; give --hosts");
    if (nodes < 2 && !scan->rdma)
        return g_strdup("a scan over MPI needs two nodes; `--transport rdma` compares the devices of one");
    if (scan->full && nodes > most)
        return g_strdup_printf(
            "a full scan takes at most %u nodes, not %u; scan them in parts, or without `full`", most, nodes);
    return NULL;
}

static NsAttempt *run_launch(const Drive *drive, const NsScanLaunch *launch)
{
    NsSession *session = drive->session;
    const guint nodes = ns_hostlist_count(launch->hosts);
    g_autofree char *path =
        g_strdup_printf("%s/schedule-%u.txt", session->run->folder, session->launches + 1);
    g_autofree char *text = ns_scan_launch_schedule(drive->scan, launch);
    g_autofree char *schedule = g_strconcat("schedule=", path, NULL),
                    *lead = g_strdup_printf("lead=%u", launch->lead);
    g_autoptr(GError) error = NULL;

    if (!ns_file_replace_text(path, text, &error)) {
        NsAttempt *attempt = ns_attempt_new();

        ns_attempt_blame(attempt, NS_CAUSE_RESOURCES, "%s", error->message);
        return attempt;
    }

    const double silence =
        (START_SECONDS + START_SECONDS_PER_NODE * nodes) * (drive->second_try ? SECOND_TRY_FACTOR : 1) +
        (drive->scan->rdma ? NSR_SCAN_RDMA_SLACK : 1) *
            nsr_scan_allowance(number(drive, "patience"), number(drive, "duration"), launch->bursts);

    const NsOrder order = {.hosts = launch->hosts,
                           .tasks = nodes,
                           .words = (const char *[]){schedule, lead, NULL},
                           .timeout = MAX(drive->planned->test->timeout - elapsed(drive), 0.001),
                           .silence = silence,
                           .max_output = MAX_OUTPUT,
                           .partial = TRUE,
                           .survives = TRUE};
    return ns_step_finish(ns_step_start(session, drive->planned, &order));
}

/* The scheduler's word outweighs what the ranks suggest. */
static gboolean take_scheduler_losses(const Drive *drive)
{
    NsScan *scan = drive->scan;
    gboolean found = FALSE;

    for (guint host = 0; host < ns_hostlist_count(scan->hosts); host++)
        if (!scan->about[host].lost &&
            ns_hostlist_contains(drive->session->lost, ns_hostlist_get(scan->hosts, host))) {
            scan->about[host].lost = g_intern_static_string("died: the scheduler lost it during the scan");
            found = TRUE;
        }
    return found;
}

/* Later cases would hang on a dead node too, for minutes before a scheduler gives it up. */
static void share_losses(const Drive *drive)
{
    g_autoptr(NsHostlist) lost = ns_hostlist_new();

    for (guint host = 0; host < ns_hostlist_count(drive->scan->hosts); host++)
        if (drive->scan->about[host].lost)
            ns_hostlist_add(lost, ns_hostlist_get(drive->scan->hosts, host));
    ns_session_lose(drive->session, lost, "stopped answering during the scan");
}

/* Tells whether the launch's own error is the scan's, rather than a sign of a dead node or link. */
static gboolean is_final(Drive *drive)
{
    const NsAttempt *attempt = drive->attempt;

    if (ns_session_stopped(drive->session) && attempt->status == NS_PASS)
        ns_attempt_blame(drive->attempt, NS_CAUSE_INTERRUPTED, "the run was stopped during this case");
    return attempt->status == NS_SKIP || attempt->cause == NS_CAUSE_RESOURCES ||
           attempt->cause == NS_CAUSE_INTERRUPTED || ns_session_stopped(drive->session);
}

/* After a launch that did not get through its rounds: tells whether another may. */
static gboolean recover(Drive *drive, const NsScanLaunch *launch)
{
    NsAttempt *attempt = drive->attempt;
    const gboolean hung = attempt->cause == NS_CAUSE_TIMEOUT;
    const double timeout = drive->planned->test->timeout;

    if (is_final(drive))
        return FALSE;
    if (elapsed(drive) >= timeout) {
        ns_attempt_blame(
            attempt, NS_CAUSE_TIMEOUT,
            "the scan reached its time limit of %s in its stage '%s' of %u rounds; raise the timeout",
            ns_duration_text(timeout).text, ns_scan_stage_names[launch->stage], ns_plan_rounds(launch->plan));
        return FALSE;
    }
    if (take_scheduler_losses(drive) ||
        ns_scan_launch_inquire(drive->scan, launch, attempt->details, hung && drive->second_try))
        return TRUE;
    if (attempt->status == NS_PASS)
        ns_attempt_blame(attempt, NS_CAUSE_OUTPUT, "the runner's output lacks some of the scan's pairs");
    /* What failed before it measured anything, and not for lack of time, would only fail again. */
    if (drive->second_try || (!hung && !drive->scan->meetings->len))
        return FALSE;
    drive->second_try = TRUE;
    return TRUE;
}

static gboolean run_stage(Drive *drive, NsScanStage stage)
{
    for (;;) {
        g_autoptr(NsScanLaunch) launch = ns_scan_launch_new(drive->scan, stage);

        if (!launch)
            return TRUE;
        if (drive->attempt) {
            const guint rounds = ns_plan_rounds(launch->plan);

            ns_session_say(drive->session, "%s: %s, %u more round%s on %u node%s",
                           drive->planned->result->spec.id, ns_scan_stage_names[stage], rounds,
                           ns_plural(rounds), ns_hostlist_count(launch->hosts),
                           ns_plural(ns_hostlist_count(launch->hosts)));
        }
        ns_attempt_free(drive->attempt);
        drive->attempt = run_launch(drive, launch);

        const gboolean complete = ns_scan_launch_absorb(drive->scan, launch, drive->attempt->details);
        if (complete) {
            /* A launch that crashes after its last pair is an error, unless a node or pair explains it. */
            const gboolean explained = take_scheduler_losses(drive) || ns_scan_had_fault(drive->scan);

            return !is_final(drive) && (drive->attempt->status == NS_PASS || explained);
        }
        if (!recover(drive, launch))
            return FALSE;
    }
}

/* Returns the first device that the user chose and that no rail answers to, or NULL. */
static char *unknown_device(const Drive *drive)
{
    const char *list = drive->scan->rdma ? option(drive, "only_devices") : NULL;
    g_auto(GStrv) chosen = g_strsplit(list ? list : "", ",", -1);
    g_autoptr(GPtrArray) rails = ns_rails_of(drive->scan);

    for (char **name = chosen; *name; name++) {
        gboolean known = FALSE;

        NS_EACH (const char, rail, rails)
            known |= g_str_has_prefix(rail, *name) && strchr(":", rail[strlen(*name)]);
        if (!known)
            return g_strdup(*name);
    }
    return NULL;
}

/* The runner's notes outlast its other records. */
static json_t *notes_of(const NsAttempt *attempt)
{
    json_t *notes = json_array(), *record = NULL;
    size_t i = 0;

    json_array_foreach (attempt->details, i, record)
        if (ns_record_is(record, "note"))
            json_array_append(notes, record);
    return notes;
}

/* Each launch follows from those before it, so only netsuite can repeat a scan. */
static char *repeat_command(const Drive *drive)
{
    const NsSession *session = drive->session;
    g_autofree char *hosts = ns_hostlist_format(drive->scan->hosts);
    NsRequest request = session->request;

    request.only = (const char *[]){drive->planned->test->name, NULL};
    request.hosts = hosts;
    request.nodes = NULL;
    request.learn = FALSE;
    return ns_request_command(&request, session->suite, session->site, session->run->folder);
}

/* Makes the last launch's attempt stand for the whole scan. */
static NsAttempt *conclude(Drive *drive)
{
    NsAttempt *attempt = drive->attempt;
    const NsScan *scan = drive->scan;
    g_autoptr(GPtrArray) all = ns_evidence_of(scan);
    g_autofree char *unknown = unknown_device(drive);
    json_t *details = notes_of(attempt);

    if (scan->finished && unknown) {
        ns_attempt_blame(attempt, NS_CAUSE_RESOURCES, "the device %s is missing or down on most nodes",
                         unknown);
    } else if (scan->finished) {
        attempt->status = NS_PASS;
        attempt->cause = NS_CAUSE_NONE;
        g_clear_pointer(&attempt->message, g_free);
    }
    ns_hostlist_free(attempt->hosts);
    attempt->hosts = ns_hostlist_copy(scan->hosts);
    attempt->switches = ns_topology_span(drive->session->topology, scan->hosts);
    attempt->seconds = elapsed(drive);
    attempt->repeat = repeat_command(drive);
    json_decref(attempt->details);
    attempt->details = details;
    ns_scan_to_details(scan, details);
    if (scan->meetings->len)
        ns_scan_add_metrics(scan, all, attempt->metrics);
    return attempt;
}

static NsAttempt *measure(NsSession *session, const NsPlanned *planned, const NsHostlist *hosts)
{
    Drive drive = {session, planned, .started = g_get_monotonic_time()};
    g_autoptr(NsScan) scan = drive.scan = scan_of(&drive, hosts);
    g_autofree char *why = obstacle(&drive);

    if (why) {
        NsAttempt *attempt = ns_attempt_new();

        ns_attempt_blame(attempt, NS_CAUSE_RESOURCES, "%s", why);
        attempt->status = planned->test->optional ? NS_SKIP : attempt->status;
        return attempt;
    }
    scan->finished = TRUE;
    for (NsScanStage stage = 0; stage < NS_SCAN_STAGES && scan->finished; stage++)
        scan->finished = run_stage(&drive, stage);
    share_losses(&drive);
    return conclude(&drive);
}

const NsDriver ns_scan_driver = {"scan", measure};
