#include "run/attempts.h"

#include "judge/judge.h"
#include "run/driver.h"
#include "run/fixtures.h"
#include "util/array.h"
#include "util/error.h"

static NsAttempt *prevented(NsCause cause, gboolean skipped, const char *why)
{
    NsAttempt *attempt = ns_attempt_new();

    ns_attempt_blame(attempt, cause, "%s", why);
    if (skipped) {
        attempt->status = NS_SKIP;
        attempt->cause = NS_CAUSE_NONE;
    }
    return attempt;
}

const NsHostlist *ns_attempt_hosts(const NsResult *result)
{
    NS_EACH (const NsAttempt, attempt, result->attempts)
        if (attempt->status == NS_PASS && ns_hostlist_count(attempt->hosts) == result->spec.nodes)
            return attempt->hosts;
    return result->spec.hosts;
}

/* Returns why the nodes that remain will not do, or NULL. */
static char *shortage(const NsSession *session, const NsPlanned *planned)
{
    const NsCase *spec = &planned->result->spec;
    const NsHostlist *pool = session->pool->hosts, *own = ns_attempt_hosts(planned->result);
    const guint remaining = ns_hostlist_count(pool) - ns_hostlist_count(session->lost);
    const guint needed = ns_driver_for(planned) ? MIN(spec->nodes, 2) : spec->nodes;

    for (guint i = 0; i < ns_hostlist_count(own); i++) {
        const char *host = ns_hostlist_get(own, i);

        if (!ns_hostlist_contains(pool, host) || ns_hostlist_contains(session->lost, host))
            return g_strdup_printf("the node %s is down, or no longer in the job", host);
    }
    if (needed <= remaining)
        return NULL;

    g_autofree char *lost = ns_hostlist_format(session->lost);
    return g_strdup_printf("it needs %u nodes and only %u remain%s%s", spec->nodes, remaining,
                           *lost ? " after the loss of " : "", lost);
}

NsAttempt *ns_attempt_prevented(NsSession *session, const NsPlanned *planned)
{
    const NsTest *test = planned->test;

    if (planned->obstacle)
        return prevented(NS_CAUSE_RESOURCES, planned->skipped, planned->obstacle);

    const GError *failure = ns_fixtures_failure(session, planned);
    if (failure)
        return prevented(NS_CAUSE_FIXTURE, test->optional && failure->code == NS_ERROR_ABSENT,
                         failure->message);

    const gboolean threads = test->kind == NS_KIND_BUILTIN && session->request.runner;
    if (!session->choice.launcher->program && planned->result->spec.tasks > 1 && !threads)
        return prevented(NS_CAUSE_RESOURCES, test->optional,
                         "the launcher 'local' starts only one task; install MPI's mpirun, or name another "
                         "with --launcher");

    g_autofree char *why = shortage(session, planned);
    return why ? prevented(NS_CAUSE_RESOURCES, FALSE, why) : NULL;
}

static gboolean missed(const NsResult *result)
{
    NS_EACH_VALUE (const NsCheck, check, result->checks)
        if (!check->ok)
            return TRUE;
    return result->status == NS_FAIL;
}

NsNext ns_attempt_next(const NsPlanned *planned)
{
    const NsResult *result = planned->result;
    const NsAttempt *last = ns_result_last(result);
    g_autoptr(GPtrArray) counted = ns_judge_counted_attempts(result);
    const guint repeat = planned->test->repeat;

    if (last->status != NS_PASS)
        return NS_NEXT_NOTHING;
    if (counted->len < repeat)
        return NS_NEXT_AGAIN;
    if (last->shared)
        return missed(result) ? NS_NEXT_ALONE : NS_NEXT_NOTHING;

    const gboolean confirming = counted->len > repeat || missed(result);
    return confirming && counted->len < repeat + ns_planned_confirmations(planned) ? NS_NEXT_AGAIN
                                                                                   : NS_NEXT_NOTHING;
}

NsNext ns_attempt_settle(NsSession *session, const NsPlanned *planned, NsAttempt *attempt)
{
    NsResult *result = planned->result;
    /* `resume` tries these again: the user may have mended the build or brought the nodes back. */
    const gboolean open = attempt->cause == NS_CAUSE_INTERRUPTED ||
                          (attempt->status == NS_ERRORED && !attempt->argv && !planned->obstacle);

    if (attempt->status == NS_SKIP)
        attempt->cause = NS_CAUSE_NONE;
    g_ptr_array_add(result->attempts, attempt);
    if (attempt->status == NS_PASS && session->history && ns_result_has_limit_of(result, NS_LIMIT_HISTORY))
        ns_history_attach(session->history, result);
    ns_judge_case(result);

    const NsNext next = ns_attempt_next(planned);
    result->finished = next == NS_NEXT_NOTHING && !open;
    ns_journal_attempt(session->journal, result);
    /* A result that the run's folder lacks must not count, or `run` and `report` would disagree. */
    if (ns_journal_failure(session->journal)) {
        result->finished = FALSE;
        ns_attempt_blame(attempt, NS_CAUSE_INTERRUPTED, "%s", ns_journal_failure(session->journal)->message);
        ns_judge_case(result);
        return NS_NEXT_NOTHING;
    }
    return next;
}
