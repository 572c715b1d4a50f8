#include "runners/congestion/budget.h"
#include "runners/congestion/series.h"

#include <glib.h>
#include <math.h>

enum { SAMPLES = 500 };

#define assert_close(value, exact, error) g_assert_cmpfloat(fabs((value) / (exact)-1), <=, (error))

static double normal(GRand *random)
{
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

static void add_sample(NsrBatch *batch, double seconds)
{
    batch->sum += seconds;
    batch->weight++;
    nsr_histogram_add(&batch->samples, seconds);
}

/* Log-normal times around 2 us, `factor` times longer under load. Each turn as a whole is off by `wobble`,
 * which makes its samples depend on each other. */
static NsrSeries *draw_series(guint32 seed, int cycles, double factor, double wobble)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    NsrSeries *series = g_new0(NsrSeries, 1);

    series->paired = true;
    series->cycles = cycles;
    for (int cycle = 0; cycle < cycles; cycle++)
        for (int phase = 0; phase < NSR_PHASES; phase++) {
            double centre = 2e-6 * (phase == NSR_LOADED ? factor : 1) * exp(wobble * normal(random));

            for (int i = 0; i < SAMPLES; i++)
                add_sample(&series->batches[phase][cycle], centre * exp(0.2 * normal(random)));
        }
    return series;
}

static NsrSeries *worked_series(void)
{
    static const double sums[NSR_PHASES][6] = {{100, 132, 95, 120, 99, 104}, {310, 290, 405, 330, 270, 372}};
    static const double weights[NSR_PHASES][6] = {{10, 12, 10, 11, 9, 10}, {10, 8, 12, 10, 9, 11}};
    NsrSeries *series = g_new0(NsrSeries, 1);

    series->cycles = 6;
    for (int phase = 0; phase < NSR_PHASES; phase++)
        for (int i = 0; i < 6; i++)
            series->batches[phase][i] = (NsrBatch){.sum = sums[phase][i], .weight = weights[phase][i]};
    return series;
}

static void test_a_worked_interval(void)
{
    g_autofree NsrSeries *series = worked_series();
    NsrEstimate impact = nsr_series_estimate(series, NSR_MEAN_IMPACT);

    assert_close(nsr_series_estimate(series, NSR_ISOLATED_MEAN).value, 650.0 / 62, 1e-12);
    assert_close(impact.value, 1977.0 / 60 / (650.0 / 62), 1e-12);
    assert_close(impact.low, 2.8875897, 1e-5);
    assert_close(impact.high, 3.4208341, 1e-5);
}

static void test_a_rate_is_worse_when_lower(void)
{
    g_autofree NsrSeries *series = worked_series();
    NsrEstimate of_times = nsr_series_estimate(series, NSR_MEAN_IMPACT);

    series->rate = true;

    NsrEstimate of_rates = nsr_series_estimate(series, NSR_MEAN_IMPACT);

    assert_close(of_rates.value, 1 / of_times.value, 1e-12);
    assert_close(of_rates.low, 1 / of_times.high, 1e-12);
    assert_close(of_rates.high, 1 / of_times.low, 1e-12);
}

static void test_the_tail_is_that_of_all_cycles(void)
{
    g_autofree NsrSeries *series = g_new0(NsrSeries, 1);

    /* 1 to 4000 us in isolation, and their squares in ns under load. */
    series->cycles = 4;
    for (int i = 1; i <= 4000; i++) {
        add_sample(&series->batches[NSR_ISOLATED][(i - 1) / 1000], i * 1e-6);
        add_sample(&series->batches[NSR_LOADED][i % 4], i * i * 1e-9);
    }
    assert_close(nsr_series_estimate(series, NSR_TAIL_IMPACT).value, 3.96, 1.0 / 64);
}

/* Of 150 intervals at 95%, about 142 should hold the truth. */
static void test_intervals_cover_the_truth(void)
{
    static const NsrStatistic statistics[] = {NSR_MEAN_IMPACT, NSR_TAIL_IMPACT};
    int covered[2] = {0};

    for (guint32 seed = 1; seed <= 150; seed++) {
        g_autofree NsrSeries *series = draw_series(seed, NSR_MIN_CYCLES, 3, 0.05);

        for (int i = 0; i < 2; i++) {
            NsrEstimate estimate = nsr_series_estimate(series, statistics[i]);

            covered[i] += estimate.low <= 3 && 3 <= estimate.high;
        }
    }
    for (int i = 0; i < 2; i++) {
        g_assert_cmpint(covered[i], >=, 132);
        g_assert_cmpint(covered[i], <, 150);
    }
}

static void test_a_slow_cycle_cancels_out(void)
{
    g_autofree NsrSeries *series = g_new0(NsrSeries, 1);

    series->cycles = 8;
    for (int cycle = 0; cycle < 8; cycle++)
        for (int phase = 0; phase < NSR_PHASES; phase++)
            add_sample(&series->batches[phase][cycle], 1e-6 * (1 + cycle));

    NsrEstimate impact = nsr_series_estimate(series, NSR_MEAN_IMPACT);

    assert_close(impact.low, 1, 1e-9);
    assert_close(impact.high, 1, 1e-9);
    g_assert_cmpfloat(nsr_series_estimate(series, NSR_ISOLATED_MEAN).high, >, 6e-6);
}

static void test_one_cycle_has_no_interval(void)
{
    g_autofree NsrSeries *series = draw_series(1, 1, 2, 0);
    NsrEstimate impact = nsr_series_estimate(series, NSR_MEAN_IMPACT);

    assert_close(impact.value, 2, 0.05);
    g_assert_true(isnan(impact.low) && isnan(impact.high));
}

static void test_convergence(void)
{
    g_autofree NsrSeries *steady = draw_series(1, NSR_MIN_CYCLES, 2, 0);
    g_autofree NsrSeries *unsteady = draw_series(1, NSR_MAX_CYCLES, 2, 0.3);

    g_assert_true(nsr_series_converged(steady, 0.05));
    g_assert_false(nsr_series_converged(steady, 0.001));
    g_assert_false(nsr_series_converged(unsteady, 0.05));
    g_assert_true(nsr_series_converged(unsteady, 0.5));

    /* A tail that comes and goes holds a paired series back, though its mean is steady. */
    for (int i = 0; i < 40; i++)
        nsr_histogram_add(&steady->batches[NSR_LOADED][0].samples, 1e-3);
    g_assert_false(nsr_series_converged(steady, 0.05));
    steady->paired = false;
    g_assert_true(nsr_series_converged(steady, 0.05));
    steady->cycles--;
    g_assert_false(nsr_series_converged(steady, 1));
}

/* Returns the seconds that up to that many cycles of six turns take. */
static double spend(double budget, int cycles)
{
    NsrSettings settings = {.budget = budget, .ramp = 0.2};
    double elapsed = 0, last = 0;

    for (int cycle = 0; cycle < cycles && nsr_cycle_fits(&settings, cycle, elapsed, last); cycle++) {
        last = settings.ramp + 6 * nsr_cycle_turn(&settings, cycle, 6, elapsed).seconds;
        elapsed += last;
    }
    return elapsed;
}

static void test_the_budget(void)
{
    static const double budgets[] = {5, 20, 120, 3600};
    NsrSettings slow = {.budget = 20};

    for (size_t i = 0; i < G_N_ELEMENTS(budgets); i++) {
        g_assert_cmpfloat(spend(budgets[i], NSR_MIN_CYCLES), <, 10.3);
        g_assert_cmpfloat(spend(budgets[i], 1000), <=, budgets[i] + 0.2);
        g_assert_cmpfloat(spend(budgets[i], 1000), >=, 0.85 * budgets[i]);
    }
    g_assert_cmpfloat(nsr_cycle_turn(&(NsrSettings){.budget = 960}, 0, 6, 0).block, ==, 10);
    g_assert_cmpfloat(nsr_cycle_turn(&(NsrSettings){.budget = 960}, 0, 6, 0).longest, ==, 160);
    g_assert_true(nsr_cycle_fits(&slow, 1, 13, 13));
    g_assert_false(nsr_cycle_fits(&slow, 1, 15, 15));
    g_assert_false(nsr_cycle_fits(&slow, 2, 15, 7));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/series/a-worked-interval", test_a_worked_interval);
    g_test_add_func("/series/a-rate-is-worse-when-lower", test_a_rate_is_worse_when_lower);
    g_test_add_func("/series/the-tail-is-that-of-all-cycles", test_the_tail_is_that_of_all_cycles);
    g_test_add_func("/series/intervals-cover-the-truth", test_intervals_cover_the_truth);
    g_test_add_func("/series/a-slow-cycle-cancels-out", test_a_slow_cycle_cancels_out);
    g_test_add_func("/series/one-cycle-has-no-interval", test_one_cycle_has_no_interval);
    g_test_add_func("/series/convergence", test_convergence);
    g_test_add_func("/series/the-budget", test_the_budget);
    return g_test_run();
}
