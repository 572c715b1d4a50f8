/* Any output gives a cause with a message, or finite figures that include the main one. */
#include "../unit/planning.h"
#include "fuzz.h"
#include "judge/judge.h"
#include "util/array.h"

#include <math.h>

static const char *const suites[] = {
    "tests: {osu: latency, sizes: {from: 1, to: 4}, expect: {metric: latency, max: 5}}",
    "tests: {osu: ibarrier}",
    "tests: {osu: mbw_mr, sizes: 1, variant: cuda}",
    "tests: {builtin: latency}",
    "tests: {builtin: rdma-bandwidth, expect: {metric: bandwidth, baseline: peers}}",
    "tests: {command: x, require: a, metrics: {m: {regex: '^(?<size>\\S+) +(\\S+)', pick: mean, unit: us}}}",
};

static void read_as(const Planning *planning, const char *text, int status)
{
    NsResult *result = planned_at(planning, 0)->result;
    NsAttempt *attempt = extract_text(planning, text, text, (NsOutcome){.status = status}, NULL);

    g_assert_true(attempt->status == NS_PASS ? status == 0 && attempt->metrics->len > 0
                                             : attempt->message != NULL);
    NS_EACH_VALUE (const NsMetric, metric, attempt->metrics)
        g_assert_true(isfinite(metric->value));
    g_ptr_array_add(result->attempts, attempt);
    ns_judge_case(result);
    g_ptr_array_set_size(result->attempts, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Planning *plannings[G_N_ELEMENTS(suites)];
    g_autofree char *text = g_strndup((const char *)data, size);

    for (size_t i = 0; i < G_N_ELEMENTS(suites); i++) {
        if (!plannings[i])
            plannings[i] = plan_text(suites[i], 2, NULL);
        read_as(plannings[i], text, size % 8 == 0);
    }
    return 0;
}
