#include "judge/baseline.h"

#include <math.h>

#define assert_near(a, b) g_assert_cmpfloat(fabs((a) - (b)), <, 1e-9)

static const NsMetric rate = {"rate", NS_NO_SIZE, NULL, 0, "MB/s", NS_BETTER_HIGHER};

static GArray *samples_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(NsSample));
}

static NsBaseline learn(const GArray *samples)
{
    return ns_baseline_learn(samples, &rate, NAN);
}

/* Judges a value on each of some nights, as a run does. Returns how many missed. */
static guint nights(GArray *samples, guint count, double value)
{
    guint misses = 0;

    for (guint i = 0; i < count; i++) {
        const NsBaseline baseline = learn(samples);
        const gboolean missed = ns_baseline_misses(&baseline, value);
        const NsSample sample = {missed ? NS_SAMPLE_BAD : NS_SAMPLE_GOOD, FALSE, value, baseline.centre,
                                 baseline.state == NS_BASELINE_READY ? baseline.samples : 0};

        g_array_prepend_val(samples, sample);
        misses += missed;
    }
    return misses;
}

static void add(GArray *samples, NsSample sample)
{
    g_array_prepend_val(samples, sample);
}

static void test_learning(void)
{
    g_autoptr(GArray) samples = samples_new();

    nights(samples, NS_LEARNING_RUNS - 1, 100);
    add(samples, (NsSample){.kind = NS_SAMPLE_BAD, .value = 1});
    g_assert_cmpint(learn(samples).state, ==, NS_BASELINE_LEARNING);
    g_assert_cmpuint(learn(samples).samples, ==, NS_LEARNING_RUNS - 1);
    nights(samples, 1, 100);
    g_assert_cmpint(learn(samples).state, ==, NS_BASELINE_READY);
    assert_near(learn(samples).min, 94);
    g_assert_true(isnan(learn(samples).max));
}

static void test_directions(void)
{
    const double values[] = {-10, -10};
    NsMetric row = rate;

    row.better = NS_BETTER_LOWER;
    g_assert_true(isnan(ns_baseline_of_values(values, 2, &row, 0.2).min));
    assert_near(ns_baseline_of_values(values, 2, &row, 0.2).max, -8);
    row.better = NS_BETTER_UNKNOWN;
    assert_near(ns_baseline_of_values(values, 1, &row, 0.2).min, -12);
    assert_near(ns_baseline_of_values(values, 1, &row, 0.2).max, -8);
    assert_near(ns_baseline_of_values((double[]){0, 0, 0}, 3, &row, NAN).max, 0);
}

static void test_noise(void)
{
    const double one_spike[] = {100, 101, 100, 99, 400, 100, 101, 99, 100, 100};
    const double noisy[] = {100, 108, 95, 103, 91, 106, 97, 100, 109, 94};
    const double wild[] = {100, 20, 180, 40, 160, 100, 10, 190};

    assert_near(ns_baseline_of_values(one_spike, G_N_ELEMENTS(one_spike), &rate, NAN).min, 94);
    g_assert_cmpfloat(ns_baseline_of_values(noisy, G_N_ELEMENTS(noisy), &rate, NAN).min, <, 85);
    assert_near(ns_baseline_of_values(wild, G_N_ELEMENTS(wild), &rate, NAN).min, 50);
}

static void test_regression_stays(void)
{
    g_autoptr(GArray) samples = samples_new();

    nights(samples, 5, 100);
    g_assert_cmpuint(nights(samples, 200, 90), ==, 200);
    /* Even when every good run has been removed. */
    g_array_set_size(samples, 1);
    g_assert_cmpuint(nights(samples, 1, 90), ==, 1);
    g_assert_cmpuint(nights(samples, 1, 100), ==, 0);
}

static void test_slow_drift(gconstpointer kept)
{
    g_autoptr(GArray) samples = samples_new();
    double value = 100;

    nights(samples, 10, value);
    while (!nights(samples, 1, value) && value > 50) {
        g_array_set_size(samples, MIN(samples->len, GPOINTER_TO_UINT(kept)));
        value -= 0.01;
    }
    g_assert_cmpfloat(value, >, 93.8);
}

static void test_lasting_gain(void)
{
    g_autoptr(GArray) samples = samples_new();

    nights(samples, 40, 100);
    nights(samples, NS_CENTRE_RUNS - 1, 120);
    assert_near(learn(samples).centre, 100);
    nights(samples, 1, 120);
    g_assert_cmpuint(nights(samples, 100, 100), ==, 100);
}

static void test_acceptance(void)
{
    g_autoptr(GArray) samples = samples_new();

    for (guint i = 0; i < 20; i++)
        nights(samples, 1, i % 2 ? 97 : 103);
    g_assert_cmpuint(nights(samples, 3, 10), ==, 3);
    add(samples, (NsSample){.kind = NS_SAMPLE_ACCEPTED, .value = 10});
    assert_near(learn(samples).centre, 10);
    /* It is as noisy as before, in proportion. */
    g_assert_cmpfloat(learn(samples).min, <, 9);
    g_assert_cmpfloat(learn(samples).min, >, 7);
    g_assert_cmpuint(nights(samples, 50, 10), ==, 0);
    assert_near(learn(samples).centre, 10);
}

static void test_shared(void)
{
    g_autoptr(GArray) samples = samples_new();

    for (guint i = 0; i < 9; i++)
        add(samples, (NsSample){.shared = TRUE, .value = 80});
    assert_near(learn(samples).centre, 80);
    for (guint i = 0; i < NS_LEARNING_RUNS; i++)
        add(samples, (NsSample){.value = 100});
    assert_near(learn(samples).centre, 100);
}

static guint onset(const GArray *samples, double value)
{
    const NsBaseline baseline = learn(samples);

    return ns_baseline_onset(samples, &baseline, value);
}

static void test_onset(void)
{
    g_autoptr(GArray) samples = samples_new();

    nights(samples, 30, 100);
    g_assert_cmpuint(onset(samples, 85), ==, 0);
    nights(samples, 3, 85);
    g_assert_cmpuint(onset(samples, 85), ==, 3);
    /* A fault that was healed is not this one. */
    nights(samples, 1, 100);
    g_assert_cmpuint(onset(samples, 85), ==, 0);
    /* A change can begin in runs that passed. */
    nights(samples, 5, 100);
    g_assert_cmpuint(nights(samples, 4, 94.5), ==, 0);
    g_assert_cmpuint(onset(samples, 93), ==, 4);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/baseline/learning", test_learning);
    g_test_add_func("/baseline/directions", test_directions);
    g_test_add_func("/baseline/noise", test_noise);
    g_test_add_func("/baseline/regression-stays", test_regression_stays);
    g_test_add_data_func("/baseline/slow-drift", GUINT_TO_POINTER(G_MAXUINT), test_slow_drift);
    g_test_add_data_func("/baseline/slow-drift-with-a-week-kept", GUINT_TO_POINTER(7), test_slow_drift);
    g_test_add_func("/baseline/lasting-gain", test_lasting_gain);
    g_test_add_func("/baseline/acceptance", test_acceptance);
    g_test_add_func("/baseline/shared", test_shared);
    g_test_add_func("/baseline/onset", test_onset);
    return g_test_run();
}
