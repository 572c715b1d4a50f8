#include "run/schedule.h"

#include "judge/judge.h"
#include "judge/peers.h"
#include "run/attempts.h"
#include "run/driver.h"
#include "run/undo.h"
#include "util/array.h"

/* Each launch holds two descriptors, and is a process on this host. */
enum { MAX_AT_ONCE = 256, LOOK_AHEAD = 256 };

typedef struct {
    NsPlanned *planned;
    NsHostlist *hosts;
    NsStep *step;
} Running;

/* Cases that may run side by side, on disjoint hosts. */
typedef struct {
    NsSession *session;
    guint width;
    gboolean shared;      /* they distort each other */
    gboolean peers_known; /* verdicts on peers limits are final */
    GQueue waiting;
    GQueue alone; /* to be measured again afterwards */
    GArray *running;
    GHashTable *busy; /* hosts */
} Wave;

static void announce(const NsSession *session, const NsResult *result)
{
    if (session->observer.finished)
        session->observer.finished(result, session->observer.data);
}

static void settle(Wave *wave, NsPlanned *planned, NsAttempt *attempt)
{
    const NsNext next = ns_attempt_settle(wave->session, planned, attempt);

    if (next == NS_NEXT_AGAIN)
        g_queue_push_head(&wave->waiting, planned);
    else if (next == NS_NEXT_ALONE)
        g_queue_push_tail(&wave->alone, planned);
    else if (wave->peers_known || !ns_result_has_limit_of(planned->result, NS_LIMIT_PEERS))
        announce(wave->session, planned->result);
}

/* Returns NULL if the hosts that the case needs are busy. */
static NsHostlist *choose_hosts(const Wave *wave, const NsPlanned *planned)
{
    const NsSession *session = wave->session;
    const NsCase *spec = &planned->result->spec;
    const NsHostlist *own = ns_attempt_hosts(planned->result);
    const NsHostlist *from = own ? own : session->pool->hosts;
    g_autoptr(NsHostlist) hosts = ns_hostlist_new();

    for (guint i = 0; i < ns_hostlist_count(from) && ns_hostlist_count(hosts) < spec->nodes; i++) {
        const char *host = ns_hostlist_get(from, i);

        if (!g_hash_table_contains(wave->busy, host) && !ns_hostlist_contains(session->lost, host))
            ns_hostlist_add(hosts, host);
    }
    return ns_hostlist_count(hosts) == spec->nodes || ns_driver_for(planned) ? g_steal_pointer(&hosts) : NULL;
}

static void mark(const Wave *wave, const NsHostlist *hosts, gboolean busy)
{
    for (guint i = 0; i < ns_hostlist_count(hosts); i++) {
        gpointer host = (gpointer)(guintptr)ns_hostlist_get(hosts, i);

        if (busy)
            g_hash_table_add(wave->busy, host);
        else
            g_hash_table_remove(wave->busy, host);
    }
}

/* Takes over hosts. */
static void launch(Wave *wave, NsPlanned *planned, NsHostlist *hosts)
{
    NsSession *session = wave->session;
    const NsDriver *driver = ns_driver_for(planned);

    if (session->observer.started)
        session->observer.started(planned->result, session->observer.data);
    ns_undo_record(session, planned, hosts);
    if (driver) {
        settle(wave, planned, driver->measure(session, planned, hosts));
        ns_hostlist_free(hosts);
        return;
    }

    const Running running = {planned, hosts, ns_step_start(session, planned, &(NsOrder){.hosts = hosts})};
    mark(wave, hosts, TRUE);
    g_array_append_val(wave->running, running);
}

/* Starts, or settles, the first waiting case that can be. */
static gboolean start_one(Wave *wave)
{
    guint looked = 0;

    if (wave->running->len >= wave->width || ns_session_stopped(wave->session))
        return FALSE;
    for (GList *link = wave->waiting.head; link && looked++ < LOOK_AHEAD; link = link->next) {
        NsPlanned *planned = link->data;
        NsAttempt *prevented = ns_attempt_prevented(wave->session, planned);
        NsHostlist *hosts = prevented ? NULL : choose_hosts(wave, planned);

        if (!prevented && !hosts)
            continue;
        g_queue_delete_link(&wave->waiting, link);
        if (prevented)
            settle(wave, planned, prevented);
        else
            launch(wave, planned, hosts);
        return TRUE;
    }
    return FALSE;
}

static gboolean finish_one(Wave *wave)
{
    NS_EACH_VALUE (const Running, entry, wave->running) {
        const Running running = *entry;

        if (!ns_step_done(running.step))
            continue;
        g_array_remove_index(wave->running, entry_index);

        NsAttempt *attempt = ns_step_finish(running.step);
        attempt->shared = wave->shared;
        mark(wave, running.hosts, FALSE);
        ns_hostlist_free(running.hosts);
        settle(wave, running.planned, attempt);
        return TRUE;
    }
    return FALSE;
}

static void drain(Wave *wave)
{
    for (;;) {
        if (finish_one(wave) || start_one(wave))
            continue;
        if (wave->running->len == 0)
            break;
        NS_EACH_VALUE (const Running, running, ns_session_stopped(wave->session) ? wave->running : NULL)
            ns_step_stop(running->step);
        g_main_context_iteration(NULL, TRUE);
    }
    ns_undo_all(wave->session);
}

/* Peers are known only once all have been measured; an outlier is then measured again like any other miss. */
static void compare_peers(Wave *wave, NsPlanned *cases, guint count, GHashTable *due)
{
    g_autoptr(GPtrArray) results = g_ptr_array_new();

    wave->peers_known = TRUE;
    for (guint i = 0; i < count; i++) {
        if (ns_result_last(cases[i].result) && ns_result_has_limit_of(cases[i].result, NS_LIMIT_PEERS)) {
            ns_judge_case(cases[i].result);
            g_ptr_array_add(results, cases[i].result);
        }
    }
    ns_peers_attach(results);
    for (guint i = 0; i < count && results->len; i++) {
        NsResult *result = cases[i].result;

        if (!ns_result_has_limit_of(result, NS_LIMIT_PEERS) || !ns_result_last(result) ||
            g_queue_find(&wave->alone, &cases[i]))
            continue;
        ns_judge_case(result);
        if (ns_attempt_next(&cases[i]) != NS_NEXT_NOTHING)
            g_queue_push_tail(&wave->alone, &cases[i]);
        else if (g_hash_table_contains(due, &cases[i]))
            announce(wave->session, result);
    }
}

static void run_wave(NsSession *session, NsPlanned *cases, guint count, guint width)
{
    g_autoptr(GArray) running = g_array_new(FALSE, FALSE, sizeof(Running));
    g_autoptr(GHashTable) busy = g_hash_table_new(NULL, NULL), due = g_hash_table_new(NULL, NULL);
    const gboolean on_own_nodes = cases->test->each == NS_EACH_NODE;
    Wave wave = {.session = session, .width = width, .running = running, .busy = busy};

    for (guint i = 0; i < count; i++) {
        if (!cases[i].result->finished) {
            const NsAttempt *first = ns_pointer_at(cases[i].result->attempts, 0);

            /* A case that was half measured when the run stopped may have been waiting to run alone. */
            g_queue_push_tail(first && first->status == NS_PASS ? &wave.alone : &wave.waiting, &cases[i]);
            g_hash_table_add(due, &cases[i]);
        }
    }
    wave.shared =
        !on_own_nodes && width > 1 && wave.waiting.length > 1 && ns_hostlist_count(session->pool->hosts) > 1;
    drain(&wave);
    if (!ns_session_stopped(session)) {
        compare_peers(&wave, cases, count, due);
        wave.waiting = wave.alone;
        wave.alone = (GQueue)G_QUEUE_INIT;
        wave.width = on_own_nodes ? width : 1;
        wave.shared = FALSE;
        drain(&wave);
    }
    g_queue_clear(&wave.waiting);
    g_queue_clear(&wave.alone);
}

static gboolean needs_the_fabric_to_itself(const NsPlanned *planned)
{
    return planned->test->disruptive || ns_driver_for(planned) ||
           (planned->benchmark->builtin && planned->benchmark->builtin->exclusive);
}

static gboolean join_in_a_wave(const NsPlanned *first, const NsPlanned *other, guint jobs)
{
    const char *group = first->result->spec.group;

    if (needs_the_fabric_to_itself(first) || needs_the_fabric_to_itself(other))
        return FALSE;
    return group == other->result->spec.group && (group || jobs > 1);
}

void ns_schedule_run(NsSession *session)
{
    const guint jobs =
        session->pool->state == NS_HOSTS_KNOWN ? CLAMP((guint)session->request.jobs, 1, MAX_AT_ONCE) : 1;
    NsPlanned *cases = ns_value_at(session->plan, 0, sizeof *cases);
    guint due = 0;

    NS_EACH_VALUE (const NsPlanned, planned, session->plan)
        due += !planned->result->finished;
    if (session->observer.begin)
        session->observer.begin(due, session->observer.data);
    for (guint first = 0, end = 0; first < session->plan->len && !ns_session_stopped(session); first = end) {
        const gboolean each = cases[first].result->spec.group != NULL;

        for (end = first + 1; end < session->plan->len && join_in_a_wave(&cases[first], &cases[end], jobs);)
            end++;
        run_wave(session, &cases[first], end - first, each ? MAX_AT_ONCE : jobs);
    }
}
