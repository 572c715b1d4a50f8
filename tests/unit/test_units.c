#include "asserts.h"
#include "util/text.h"
#include "util/units.h"

#include <math.h>

static void test_spellings(void)
{
    static const struct {
        const char *text, *unit;
        double value;
    } cases[] = {
        {"2.5us", "us", 2.5},
        {"2.5 \u00b5s", "us", 2.5},
        {"2.5 \u03bcs", "us", 2.5},
        {"2.5 usec", "us", 2.5},
        {"2500 ns", "us", 2.5},
        {"2.5\u00a0US", "us", 2.5},
        {"2.5", "us", 2.5},
        {"2.5e-3 ms", "us", 2.5},
        {"10 Gb/s", "MB/s", 1250},
        {"10 GB/s", "MB/s", 10000},
        {"10Gbps", "MB/s", 1250},
        {"10 gbit/s", "MB/s", 1250},
        {"10 GBytes/sec", "MB/s", 1e4},
        {"1 MiB/s", "MB/s", 1.048576},
        {"8 kb/s", "kB/s", 1},
        {"1250 MB / s", "Gb/s", 10},
        {"2 Mmsg/s", "msg/s", 2e6},
        {"15 %", "%", 15},
        {"3 gflops", "GFLOPS", 3},
        {"1.5x", "", 1.5},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        double value = 0;

        ns_quantity_parse(cases[i].text, cases[i].unit, &value, &error);
        g_assert_no_error(error);
        g_assert_cmpfloat(value, ==, cases[i].value);
    }
}

static void test_refusals(void)
{
    static const char *const cases[][3] = {
        {"10 gb/s", "MB/s", "'gb/s' could mean bits or bytes"},
        {"10 GBPS", "MB/s", "'GBPS' could mean bits or bytes"},
        {"10 mbps", "MB/s", "write Mb/s for bits or MB/s for bytes"},
        {"10 GB/S", "MB/s", "could mean bits or bytes"},
        {"10 us", "MB/s", "'us' is a time, but a data rate"},
        {"10 GB", "MB/s", "'GB' is a size"},
        {"2,5 us", "us", "separator"},
        {"1 000 us", "us", "separator"},
        {"nan", "us", "not a number"},
        {"1e999", "us", "not a number"},
        {"0x10", "us", "unknown unit"},
        {"$limit", "us", "declare it under 'vars'"},
        {"3 TFLOPS", "GFLOPS", "unknown unit"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        double value = 0;

        g_assert_false(ns_quantity_parse(cases[i][0], cases[i][1], &value, &error));
        assert_contains(error->message, cases[i][2]);
    }
}

static void test_sizes(void)
{
    static const char *const same[] = {"4 MiB",   "4MiB",          "4mib",       "4096 KiB",
                                       "4194304", "4194304 bytes", "4.194304 MB"};
    static const char *const refused[] = {"4M", "4 k", "1.5", "-1", "4 us", "1e30", ""};
    gint64 bytes = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(same); i++) {
        g_assert_true(ns_size_parse(same[i], &bytes, NULL));
        g_assert_cmpint(bytes, ==, 4194304);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        g_assert_false(ns_size_parse(refused[i], &bytes, NULL));
}

static void test_durations(void)
{
    static const char *const same[] = {"5400",   "90m",   "90 min",   "1h30m",
                                       "1h 30m", "1.5 H", "01:30:00", "5400000ms"};
    static const char *const refused[] = {"1:30", "soon", "5 GB", "1h30", "1,5h", ""};
    double seconds = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(same); i++) {
        g_assert_true(ns_duration_parse(same[i], &seconds, NULL));
        g_assert_cmpfloat(seconds, ==, 5400);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        g_assert_false(ns_duration_parse(refused[i], &seconds, NULL));
}

/* What is printed reads back as the same, and a rate in bits is an eighth of the same one in bytes. */
static void test_round_trips(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < 2000; round++) {
        const gint64 size = (gint64)g_rand_int_range(random, 0, 5000) << g_rand_int_range(random, 0, 36);
        const char prefix = "kMGT"[g_rand_int_range(random, 0, 4)];
        const int amount = g_rand_int_range(random, 1, 100000);
        g_autofree char *bits =
            g_strdup_printf("%d%s%cb/s", amount, g_rand_boolean(random) ? " " : "", prefix);
        g_autofree char *bytes = g_strdup_printf("%d %cB/s", amount, prefix);
        double in_bits = 0, in_bytes = 0;
        gint64 read = -1;

        g_assert_true(ns_size_parse(ns_size_text(size).text, &read, NULL));
        g_assert_cmpint(read, ==, size);
        g_assert_true(ns_quantity_parse(bits, "MB/s", &in_bits, NULL) &&
                      ns_quantity_parse(bytes, "MB/s", &in_bytes, NULL));
        g_assert_cmpfloat(fabs(in_bytes / in_bits - 8), <, 1e-12);
    }
}

static void test_redaction(void)
{
    static const char *const cases[][2] = {
        {"https://me:s3cret@host/a.tgz", "https://***@host/a.tgz"},
        {"{archive: https://me:p@ss@host/a?token=abc&v=2, x: 1}",
         "{archive: https://***@host/a?token=***&v=***, x: 1}"},
        {"'http://me:it's@host/a?token'", "'http://***@host/a?***'"},
        {"file:///srv/a@b/c and me@host", "file:///srv/a@b/c and me@host"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *redacted = ns_text_redact(cases[i][0]);

        g_assert_cmpstr(redacted, ==, cases[i][1]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/units/spellings", test_spellings);
    g_test_add_func("/units/refusals", test_refusals);
    g_test_add_func("/units/sizes", test_sizes);
    g_test_add_func("/units/durations", test_durations);
    g_test_add_func("/units/round-trips", test_round_trips);
    g_test_add_func("/text/redaction", test_redaction);
    return g_test_run();
}
