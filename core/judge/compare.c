#include "judge/compare.h"

#include "judge/baseline.h"
#include "model/shape.h"
#include "util/array.h"
#include "util/units.h"

#include <math.h>
#include <string.h>

const char *const ns_diff_kind_names[] = {"worse", "fails",  "unmeasured", "missing", "reshaped", "changed",
                                          "added", "mended", "better",     "same",    NULL};

double ns_relative_change(double before, double after)
{
    return after == before ? 0 : (after - before) / fabs(before);
}

static NsDifference difference_of(NsDiffKind kind, const NsResult *result, const NsMetric *row)
{
    return (NsDifference){kind, result->spec.id, row, NAN, NAN, NAN, NAN, NULL};
}

static void add(NsComparison *comparison, NsDifference difference)
{
    g_array_append_val(comparison->differences, difference);
    comparison->counts[difference.kind]++;
}

static void add_case(NsComparison *comparison, NsDiffKind kind, const NsResult *result, const char *message)
{
    NsDifference difference = difference_of(kind, result, NULL);

    difference.message = g_intern_string(message);
    add(comparison, difference);
}

/* Returns NAN if the row had no baseline. */
static double learnt_tolerance(const NsResult *result, const NsMetric *row)
{
    const NsBaseline *baseline = ns_result_baseline(result, row, NS_LIMIT_HISTORY, FALSE);

    if (!baseline || baseline->state != NS_BASELINE_READY || baseline->centre == 0)
        return NAN;
    return ns_baseline_margin(baseline) / fabs(baseline->centre);
}

static NsDiffKind kind_of_change(double change, double tolerance, NsBetter better)
{
    if (fabs(change) <= tolerance)
        return NS_DIFF_SAME;
    if (better == NS_BETTER_UNKNOWN)
        return NS_DIFF_CHANGED;
    return (change > 0) == (better == NS_BETTER_HIGHER) ? NS_DIFF_BETTER : NS_DIFF_WORSE;
}

/* Returns the row's namesake in the result, and its value in the row's unit; or NULL. */
static const NsMetric *counterpart(const NsResult *result, const NsMetric *row, double *value)
{
    const NsMetric *other = ns_metrics_find(result->metrics, row->name, row->size, row->device);

    if (other && strcmp(other->unit, row->unit) == 0) {
        *value = other->value;
        return other;
    }
    return other && ns_quantity_convert(other->value, other->unit, row->unit, value, NULL) ? other : NULL;
}

static void compare_rows(NsComparison *comparison, const NsResult *before, const NsResult *after,
                         double tolerance)
{
    NS_EACH_VALUE (const NsMetric, row, after->metrics) {
        NsDifference difference = difference_of(NS_DIFF_ADDED, after, row);

        difference.after = row->value;
        if (counterpart(before, row, &difference.before)) {
            const double learnt = learnt_tolerance(after, row);

            difference.tolerance = !isnan(tolerance) ? tolerance
                                   : !isnan(learnt)  ? learnt
                                                     : NS_DEFAULT_TOLERANCE;
            difference.change = ns_relative_change(difference.before, difference.after);
            difference.kind = kind_of_change(difference.change, difference.tolerance, row->better);
            comparison->compared++;
        }
        add(comparison, difference);
    }
    NS_EACH_VALUE (const NsMetric, row, before->metrics) {
        NsDifference difference = difference_of(NS_DIFF_MISSING, before, row);
        double unused = 0;

        difference.before = row->value;
        if (!counterpart(after, row, &unused))
            add(comparison, difference);
    }
}

/* The switches are left out: whoever compares two runs may want to see just what they cost. */
static const char *shape_in(const NsRun *run, const NsResult *result)
{
    const NsShape shape = ns_shape_of(run, result);

    return ns_shape_text_anywhere(&shape);
}

static void compare_measured(NsComparison *comparison, const NsResult *before, const NsResult *after,
                             double tolerance)
{
    const char *then = shape_in(comparison->before, before), *now = shape_in(comparison->after, after);
    const guint worse = comparison->counts[NS_DIFF_WORSE];

    if (then != now) {
        g_autofree char *message = g_strconcat(then, " -> ", now, NULL);

        add_case(comparison, NS_DIFF_RESHAPED, after, message);
        if (before->status != NS_FAIL && after->status == NS_FAIL)
            add_case(comparison, NS_DIFF_FAILS, after, after->message);
        return;
    }
    compare_rows(comparison, before, after, tolerance);
    if (before->status != NS_FAIL && after->status == NS_FAIL && comparison->counts[NS_DIFF_WORSE] == worse)
        add_case(comparison, NS_DIFF_FAILS, after, after->message);
}

static void compare_case(NsComparison *comparison, const NsResult *before, const NsResult *after,
                         double tolerance)
{
    const gboolean was = ns_result_measured(before), is = ns_result_measured(after);

    if (was && is)
        compare_measured(comparison, before, after, tolerance);
    else if (is && after->status != NS_FAIL)
        add_case(comparison, before->status == NS_SKIP ? NS_DIFF_ADDED : NS_DIFF_MENDED, after, NULL);
    else if (after->status == NS_FAIL && before->cause != after->cause)
        add_case(comparison, NS_DIFF_FAILS, after, after->message);
    else if (after->status == NS_ERRORED && (was || before->status != NS_ERRORED))
        add_case(comparison, NS_DIFF_UNMEASURED, after, after->message);
    else if (was)
        add_case(comparison, NS_DIFF_MISSING, after, after->message);
}

static NsDiffKind kind_of_new_case(const NsResult *result)
{
    if (result->status == NS_FAIL)
        return NS_DIFF_FAILS;
    return result->status == NS_ERRORED ? NS_DIFF_UNMEASURED : NS_DIFF_ADDED;
}

static int worst_first(gconstpointer a, gconstpointer b)
{
    const NsDifference *x = a, *y = b;

    if (x->kind != y->kind)
        return x->kind < y->kind ? -1 : 1;
    return (fabs(x->change) < fabs(y->change)) - (fabs(x->change) > fabs(y->change));
}

NsComparison *ns_compare(const NsRun *before, const NsRun *after, double tolerance)
{
    NsComparison *comparison = g_new0(NsComparison, 1);
    g_autoptr(GHashTable) unmatched = g_hash_table_new(g_str_hash, g_str_equal);

    comparison->before = before;
    comparison->after = after;
    comparison->differences = g_array_new(FALSE, FALSE, sizeof(NsDifference));
    NS_EACH (NsResult, result, before->results)
        g_hash_table_insert(unmatched, result->spec.id, result);
    NS_EACH (const NsResult, result, after->results) {
        const NsResult *former = g_hash_table_lookup(unmatched, result->spec.id);

        if (former)
            compare_case(comparison, former, result, tolerance);
        else
            add_case(comparison, kind_of_new_case(result), result, result->message);
        g_hash_table_remove(unmatched, result->spec.id);
    }
    NS_EACH (const NsResult, result, before->results)
        if (g_hash_table_contains(unmatched, result->spec.id))
            add_case(comparison, NS_DIFF_MISSING, result, NULL);
    g_array_sort(comparison->differences, worst_first);
    return comparison;
}

void ns_comparison_free(NsComparison *comparison)
{
    g_array_unref(comparison->differences);
    g_free(comparison);
}

guint ns_comparison_regressions(const NsComparison *comparison)
{
    return comparison->counts[NS_DIFF_WORSE] + comparison->counts[NS_DIFF_FAILS];
}

int ns_comparison_exit_status(const NsComparison *comparison)
{
    if (ns_comparison_regressions(comparison))
        return NS_EXIT_FAIL;
    return comparison->counts[NS_DIFF_UNMEASURED] || !comparison->compared ? NS_EXIT_ERROR : NS_EXIT_PASS;
}
