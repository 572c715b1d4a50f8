#include "model/run.h"

#include "util/array.h"
#include "util/words.h"

const char *const ns_suspect_kind_names[] = {"node", "device", "pair", "switch", NULL};

static void suspect_free(gpointer data)
{
    NsSuspect *suspect = data;

    ns_hostlist_free(suspect->hosts);
    g_free(suspect->evidence);
    g_free(suspect);
}

NsRun *ns_run_new(void)
{
    NsRun *run = g_new0(NsRun, 1);

    run->facts = json_object();
    run->untested = g_array_new(FALSE, FALSE, sizeof(NsUntested));
    run->results = g_ptr_array_new_with_free_func((GDestroyNotify)ns_result_free);
    run->suspects = g_ptr_array_new_with_free_func(suspect_free);
    run->notes = ns_words_new();
    return run;
}

void ns_run_free(NsRun *run)
{
    if (!run)
        return;
    g_free(run->id);
    g_free(run->suite);
    g_free(run->site);
    g_free(run->launcher);
    g_free(run->version);
    g_free(run->stop_message);
    ns_hostlist_free(run->hosts);
    json_decref(run->facts);
    g_array_unref(run->untested);
    g_ptr_array_unref(run->results);
    g_free(run->folder);
    g_ptr_array_unref(run->suspects);
    g_ptr_array_unref(run->notes);
    g_clear_pointer(&run->trends, g_array_unref);
    g_free(run);
}

NsSuspect *ns_run_add_suspect(NsRun *run, NsSuspectKind kind, const NsHostlist *hosts, const char *evidence,
                              ...)
{
    NsSuspect *suspect = g_new0(NsSuspect, 1);
    va_list args;

    suspect->kind = kind;
    suspect->hosts = ns_hostlist_copy(hosts);
    va_start(args, evidence);
    suspect->evidence = g_strdup_vprintf(evidence, args);
    va_end(args);
    g_ptr_array_add(run->suspects, suspect);
    return suspect;
}

NsTally ns_run_tally(const NsRun *run)
{
    NsTally tally = {0};

    NS_EACH (const NsResult, result, run->results) {
        gboolean warned = FALSE, learning = FALSE;

        NS_EACH_VALUE (const NsCheck, check, result->checks) {
            warned |= check->warn && !check->ok;
            learning |= check->learning;
        }
        tally.statuses[result->status]++;
        tally.unlimited += result->status == NS_PASS && !ns_result_had_limit(result);
        tally.warned += warned;
        tally.learning += learning;
    }
    return tally;
}

NsStatus ns_run_verdict(const NsRun *run)
{
    const NsTally tally = ns_run_tally(run);

    if (tally.statuses[NS_FAIL])
        return NS_FAIL;
    return tally.statuses[NS_ERRORED] || !tally.statuses[NS_PASS] ? NS_ERRORED : NS_PASS;
}

int ns_run_exit_status(const NsRun *run)
{
    static const int statuses[] = {
        [NS_PASS] = NS_EXIT_PASS, [NS_FAIL] = NS_EXIT_FAIL, [NS_ERRORED] = NS_EXIT_ERROR};

    return statuses[ns_run_verdict(run)];
}
