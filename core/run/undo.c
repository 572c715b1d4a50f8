#include "run/undo.h"

#include "run/command.h"
#include "run/fixtures.h"
#include "suite/with.h"
#include "util/guard.h"
#include "util/process.h"
#include "util/words.h"

enum { UNDO_SECONDS = 60 };

/* session->changes maps the name of an undoing builtin to {"hosts": LIST, "runner": PATH}. */

static NsHostlist *hosts_of(const json_t *change)
{
    const char *text = ns_json_get_text(change, "hosts");
    NsHostlist *hosts = text ? ns_hostlist_parse(text, NULL) : NULL;

    return hosts ? hosts : ns_hostlist_new();
}

static char **undo_argv(const NsSession *session, const char *builtin, const json_t *change,
                        const NsHostlist *hosts)
{
    const char *runner = ns_json_get_text(change, "runner");

    return ns_command_on_hosts(session, hosts,
                               (const char *[]){runner ? runner : "netsuite-runner", builtin, NULL});
}

void ns_undo_record(NsSession *session, const NsPlanned *planned, const NsHostlist *hosts)
{
    const NsrBuiltin *builtin = planned->benchmark->builtin;

    if (!builtin || !builtin->undo ||
        g_strcmp0(ns_with_get(NS_WORDS(planned->test->words), builtin, builtin->undo_option), "true") != 0)
        return;

    g_autoptr(NsHostlist) all = hosts_of(json_object_get(session->changes, builtin->undo));
    ns_hostlist_add_all(all, hosts);

    g_autofree char *list = ns_hostlist_format(all);
    g_autofree char *runner = ns_fixtures_program(session, planned);
    json_t *change = json_pack("{ss so}", "hosts", list, "runner", ns_json_text(runner));
    g_auto(GStrv) argv = undo_argv(session, builtin->undo, change, all);

    ns_json_set(session->changes, builtin->undo, change);
    ns_journal_changes(session->journal, session->changes);
    ns_guard_set(NS_GUARD_UNDO, NS_WORDS(argv));
}

/* Leaves in `change` the hosts that it could not reach. Returns how many those are. */
static guint undo(NsSession *session, const char *builtin, json_t *change)
{
    g_autoptr(NsHostlist) hosts = hosts_of(change);
    g_autoptr(NsHostlist) alive = ns_hostlist_without(session->pool->hosts, session->lost);
    g_autoptr(NsHostlist) left = ns_hostlist_without(hosts, alive);
    g_autoptr(NsHostlist) reachable = ns_hostlist_without(hosts, left);

    if (ns_hostlist_count(reachable)) {
        g_auto(GStrv) argv = undo_argv(session, builtin, change, reachable);
        g_autoptr(NsProcess) process = ns_process_run(
            &(NsProcessSpec){.argv = NS_WORDS(argv), .timeout = UNDO_SECONDS, .outlasts_signal = TRUE}, NULL);

        if (!process || !ns_outcome_ok(ns_process_outcome(process)))
            ns_hostlist_add_all(left, reachable);
    }

    g_autofree char *list = ns_hostlist_format(left);
    g_autofree char *note = g_strdup_printf("`netsuite-runner %s` is still due on %s%s", builtin, list,
                                            session->journal ? "; `netsuite resume` tries again" : "");
    ns_json_set(change, "hosts", json_string(list));
    if (*list && !g_ptr_array_find_with_equal_func(session->run->notes, note, g_str_equal, NULL))
        ns_words_add(session->run->notes, note);
    return ns_hostlist_count(left);
}

void ns_undo_all(NsSession *session)
{
    if (json_object_size(session->changes) == 0)
        return;

    json_t *left = json_object(), *change = NULL;
    const char *builtin = NULL;

    json_object_foreach (session->changes, builtin, change)
        if (undo(session, builtin, change))
            json_object_set(left, builtin, change);
    json_decref(session->changes);
    session->changes = left;
    ns_journal_changes(session->journal, left);
    ns_guard_set(NS_GUARD_UNDO, NULL);
}
