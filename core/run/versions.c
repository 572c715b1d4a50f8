#include "run/versions.h"

#include "run/command.h"
#include "site/node_facts.h"
#include "util/array.h"
#include "util/process.h"
#include "util/words.h"

#include <string.h>

enum { TIMEOUT_SECONDS = 30, LONG_RUN_SECONDS = 10 };

/* Whatever the nodes did print counts, even if the launch failed. */
static void ask(NsSession *session, const char *const *argv)
{
    g_autoptr(NsProcess) process =
        ns_process_run(&(NsProcessSpec){.argv = argv, .timeout = TIMEOUT_SECONDS}, NULL);

    if (!process)
        return;
    ns_node_facts_parse(ns_process_outcome(process)->output[NS_STDOUT]->str, session->run->facts);
    ns_journal_facts(session->journal, session->run);
}

static void ask_nodes(NsSession *session)
{
    g_autoptr(NsHostlist) alive = ns_hostlist_without(session->pool->hosts, session->lost);

    if (ns_hostlist_count(alive)) {
        g_auto(GStrv) argv = ns_command_on_hosts(session, alive, ns_node_facts_argv);

        ask(session, NS_WORDS(argv));
    }
}

static gboolean nodes_are_held(NsSession *session)
{
    return session->journal && !ns_session_stopped(session) && !session->pool->problem &&
           (!session->pool->needs_allocation || session->pool->job_id);
}

static gboolean only_here(const NsSession *session)
{
    return session->pool->only_here || !session->choice.launcher->program;
}

static gboolean on_a_node(const NsSession *session)
{
    const char *name = g_get_host_name();
    g_autofree char *short_name = g_strndup(name, strcspn(name, "."));

    return session->pool->state == NS_HOSTS_KNOWN && (ns_hostlist_contains(session->pool->hosts, name) ||
                                                      ns_hostlist_contains(session->pool->hosts, short_name));
}

static gboolean uses_history(const NsSession *session)
{
    NS_EACH (const NsResult, result, session->run->results)
        if (ns_result_has_limit_of(result, NS_LIMIT_HISTORY))
            return TRUE;
    return FALSE;
}

void ns_versions_before_cases(NsSession *session)
{
    if (!nodes_are_held(session))
        return;
    if (!only_here(session) && uses_history(session))
        ask_nodes(session);
    else if (only_here(session) || on_a_node(session))
        ask(session, ns_node_facts_argv);
}

void ns_versions_after_cases(NsSession *session, double seconds_taken)
{
    if (seconds_taken >= LONG_RUN_SECONDS && nodes_are_held(session) && !only_here(session) &&
        !uses_history(session))
        ask_nodes(session);
}
