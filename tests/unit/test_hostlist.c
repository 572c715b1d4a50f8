#include "asserts.h"
#include "util/hostlist.h"

static void test_padding(void)
{
    static const char text[] = "login[01-07],nid[001000-001023,001033]";
    g_autoptr(NsHostlist) hosts = ns_hostlist_parse(text, NULL);
    g_autofree char *again = ns_hostlist_format(hosts);

    g_assert_cmpuint(ns_hostlist_count(hosts), ==, 32);
    g_assert_cmpstr(ns_hostlist_get(hosts, 0), ==, "login01");
    g_assert_cmpstr(ns_hostlist_get(hosts, 31), ==, "nid001033");
    g_assert_cmpint(ns_hostlist_index(hosts, "nid001000"), ==, 7);
    g_assert_cmpstr(again, ==, text);
}

static void test_forms(void)
{
    static const char *const cases[][2] = {
        {"n[9-11]", "n9,n10,n11"},
        {"r[1-2]c[1-2]-ib", "r1c1-ib,r1c2-ib,r2c1-ib,r2c2-ib"},
        {"b, a\r\nb", "b,a"},
        {"10.0.0.[1-2]", "10.0.0.1,10.0.0.2"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(NsHostlist) hosts = ns_hostlist_parse(cases[i][0], NULL);
        g_autofree char *joined = ns_hostlist_join(hosts);

        g_assert_cmpstr(joined, ==, cases[i][1]);
    }
}

static void test_refusals(void)
{
    static const char *const cases[][2] = {
        {"n[1-", "not closed"},
        {"n[3-1]", "rising"},
        {"n[]", "rising"},
        {"n[1,]", "rising"},
        {"-oProxy", "starts with"},
        {"a;b", "starts with"},
        {"a/b", "starts with"},
        {"n[1-500,1-500][1-400]", "over 200000"},
        {"n[1-200001]", "over 200000"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;

        g_assert_null(ns_hostlist_parse(cases[i][0], &error));
        assert_contains(error->message, cases[i][1]);
    }
}

/* Any list, compressed and read again, has the same names in the same order. */
static void test_round_trips(void)
{
    static const char *const stems[] = {"n", "gpu-", "r1n", "", "x0"};
    static const int widths[] = {1, 3, 4, 11};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);

    for (int round = 0; round < 500; round++) {
        g_autoptr(NsHostlist) hosts = ns_hostlist_new();

        for (int group = g_rand_int_range(random, 1, 12); group > 0; group--) {
            const char *stem = stems[g_rand_int_range(random, 0, G_N_ELEMENTS(stems))];
            const int width = widths[g_rand_int_range(random, 0, G_N_ELEMENTS(widths))],
                      first = g_rand_int_range(random, 0, 1100);

            for (int n = first, last = first + g_rand_int_range(random, 0, 40); n <= last; n++) {
                g_autofree char *name = g_strdup_printf("%s%0*d%s", stem, width, n, group % 5 ? "" : "a");

                ns_hostlist_add(hosts, name);
            }
        }
        if (round % 2)
            ns_hostlist_sort(hosts);

        g_autofree char *compressed = ns_hostlist_format(hosts);
        g_autoptr(NsHostlist) again = ns_hostlist_parse(compressed, NULL);
        g_assert_cmpuint(ns_hostlist_count(again), ==, ns_hostlist_count(hosts));
        for (guint i = 0; i < ns_hostlist_count(again); i++)
            g_assert_cmpint(ns_hostlist_index(hosts, ns_hostlist_get(again, i)), ==, i);
    }
}

static void test_copies_are_independent(void)
{
    g_autoptr(NsHostlist) all = ns_hostlist_parse("n[51-100],n[1-50]", NULL);
    g_autoptr(NsHostlist) first = ns_hostlist_first(all, 40);
    g_autoptr(NsHostlist) grown = ns_hostlist_copy(first);

    ns_hostlist_add(grown, "n7");
    ns_hostlist_add(all, "extra");
    g_assert_cmpint(ns_hostlist_index(all, "n7"), ==, 56);
    ns_hostlist_sort(all);
    g_assert_cmpint(ns_hostlist_index(all, "n7"), ==, 7);
    g_assert_cmpint(ns_hostlist_index(grown, "n7"), ==, 40);
    g_assert_cmpint(ns_hostlist_index(first, "n90"), ==, 39);
    g_assert_false(ns_hostlist_contains(first, "n91"));
    g_assert_false(ns_hostlist_contains(first, "n7"));
    g_assert_false(ns_hostlist_contains(grown, "extra"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/hostlist/padding", test_padding);
    g_test_add_func("/hostlist/forms", test_forms);
    g_test_add_func("/hostlist/refusals", test_refusals);
    g_test_add_func("/hostlist/round-trips", test_round_trips);
    g_test_add_func("/hostlist/copies", test_copies_are_independent);
    return g_test_run();
}
