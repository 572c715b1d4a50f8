/* The verdict on a whole run. */
#include "judge/assess.h"
#include "judge/judge.h"
#include "judge/peers.h"
#include "judge/suspects.h"
#include "util/array.h"
#include "util/words.h"

/* What was measured so far stays in the attempts, but is no verdict. */
static void mark_unfinished(NsResult *result, const NsRun *run)
{
    const NsAttempt *last = ns_result_last(result);

    if (last && last->status != NS_PASS && (last->argv || !run->stop_cause))
        return;
    g_array_set_size(result->metrics, 0);
    g_array_set_size(result->checks, 0);
    if (run->stop_cause)
        ns_result_blame(result, run->stop_cause, "%s", run->stop_message);
    else
        ns_result_blame(result, NS_CAUSE_INTERRUPTED,
                        "the run was killed, or is still going; `netsuite resume %s` finishes it",
                        run->id ? run->id : "last");
}

GPtrArray *ns_judge_untested(const NsRun *run)
{
    g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);
    GPtrArray *texts = ns_words_new();

    NS_EACH_VALUE (const NsUntested, node, run->untested) {
        if (!g_hash_table_add(told, (gpointer)(guintptr)node->reason))
            continue;

        g_autoptr(NsHostlist) hosts = ns_hostlist_new();
        NS_EACH_VALUE (const NsUntested, other, run->untested)
            if (other->reason == node->reason)
                ns_hostlist_add(hosts, other->host);
        ns_hostlist_sort(hosts);

        g_autofree char *names = ns_hostlist_format(hosts);
        ns_words_addf(texts, "%s (%s)", names, node->reason);
    }
    return texts;
}

static void judge_coverage(NsRun *run)
{
    const guint missing = run->untested->len;

    if (missing <= run->allow_missing)
        return;

    g_auto(GStrv) texts = ns_words_end(ns_judge_untested(run));
    g_autofree char *described = g_strjoinv(", ", texts);
    NsResult *result = ns_result_new();
    const char *name = g_intern_static_string("coverage");
    result->spec = (NsCase){.id = g_strdup(name),
                            .test = name,
                            .kind = NS_KIND_BUILTIN,
                            .benchmark = name,
                            .variant = g_intern_static_string("cpu"),
                            .nodes = missing,
                            .size = NS_NO_SIZE,
                            .hosts = ns_hostlist_new()};
    NS_EACH_VALUE (const NsUntested, node, run->untested)
        ns_hostlist_add(result->spec.hosts, node->host);
    result->finished = TRUE;
    ns_result_blame(result, NS_CAUSE_RESOURCES,
                    "%u node%s asked for and not tested: %s; --allow-missing %u accepts that", missing,
                    missing == 1 ? " was" : "s were", described, missing);
    g_ptr_array_add(run->results, result);
}

static NsHostlist *hosts_used(const NsRun *run)
{
    NsHostlist *used = ns_hostlist_new();

    NS_EACH (const NsResult, result, run->results)
        NS_EACH (const NsAttempt, attempt, result->attempts)
            ns_hostlist_add_all(used, attempt->hosts);
    return used;
}

/* The run stores the hosts that it was planned for, but `resume` may have been given others. A suite may also
 * need fewer nodes than the run has, and its pass says nothing of the rest. */
static void account_for_hosts(NsRun *run)
{
    g_autoptr(NsHostlist) used = hosts_used(run);
    g_autoptr(NsHostlist) later = ns_hostlist_without(used, run->hosts);
    g_autoptr(NsHostlist) idle = ns_hostlist_without(run->hosts, used);
    g_autofree char *later_names = ns_hostlist_format(later), *idle_names = ns_hostlist_format(idle);

    if (run->hosts && *later_names) {
        ns_words_addf(run->notes, "the run was resumed on other nodes than it began with: %s", later_names);
        ns_hostlist_free(run->hosts);
        run->hosts = g_steal_pointer(&used);
    } else if (*idle_names && ns_hostlist_count(used) && !run->stop_cause && run->ended) {
        ns_words_addf(run->notes, "no case ran on %s; 'each', or `netsuite scan`, covers every node",
                      idle_names);
    }
}

static void judge_case(NsResult *result, const NsRun *run)
{
    ns_judge_case(result);
    if (!result->finished)
        mark_unfinished(result, run);
}

void ns_judge_run(NsRun *run)
{
    NS_EACH (NsResult, result, run->results)
        judge_case(result, run);
    ns_peers_attach(run->results);
    NS_EACH (NsResult, result, run->results)
        if (ns_result_has_limit_of(result, NS_LIMIT_PEERS))
            judge_case(result, run);
    NS_EACH (const NsResult, result, run->results) {
        const NsAssessor *assessor = ns_assessor_for(result);

        if (assessor)
            assessor->name_suspects(result, run);
    }
    ns_suspects_from_cases(run);
    account_for_hosts(run);
    judge_coverage(run);
}
