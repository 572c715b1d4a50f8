#include "model/result.h"

#include "util/array.h"

#include <string.h>

const char *const ns_status_names[] = {"pass", "fail", "error", "skip", NULL};
const char *const ns_cause_names[] = {"",          "threshold", "regression",  "outlier", "validation",
                                      "launch",    "crash",     "timeout",     "output",  "fixture",
                                      "resources", "baseline",  "interrupted", NULL};
const char *const ns_kind_names[] = {"osu", "command", "builtin", NULL};

static NsStatus status_of(NsCause cause)
{
    if (cause == NS_CAUSE_NONE)
        return NS_PASS;
    return cause < NS_CAUSE_LAUNCH ? NS_FAIL : NS_ERRORED;
}

/* The arguments may point into the old message. */
static G_GNUC_PRINTF(2, 0) void replace_message(char **message, const char *format, va_list args)
{
    char *text = g_strdup_vprintf(format, args);

    g_free(*message);
    *message = text;
}

NsAttempt *ns_attempt_new(void)
{
    NsAttempt *attempt = g_new0(NsAttempt, 1);

    attempt->metrics = ns_metrics_new();
    return attempt;
}

void ns_attempt_free(NsAttempt *attempt)
{
    if (!attempt)
        return;
    g_free(attempt->message);
    ns_hostlist_free(attempt->hosts);
    g_strfreev(attempt->argv);
    g_strfreev(attempt->env);
    g_free(attempt->folder);
    g_free(attempt->repeat);
    g_free(attempt->logs[0]);
    g_free(attempt->logs[1]);
    g_array_unref(attempt->metrics);
    json_decref(attempt->details);
    g_free(attempt);
}

void ns_attempt_blame(NsAttempt *attempt, NsCause cause, const char *format, ...)
{
    va_list args;

    attempt->status = status_of(cause);
    attempt->cause = cause;
    va_start(args, format);
    replace_message(&attempt->message, format, args);
    va_end(args);
}

NsResult *ns_result_new(void)
{
    NsResult *result = g_new0(NsResult, 1);

    result->spec.size = NS_NO_SIZE;
    result->attempts = g_ptr_array_new_with_free_func((GDestroyNotify)ns_attempt_free);
    /* Until it is judged, a case is no pass. */
    result->status = NS_ERRORED;
    result->cause = NS_CAUSE_INTERRUPTED;
    return result;
}

void ns_result_free(NsResult *result)
{
    if (!result)
        return;
    g_free(result->spec.id);
    ns_hostlist_free(result->spec.hosts);
    g_clear_pointer(&result->spec.limits, g_array_unref);
    g_ptr_array_unref(result->attempts);
    g_clear_pointer(&result->baselines, g_array_unref);
    g_free(result->message);
    g_clear_pointer(&result->metrics, g_array_unref);
    g_clear_pointer(&result->checks, g_array_unref);
    g_free(result);
}

void ns_result_blame(NsResult *result, NsCause cause, const char *format, ...)
{
    va_list args;

    result->status = status_of(cause);
    result->cause = cause;
    va_start(args, format);
    replace_message(&result->message, format, args);
    va_end(args);
}

const NsAttempt *ns_result_last(const NsResult *result)
{
    return ns_pointer_at(result->attempts, result->attempts->len - 1);
}

const NsHostlist *ns_result_hosts(const NsResult *result)
{
    const NsAttempt *last = ns_result_last(result);

    return last && last->hosts ? last->hosts : result->spec.hosts;
}

gboolean ns_result_had_limit(const NsResult *result)
{
    NS_EACH_VALUE (const NsCheck, check, result->checks)
        if (!check->learning && !check->warn)
            return TRUE;
    return FALSE;
}

gboolean ns_result_measured(const NsResult *result)
{
    return result->status == NS_PASS || result->cause == NS_CAUSE_BASELINE ||
           (result->status == NS_FAIL && result->cause != NS_CAUSE_VALIDATION);
}

const NsBaseline *ns_result_baseline(const NsResult *result, const NsMetric *row, NsLimitKind kind,
                                     gboolean warn)
{
    const NsBaseline *other = NULL;

    NS_EACH_VALUE (const NsBaseline, baseline, result->baselines) {
        if (baseline->kind != kind || baseline->size != row->size ||
            strcmp(baseline->metric, row->name) != 0 || g_strcmp0(baseline->device, row->device) != 0)
            continue;
        if (baseline->warn == warn)
            return baseline;
        other = baseline;
    }
    return other;
}

void ns_result_set_baseline(NsResult *result, const NsBaseline *baseline)
{
    const NsMetric row = {.name = baseline->metric, .size = baseline->size, .device = baseline->device};
    const NsBaseline *former = ns_result_baseline(result, &row, baseline->kind, baseline->warn);

    if (!result->baselines)
        result->baselines = g_array_new(FALSE, FALSE, sizeof(NsBaseline));

    NsBaseline *all = (void *)result->baselines->data;
    if (former && former->warn == baseline->warn)
        all[former - all] = *baseline;
    else
        g_array_append_vals(result->baselines, baseline, 1);
}

gboolean ns_case_selected(const char *id, const char *const *patterns)
{
    g_autofree char *fenced = g_strconcat("/", id, "/", NULL);

    for (const char *const *pattern = patterns; pattern && *pattern; pattern++) {
        g_autofree char *anywhere = g_strconcat("*/", *pattern, "/*", NULL);

        if (g_pattern_match_simple(anywhere, fenced))
            return TRUE;
    }
    return !patterns;
}

gboolean ns_result_has_limit_of(const NsResult *result, NsLimitKind kind)
{
    NS_EACH_VALUE (const NsLimit, limit, result->spec.limits)
        if (limit->kind == kind)
            return TRUE;
    return FALSE;
}
