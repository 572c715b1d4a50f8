/* The verdict on one case. */
#include "judge/assess.h"
#include "judge/judge.h"
#include "util/array.h"
#include "util/stats.h"
#include "util/text.h"
#include "util/units.h"

#include <math.h>
#include <string.h>

enum { MISSES_SHOWN = 3 };

GPtrArray *ns_judge_counted_attempts(const NsResult *result)
{
    const NsAttempt *last = ns_result_last(result);
    GPtrArray *counted = g_ptr_array_new();

    NS_EACH (NsAttempt, attempt, result->attempts) {
        const gboolean made_up_for =
            attempt->cause == NS_CAUSE_INTERRUPTED || (!attempt->argv && attempt->status != NS_PASS);
        const gboolean superseded = attempt->status == NS_PASS && attempt->shared && !last->shared;

        if (attempt == last || !(made_up_for || superseded))
            g_ptr_array_add(counted, attempt);
    }
    return counted;
}

/* Adds each row that any attempt gave, so that one that later attempts lack is still judged. */
static void take_medians(NsResult *result, const GPtrArray *attempts)
{
    g_autofree double *values = g_new(double, attempts->len);

    NS_EACH (const NsAttempt, attempt, attempts) {
        NS_EACH_VALUE (const NsMetric, row, attempt->metrics) {
            NsMetric median = *row;
            gsize count = 0;

            if (attempt_index > 0 && ns_metrics_find_like(result->metrics, row, row_index))
                continue;
            NS_EACH (const NsAttempt, other, attempts) {
                const NsMetric *same = ns_metrics_find_like(other->metrics, row, row_index);

                if (same)
                    values[count++] = same->value;
            }
            median.value = ns_median(values, count);
            g_array_append_val(result->metrics, median);
        }
    }
}

/* A stored run may be judged again under a suite that gives a command's metric another unit. */
static gboolean convert_bound(const NsLimit *limit, const NsMetric *metric, double *bound)
{
    return isnan(*bound) || !limit->unit || strcmp(limit->unit, metric->unit) == 0 ||
           ns_quantity_convert(*bound, limit->unit, metric->unit, bound, NULL);
}

static void check_row(NsResult *result, const NsLimit *limit, const NsMetric *metric)
{
    NsCheck check = {
        .metric = *metric, .kind = limit->kind, .min = NAN, .max = NAN, .centre = NAN, .warn = limit->warn};
    const NsBaseline *baseline = ns_result_baseline(result, metric, limit->kind, limit->warn);

    if (limit->kind == NS_LIMIT_FIXED) {
        check.min = limit->min;
        check.max = limit->max;
        if (!convert_bound(limit, metric, &check.min) || !convert_bound(limit, metric, &check.max)) {
            ns_result_blame(result, NS_CAUSE_OUTPUT, "%s was measured in '%s', and its limit is in '%s'",
                            metric->name, metric->unit, limit->unit);
            return;
        }
    } else if (baseline && baseline->state == NS_BASELINE_READY) {
        check.min = baseline->min;
        check.max = baseline->max;
        check.centre = baseline->centre;
    } else if (baseline ? baseline->state == NS_BASELINE_LEARNING : limit->kind == NS_LIMIT_PEERS) {
        check.learning = TRUE;
    } else {
        g_autofree char *label = ns_metric_label(metric);

        if (baseline && baseline->note)
            ns_result_blame(result, NS_CAUSE_BASELINE, "%s", baseline->note);
        else
            ns_result_blame(result, NS_CAUSE_BASELINE, "%s has no baseline to be judged by", label);
        return;
    }
    check.ok = !(metric->value < check.min) && !(metric->value > check.max);
    g_array_append_val(result->checks, check);
}

static void check_limit(NsResult *result, const NsLimit *limit)
{
    gboolean covered = FALSE;

    NS_EACH_VALUE (const NsMetric, metric, result->metrics) {
        if (ns_limit_covers(limit, metric)) {
            covered = TRUE;
            check_row(result, limit, metric);
        }
    }
    if (!covered) {
        g_autofree char *label =
            ns_metric_label(&(NsMetric){.name = limit->metric, .size = limit->size, .device = limit->device});

        ns_result_blame(result, NS_CAUSE_OUTPUT, "the output gives no %s, which has a limit to meet", label);
    }
}

/* Returns the first miss of the given severity, or NULL, and describes them all in text. */
static const NsCheck *describe_misses(const NsResult *result, gboolean warn, GString *text)
{
    const NsCheck *first = NULL;
    guint misses = 0;

    NS_EACH_VALUE (const NsCheck, check, result->checks) {
        if (check->ok || check->warn != warn || ++misses > MISSES_SHOWN)
            continue;

        g_autofree char *description = ns_check_describe(check);
        g_string_append_printf(text, "%s%s", first ? "; " : "", description);
        first = first ? first : check;
    }
    if (misses > MISSES_SHOWN)
        g_string_append_printf(text, "; and %u more", misses - MISSES_SHOWN);

    const NsBaseline *baseline = first ? ns_result_baseline(result, &first->metric, first->kind, warn) : NULL;
    if (baseline && baseline->note)
        g_string_append_printf(text, "; %s", baseline->note);
    return first;
}

static void check_limits(NsResult *result)
{
    static const NsCause causes[] = {[NS_LIMIT_FIXED] = NS_CAUSE_THRESHOLD,
                                     [NS_LIMIT_HISTORY] = NS_CAUSE_REGRESSION,
                                     [NS_LIMIT_PEERS] = NS_CAUSE_OUTLIER};
    g_autoptr(GString) text = g_string_new(NULL);

    NS_EACH_VALUE (const NsLimit, limit, result->spec.limits)
        check_limit(result, limit);

    /* A figure that is known to be bad outweighs one that could not be judged. */
    const NsCheck *miss = describe_misses(result, FALSE, text);
    if (miss)
        ns_result_blame(result, causes[miss->kind], "%s", text->str);
    else if (result->status == NS_PASS && describe_misses(result, TRUE, text))
        ns_result_blame(result, NS_CAUSE_NONE, "%s", text->str);
}

static void clear_verdict(NsResult *result)
{
    g_clear_pointer(&result->message, g_free);
    g_clear_pointer(&result->metrics, g_array_unref);
    g_clear_pointer(&result->checks, g_array_unref);
    result->metrics = ns_metrics_new();
    result->checks = g_array_new(FALSE, FALSE, sizeof(NsCheck));
    result->status = NS_PASS;
    result->cause = NS_CAUSE_NONE;
}

void ns_judge_case(NsResult *result)
{
    g_autoptr(GPtrArray) attempts = ns_judge_counted_attempts(result);
    const NsAssessor *assessor = ns_assessor_for(result);

    clear_verdict(result);
    if (attempts->len == 0)
        ns_result_blame(result, NS_CAUSE_INTERRUPTED, "the run ended before this case");
    NS_EACH (const NsAttempt, attempt, attempts) {
        if (attempt->status != NS_PASS) {
            ns_result_blame(result, attempt->cause, "%s", attempt->message ? attempt->message : "");
            result->status = attempt->status;
            /* What could be measured a moment ago is not absent. */
            if (attempt->status == NS_SKIP && attempt_index > 0)
                ns_result_blame(result, NS_CAUSE_RESOURCES, "%s", result->message);
            break;
        }
    }
    if (result->status == NS_PASS) {
        take_medians(result, attempts);
        check_limits(result);
    }
    if (assessor)
        assessor->assess(result);
}
