#include "run/run.h"

#include "judge/judge.h"
#include "launch/slurm.h"
#include "run/attempts.h"
#include "run/command.h"
#include "run/fixtures.h"
#include "run/schedule.h"
#include "run/twins.h"
#include "run/undo.h"
#include "run/versions.h"
#include "store/store.h"
#include "util/array.h"
#include "util/error.h"
#include "util/process.h"
#include "util/text.h"

#include <string.h>

static gint64 now(void)
{
    return g_get_real_time() / G_USEC_PER_SEC;
}

static NsRun *new_run(const NsSession *session)
{
    /* Clusters often share a home folder, and must not share a history. */
    const gboolean ask = !session->site->name && !session->dry && !session->pool->problem &&
                         (session->pool->job_id || session->pool->needs_allocation);
    g_autofree char *cluster = ask ? ns_slurm_cluster() : NULL;
    const char *site = cluster ? cluster : session->site->name;
    NsRun *run = ns_run_new();

    run->suite = g_strdup(session->suite->name);
    run->site = g_strdup(site ? site : "default");
    run->launcher = g_strdup(session->choice.launcher->name);
    run->version = g_strdup(NS_VERSION);
    run->started = now();
    run->single_node = session->request.single_node;
    run->allow_missing = (guint)session->request.allow_missing;
    return run;
}

static gboolean plan_for_pool(NsSession *session, GError **error)
{
    return ns_session_plan(session, session->pool->hosts, session->pool->slots, session->run, error);
}

static void show_command(NsSession *session, const NsPlanned *planned)
{
    NsAttempt *attempt = ns_attempt_prevented(session, planned);
    const NsCase *spec = &planned->result->spec;
    g_autoptr(NsHostlist) hosts =
        spec->hosts ? ns_hostlist_copy(spec->hosts) : ns_hostlist_first(session->pool->hosts, spec->nodes);

    if (!attempt) {
        g_auto(NsCaseCommand) command = ns_case_command(session, planned, &(NsOrder){.hosts = hosts});
        attempt = ns_attempt_new();
        ns_case_command_record(session, &command, hosts, attempt);
    }
    g_ptr_array_add(planned->result->attempts, attempt);
}

NsRun *ns_run_plan(const NsSuite *suite, const NsSiteFile *site, const NsRequest *request, GError **error)
{
    g_autoptr(NsSession) session = ns_session_new(suite, site, request, NULL, error);

    if (!session)
        return NULL;
    session->dry = TRUE;
    ns_session_survey(session, NULL, 0);
    session->run = new_run(session);
    if (!plan_for_pool(session, error))
        return NULL;
    if (session->pool->problem) {
        g_propagate_error(error, g_steal_pointer(&session->pool->problem));
        return NULL;
    }
    NS_EACH_VALUE (const NsPlanned, planned, session->plan)
        show_command(session, planned);
    return g_steal_pointer(&session->run);
}

static gboolean any_can_launch(NsSession *session)
{
    NS_EACH_VALUE (const NsPlanned, planned, session->plan)
        if (!planned->result->finished && !planned->obstacle && !ns_fixtures_failure(session, planned))
            return TRUE;
    return json_object_size(session->changes) > 0;
}

static gboolean any_attempt(const NsRun *run)
{
    NS_EACH (const NsResult, result, run->results)
        if (result->attempts->len)
            return TRUE;
    return FALSE;
}

/* The run keeps the hosts that it was planned for, so that `resume` arrives at the same cases. */
static void record_nodes(NsSession *session)
{
    NsRun *run = session->run;
    g_autoptr(NsHostlist) listed = ns_hostlist_new();

    for (guint i = run->untested->len; i-- > 0;)
        if (!run->hosts || ns_hostlist_contains(run->hosts, g_array_index(run->untested, NsUntested, i).host))
            g_array_remove_index(run->untested, i);
    NS_EACH_VALUE (const NsUntested, node, run->untested)
        ns_hostlist_add(listed, node->host);
    NS_EACH_VALUE (const NsUntested, node, session->pool->untested)
        if (!ns_hostlist_contains(listed, node->host))
            g_array_append_vals(run->untested, node, 1);
    if (!run->hosts && session->pool->state == NS_HOSTS_KNOWN)
        run->hosts = ns_hostlist_copy(session->pool->hosts);
    ns_journal_nodes(session->journal, run, session->planned_slots);
}

/* Builds come first, so that no node stands idle for them. */
static gboolean prepare(NsSession *session, GError **error)
{
    NsRun *run = session->run;
    const gboolean provisional = session->pool->state == NS_HOSTS_PENDING && !run->hosts;

    if (!session->pool->problem)
        ns_fixtures_build(session);
    if (ns_session_stopped(session))
        return TRUE;
    if (!session->pool->problem && !any_can_launch(session))
        return TRUE;
    if (!ns_session_acquire(session, error))
        return FALSE;
    if (provisional) {
        if (!plan_for_pool(session, error))
            return FALSE;
        ns_journal_plan(session->journal, run);
    }
    return TRUE;
}

static NsRun *carry_out(NsSession *session)
{
    NsRun *run = session->run;
    g_autoptr(GError) error = NULL;

    if (session->request.results)
        session->history = ns_history_open(session->request.results, run, session->request.learn);
    if (!prepare(session, &error) && !ns_session_stopped(session))
        ns_session_stop(session, NS_CAUSE_RESOURCES, "%s", error->message);
    ns_json_set(run->facts, "mpi", ns_json_text(session->toolchain->mpi));
    ns_json_set(run->facts, "compiler", ns_json_text(session->toolchain->compiler));
    ns_journal_facts(session->journal, run);
    record_nodes(session);
    if (!ns_session_stopped(session)) {
        const gint64 begun = now();

        ns_undo_all(session);
        ns_twins_refuse(session);
        ns_versions_before_cases(session);
        ns_schedule_run(session);
        ns_versions_after_cases(session, (double)(now() - begun));
    }
    g_clear_pointer(&session->pool, ns_pool_free);

    /* Let a signal that came during the last case be noticed. */
    while (g_main_context_iteration(NULL, FALSE))
        continue;
    ns_session_stopped(session);
    run->ended = now();
    run->signal = ns_interrupted();
    ns_journal_end(session->journal, run);
    ns_judge_run(run);
    if (session->history)
        ns_history_finish(session->history, run);
    g_clear_pointer(&session->history, ns_history_free);
    return g_steal_pointer(&session->run);
}

static gboolean create_folder(NsSession *session, GError **error)
{
    const NsSuite *suite = session->suite;
    g_autoptr(json_t) request = ns_request_encode(&session->request, suite, session->site);
    g_autofree char *suite_text = ns_document_redacted(suite->document);
    g_autofree char *site_text =
        session->site->document ? ns_document_redacted(session->site->document) : NULL;
    g_autofree char *limits_text = suite->limits ? ns_document_redacted(suite->limits) : NULL;
    const NsKeptFile files[] = {
        {NS_SUITE_FILE, suite_text}, {NS_SITE_FILE, site_text}, {NS_LIMITS_FILE, limits_text}, {0}};

    session->journal = ns_journal_create(session->request.results, session->run, request, files, error);
    return session->journal != NULL;
}

NsRun *ns_session_run(NsSession *session, GError **error)
{
    const char *results = session->request.results;

    session->run = new_run(session);
    if (!plan_for_pool(session, error) || (results && !create_folder(session, error)))
        return NULL;
    if (results)
        ns_session_say(session, "run %s: %s, %u case%s, launcher %s", session->run->id, session->run->suite,
                       session->plan->len, ns_plural(session->plan->len), session->run->launcher);
    return carry_out(session);
}

NsRun *ns_run_start(const NsSuite *suite, const NsSiteFile *site, const NsRequest *request,
                    const NsObserver *observer, GError **error)
{
    ns_process_catch_signals();

    g_autoptr(NsSession) session = ns_session_new(suite, site, request, observer, error);
    if (!session)
        return NULL;
    ns_session_survey(session, NULL, 0);
    return ns_session_run(session, error);
}

/* Plans again as the run was planned, and gives each case its stored result. */
static gboolean restore_plan(NsSession *session, guint slots, GError **error)
{
    g_autoptr(NsRun) twin = ns_run_new();
    const GPtrArray *stored = session->run->results;
    const NsHostlist *hosts = session->run->hosts;

    if (!ns_session_plan(session, hosts ? hosts : session->pool->hosts, hosts ? slots : session->pool->slots,
                         twin, error))
        return FALSE;
    NS_EACH_VALUE (NsPlanned, planned, session->plan) {
        NsResult *result = ns_pointer_at(stored, planned_index);

        if (stored->len != session->plan->len || strcmp(result->spec.id, planned->result->spec.id) != 0)
            return ns_fail(error, NS_ERROR_SYSTEM,
                           "the suite no longer gives this run's cases here, from %s on; start a new run",
                           planned->result->spec.id);
        planned->result = result;
    }
    return TRUE;
}

/* Tells whether other nodes than the run's own would not do. */
static gboolean tied_to_hosts(const NsSession *session)
{
    NS_EACH (const NsResult, result, session->run->results)
        if (!result->finished && ns_attempt_hosts(result))
            return TRUE;
    return session->suite->whole_set || session->request.hosts || session->pool_request.all ||
           json_object_size(session->changes);
}

static gboolean anything_left(const NsRun *run, const json_t *state)
{
    NS_EACH (const NsResult, result, run->results)
        if (!result->finished)
            return TRUE;
    return json_object_size(json_object_get(state, "changes")) > 0;
}

static gboolean take_over(NsSession *session, const json_t *state, GError **error)
{
    NsRun *run = session->run;
    const char *old_job = ns_json_get_text(state, "job");

    json_object_update(session->changes, json_object_get(state, "changes"));
    if (old_job && session->choice.launcher->uses_slurm)
        ns_slurm_release(old_job);
    if (run->hosts && tied_to_hosts(session))
        ns_session_survey(session, run->hosts, 0);
    else
        ns_session_survey(session, NULL, ns_hostlist_count(run->hosts));

    /* A run that never got its nodes has measured nothing, and is planned afresh. */
    const gboolean afresh = !run->hosts && (session->pool->state != NS_HOSTS_ANONYMOUS || !any_attempt(run));
    if (afresh ? !plan_for_pool(session, error)
               : !restore_plan(session, (guint)ns_json_get_integer(state, "slots", 0), error))
        return FALSE;
    run->stop_cause = NS_CAUSE_NONE;
    g_clear_pointer(&run->stop_message, g_free);
    ns_journal_resume(session->journal, afresh);
    if (afresh)
        ns_journal_plan(session->journal, run);
    return TRUE;
}

NsRun *ns_run_resume(const char *folder, const NsRequest *changes, const NsObserver *observer, GError **error)
{
    ns_process_catch_signals();

    g_autoptr(NsJournal) journal = ns_journal_reopen(folder, error);
    g_autoptr(json_t) state = NULL;
    g_autoptr(NsRun) run = journal ? ns_store_load_state(folder, &state, error) : NULL;

    if (!run)
        return NULL;
    if (!anything_left(run, state)) {
        ns_judge_run(run);
        return g_steal_pointer(&run);
    }

    g_autoptr(NsStoredRequest) stored =
        ns_request_restore(json_object_get(state, "request"), run->folder, changes->sets, error);
    if (!stored)
        return NULL;

    g_autofree char *results = g_path_get_dirname(run->folder);
    NsRequest request = stored->request;
    request.results = results;

    request.scheduler = changes->scheduler;
    ns_scheduler_options_fill(&request.scheduler, &stored->request.scheduler);

    g_autoptr(NsSession) session = ns_session_new(stored->suite, stored->site, &request, observer, error);
    if (!session)
        return NULL;
    session->run = g_steal_pointer(&run);
    session->journal = g_steal_pointer(&journal);
    ns_session_say(session, "resuming %s: %s", session->run->id, session->run->suite);
    return take_over(session, state, error) ? carry_out(session) : NULL;
}
