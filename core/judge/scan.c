#include "judge/scan.h"

#include "judge/judge.h"
#include "scan/details.h"
#include "scan/summary.h"
#include "scan/verdict.h"
#include "util/array.h"
#include "util/words.h"

#include <math.h>

enum { SUSPECTS_SHOWN = 3 };

static NsRun *suspects_of(const NsScan *scan)
{
    NsRun *found = ns_run_new();

    ns_scan_name_suspects(scan, found);
    return found;
}

NsScan *ns_deciding_scan(const NsResult *result)
{
    g_autoptr(GPtrArray) attempts = ns_judge_counted_attempts(result);
    NsScan *latest[2] = {NULL, NULL};
    guint votes[2] = {0, 0};

    NS_EACH (const NsAttempt, attempt, attempts) {
        NsScan *scan = ns_scan_from_details(result, attempt);
        g_autoptr(NsRun) found = scan && attempts->len > 1 ? suspects_of(scan) : NULL;
        const gboolean bad = found && found->suspects->len;

        if (!scan)
            continue;
        /* Wrong data or a hang is no noise, and cannot be outvoted. */
        if (ns_scan_had_fault(scan)) {
            ns_scan_free(latest[FALSE]);
            ns_scan_free(latest[TRUE]);
            return scan;
        }
        ns_scan_free(latest[bad]);
        latest[bad] = scan;
        votes[bad]++;
    }

    const gboolean bad = votes[TRUE] >= votes[FALSE];
    ns_scan_free(latest[!bad]);
    return latest[bad];
}

static void add_check(NsResult *result, const NsScanEvidence *evidence)
{
    const NsYardstick *yardstick = &evidence->yardsticks[NS_SENDING];
    const NsMetric *row = ns_metrics_find(result->metrics, "bandwidth", NS_NO_SIZE, evidence->fabric->rail);

    if (!row || evidence->fabric->ends == 2)
        return;

    NsCheck check = {*row, NS_LIMIT_PEERS,    yardstick->centre * yardstick->ratio,
                     NAN,  yardstick->centre, .ok = FALSE};
    check.metric.value = ns_evidence_worst(evidence, NS_SENDING);
    check.ok = check.metric.value >= check.min;
    g_array_append_val(result->checks, check);
}

static void blame_suspects(NsResult *result, const GPtrArray *suspects)
{
    g_autoptr(GString) text = g_string_new(NULL);

    NS_EACH (const NsSuspect, suspect, suspects) {
        g_autofree char *hosts = ns_hostlist_format(suspect->hosts);

        if (suspect_index == SUSPECTS_SHOWN) {
            g_string_append_printf(text, ", and %u more", suspects->len - SUSPECTS_SHOWN);
            break;
        }
        g_string_append_printf(text, "%s%s %s%s%s", text->len ? ", " : "",
                               ns_suspect_kind_names[suspect->kind], suspect->name ? suspect->name : "",
                               suspect->name ? " of " : "", hosts);
        if (suspects->len == 1)
            g_string_append_printf(text, " (%s)", suspect->evidence);
    }
    /* Whatever else went wrong stays in the message. */
    if (result->status != NS_PASS && result->message)
        g_string_append_printf(text, "; %s", result->message);
    ns_result_blame(result, NS_CAUSE_OUTLIER, "suspect%s: %s", suspects->len > 1 ? "s" : "", text->str);
}

static void assess(NsResult *result)
{
    g_autoptr(NsScan) scan = ns_deciding_scan(result);

    if (!scan) {
        if (result->status == NS_PASS)
            ns_result_blame(result, NS_CAUSE_OUTPUT, "the run holds no record of the scan's pairs");
        return;
    }
    if (result->cause == NS_CAUSE_INTERRUPTED)
        return;

    g_autoptr(GPtrArray) all = ns_evidence_of(scan);
    g_autoptr(NsRun) found = suspects_of(scan);
    g_autofree char *gap = ns_scan_gap(scan, all);
    NS_EACH (const NsScanEvidence, evidence, all)
        add_check(result, evidence);
    if (gap && scan->finished && result->status != NS_FAIL)
        ns_result_blame(result, NS_CAUSE_RESOURCES, "%s", gap);
    if (found->suspects->len)
        blame_suspects(result, found->suspects);
}

static void name_suspects(const NsResult *result, NsRun *run)
{
    g_autoptr(NsScan) scan = ns_deciding_scan(result);

    if (!scan || result->cause == NS_CAUSE_INTERRUPTED)
        return;

    g_autoptr(GPtrArray) all = ns_evidence_of(scan), sentences = ns_words_new();
    ns_scan_name_suspects(scan, run);
    ns_scan_describe(scan, all, sentences);
    NS_EACH (const char, sentence, sentences)
        ns_words_addf(run->notes, "%s: %s", result->spec.id, sentence);
}

const NsAssessor ns_scan_assessor = {"scan", assess, name_suspects};
