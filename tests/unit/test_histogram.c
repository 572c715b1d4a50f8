#include "runners/histogram.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

static int ascending(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;

    return (x > y) - (x < y);
}

/* Log-uniform from 10 ns. */
static double draw(GRand *random, double decades)
{
    return 1e-8 * pow(10, g_rand_double_range(random, 0, decades));
}

static void test_quantiles_match_exact_ones(void)
{
    static const double fractions[] = {0.001, 0.5, 0.9, 0.99, 0.999, 1};

    for (guint32 seed = 1; seed <= 40; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        size_t count = seed <= 10 ? seed : (size_t)g_rand_int_range(random, 11, 10000);
        g_autofree double *samples = g_new(double, count);
        NsrHistogram histogram = {0};

        for (size_t i = 0; i < count; i++) {
            samples[i] = draw(random, 1 + seed % 9);
            nsr_histogram_add(&histogram, samples[i]);
        }
        qsort(samples, count, sizeof *samples, ascending);
        g_assert_cmpuint(nsr_histogram_count(&histogram), ==, count);
        for (size_t i = 0; i < G_N_ELEMENTS(fractions); i++) {
            double exact = samples[(size_t)ceil(fractions[i] * (double)count) - 1];
            double error = fabs(nsr_histogram_quantile(&histogram, fractions[i]) - exact);

            g_assert_cmpfloat(error, <=, MAX(exact / 64, 1e-9));
        }
    }
}

static void test_an_outlier_leaves_the_rest_sharp(void)
{
    NsrHistogram histogram = {0};

    for (int i = 0; i < 10000; i++)
        nsr_histogram_add(&histogram, 1.5e-6);
    nsr_histogram_add(&histogram, 1);
    g_assert_cmpfloat(fabs(nsr_histogram_quantile(&histogram, 0.999) / 1.5e-6 - 1), <, 1.0 / 64);
    g_assert_cmpfloat(fabs(nsr_histogram_quantile(&histogram, 1) - 1), <, 1.0 / 64);
}

static void test_buckets_lie_between_their_edges(void)
{
    NsrHistogram histogram = {0};

    for (size_t i = 0; i < NSR_HISTOGRAM_BUCKETS; i++) {
        nsr_histogram_add(&histogram, ((double)nsr_histogram_edge(i) + 0.25) * 1e-9);
        nsr_histogram_add(&histogram, ((double)nsr_histogram_edge(i + 1) - 0.25) * 1e-9);
        g_assert_cmpuint(histogram.counts[i], ==, 2);
    }
}

static void test_samples_out_of_range(void)
{
    NsrHistogram histogram = {0};

    g_assert_true(isnan(nsr_histogram_quantile(&histogram, 0.5)));
    nsr_histogram_add(&histogram, -1);
    nsr_histogram_add(&histogram, NAN);
    nsr_histogram_add(&histogram, 1e6);
    nsr_histogram_add(&histogram, INFINITY);
    g_assert_cmpuint(histogram.counts[0], ==, 2);
    g_assert_cmpuint(histogram.counts[NSR_HISTOGRAM_BUCKETS - 1], ==, 2);
}

static void test_merge_and_remove(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    NsrHistogram parts[2] = {0}, whole = {0}, merged = {0};

    for (int i = 0; i < 1000; i++) {
        double sample = draw(random, 6);

        nsr_histogram_add(&parts[i % 2], sample);
        nsr_histogram_add(&whole, sample);
    }
    nsr_histogram_merge(&merged, &parts[0]);
    nsr_histogram_merge(&merged, &parts[1]);
    g_assert_cmpmem(&merged, sizeof merged, &whole, sizeof whole);
    nsr_histogram_remove(&merged, &parts[1]);
    g_assert_cmpmem(&merged, sizeof merged, &parts[0], sizeof parts[0]);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/histogram/quantiles-match-exact-ones", test_quantiles_match_exact_ones);
    g_test_add_func("/histogram/an-outlier-leaves-the-rest-sharp", test_an_outlier_leaves_the_rest_sharp);
    g_test_add_func("/histogram/buckets-lie-between-their-edges", test_buckets_lie_between_their_edges);
    g_test_add_func("/histogram/samples-out-of-range", test_samples_out_of_range);
    g_test_add_func("/histogram/merge-and-remove", test_merge_and_remove);
    return g_test_run();
}
