/* Seeded nights through the product's baseline and judge. `-m slow` runs enough of them to quote. */
#include "judge/baseline.h"
#include "judge/judge.h"

#include <math.h>

#define METRICS 200
#define DRIFT_NIGHTS 15

typedef struct {
    const char *name;
    double (*noise)(GRand *rand); /* with a standard deviation of 1 */
    double sigma;
    NsBetter better;
    guint confirm;
    guint nights; /* of healthy history before anything is counted */
    /* What must hold: the share of healthy nights that fail, of drops caught at once, of drifts caught. */
    double false_alarms, drops, drifts;
} Scenario;

typedef struct {
    const Scenario *scenario;
    GRand *rand;
    GArray *samples;
} Metric;

static double normal(GRand *rand)
{
    const double radius = sqrt(-2 * log(1 - g_rand_double(rand)));

    return radius * cos(2 * G_PI * g_rand_double(rand));
}

/* Student's t with three degrees of freedom. */
static double heavy_tailed(GRand *rand)
{
    double squares = 0;

    for (int i = 0; i < 3; i++)
        squares += pow(normal(rand), 2);
    return normal(rand) / sqrt(squares);
}

static void measure(const Metric *metric, NsResult *result, NsMetric row)
{
    NsAttempt *attempt = ns_attempt_new();

    row.value *= 1 + metric->scenario->sigma * metric->scenario->noise(metric->rand);
    g_array_append_val(attempt->metrics, row);
    g_ptr_array_add(result->attempts, attempt);
    ns_judge_case(result);
}

/* One night on which the true figure is worse by `loss`. Tells whether the case failed. */
static gboolean night_fails(const Metric *metric, double loss)
{
    const NsBetter better = metric->scenario->better;
    const NsMetric row = {.name = g_intern_static_string("figure"),
                          .size = NS_NO_SIZE,
                          .value = 100 * (better == NS_BETTER_HIGHER ? 1 - loss : 1 + loss),
                          .unit = g_intern_static_string(""),
                          .better = better};
    const NsLimit limit = {row.name, NS_NO_SIZE, NULL, row.unit, NS_LIMIT_HISTORY, NAN, NAN, NAN, FALSE};
    const NsBaseline baseline = ns_baseline_learn(metric->samples, &row, limit.tolerance);
    g_autoptr(NsResult) result = ns_result_new();

    result->spec.limits = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof limit), &limit, 1);
    result->baselines = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof baseline), &baseline, 1);
    result->finished = TRUE;
    measure(metric, result, row);
    if (result->status == NS_FAIL)
        for (guint i = 0; i < metric->scenario->confirm; i++)
            measure(metric, result, row);
    g_assert_true(result->status == NS_PASS || result->cause == NS_CAUSE_REGRESSION);

    const NsSample sample = {.kind = result->status == NS_PASS ? NS_SAMPLE_GOOD : NS_SAMPLE_BAD,
                             .value = g_array_index(result->metrics, NsMetric, 0).value,
                             .centre = baseline.centre,
                             .behind = baseline.state == NS_BASELINE_READY ? baseline.samples : 0};
    g_array_prepend_val(metric->samples, sample);
    return result->status == NS_FAIL;
}

typedef struct {
    guint nights, failed_nights;
    guint trials, drops, drifts;
    guint drift_nights; /* summed over the drifts that were caught */
} Counts;

static void rewind_to(const Metric *metric, guint nights)
{
    g_array_remove_range(metric->samples, 0, metric->samples->len - nights);
}

static void try_faults(const Metric *metric, Counts *counts)
{
    const guint nights = metric->samples->len;

    counts->trials++;
    counts->drops += night_fails(metric, 0.10);
    rewind_to(metric, nights);
    for (guint night = 1; night <= DRIFT_NIGHTS; night++)
        if (night_fails(metric, 0.01 * night)) {
            counts->drifts++;
            counts->drift_nights += night;
            break;
        }
    rewind_to(metric, nights);
}

/* Each metric learns, meets both faults, forgets them, and goes on for some healthy nights. */
static void simulate_site(const Scenario *scenario, GRand *rand, guint healthy_nights, Counts *counts)
{
    g_autofree gboolean *failed = g_new0(gboolean, healthy_nights);

    for (guint i = 0; i < METRICS; i++) {
        g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(NsSample));
        const Metric metric = {scenario, rand, samples};

        for (guint night = 0; night < scenario->nights; night++)
            night_fails(&metric, 0);
        try_faults(&metric, counts);
        for (guint night = 0; night < healthy_nights; night++)
            failed[night] |= night_fails(&metric, 0);
    }
    for (guint night = 0; night < healthy_nights; night++)
        counts->failed_nights += failed[night];
    counts->nights += healthy_nights;
}

/* A rate seen in a short simulation may miss the true one by chance: this is three standard errors. */
static double chance(double rate, guint trials)
{
    return g_test_slow() ? 0 : 3 * sqrt(rate * (1 - rate) / trials);
}

static void test_scenario(gconstpointer data)
{
    const Scenario *scenario = data;
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    Counts counts = {0};

    for (guint site = 0; site < (g_test_slow() ? 100 : 3); site++)
        simulate_site(scenario, rand, 2 * scenario->nights, &counts);

    const double false_alarms = (double)counts.failed_nights / counts.nights;
    const double drops = (double)counts.drops / counts.trials, drifts = (double)counts.drifts / counts.trials;
    g_test_message(
        "%s: %.2f%% of %u healthy nights fail; of %u faults, %.1f%% of drops are caught at once and "
        "%.2f%% of drifts within %d nights (mean %.1f)",
        scenario->name, 100 * false_alarms, counts.nights, counts.trials, 100 * drops, 100 * drifts,
        DRIFT_NIGHTS, (double)counts.drift_nights / counts.drifts);
    g_assert_cmpfloat(false_alarms, <=,
                      scenario->false_alarms + chance(scenario->false_alarms, counts.nights));
    g_assert_cmpfloat(drops, >=, scenario->drops - chance(scenario->drops, counts.trials));
    g_assert_cmpfloat(drifts, >=, scenario->drifts - chance(scenario->drifts, counts.trials));
}

int main(int argc, char **argv)
{
    static const Scenario scenarios[] = {
        {"bandwidth", normal, 0.02, NS_BETTER_HIGHER, 2, 20, 0.01, 0.95, 0.999},
        {"latency", normal, 0.02, NS_BETTER_LOWER, 2, 20, 0.01, 0.95, 0.999},
        {"heavy-tails", heavy_tailed, 0.02, NS_BETTER_HIGHER, 2, 20, 0.03, 0.95, 0.999},
        {"heavy-tails-confirm-4", heavy_tailed, 0.02, NS_BETTER_HIGHER, 4, 20, 0.01, 0.95, 0.999},
        {"after-10-nights", normal, 0.02, NS_BETTER_HIGHER, 2, 10, 0.01, 0.90, 0.99},
        {"after-5-nights", normal, 0.02, NS_BETTER_HIGHER, 2, 5, 0.01, 0.85, 0.99},
        {"noise-of-3-percent", normal, 0.03, NS_BETTER_HIGHER, 2, 20, 0.10, 0.50, 0.90},
        {"noise-of-5-percent", normal, 0.05, NS_BETTER_HIGHER, 2, 20, 0.10, 0.05, 0.25},
    };

    g_test_init(&argc, &argv, NULL);
    for (guint i = 0; i < (g_test_slow() ? G_N_ELEMENTS(scenarios) : 3); i++) {
        g_autofree char *path = g_strconcat("/simulation/", scenarios[i].name, NULL);

        g_test_add_data_func(path, &scenarios[i], test_scenario);
    }
    return g_test_run();
}
