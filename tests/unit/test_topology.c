#include "site/topology.h"

#include <string.h>

static guint span(const NsTopology *topology, const char *list)
{
    g_autoptr(NsHostlist) hosts = ns_hostlist_parse(list, NULL);

    return ns_topology_span(topology, hosts);
}

static void test_spellings(void)
{
    static const char *const texts[] = {
        "SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n3,n4\nSwitchName=top Switches=a,b\n",
        /* scontrol */
        "SwitchName=a Level=0 LinkSpeed=1 Nodes=n[1-2]\nSwitchName=b Level=0 LinkSpeed=1 Nodes=n[3-4]\n"
        "SwitchName=top Level=1 LinkSpeed=1 Nodes=n[1-4] Switches=a,b\nSwitchName=c Nodes=(null)",
        "\xef\xbb\xbf# racks\r\n\r\nswitchname=top switches=a,b # first\r\n\tSWITCHNAME = a \\\r\n "
        "nodes=\"n1,n2\"\r\n"
        "Nodes=n[3-4] SwitchName=b\r\nSwitchName=second_spine Switches=a,b\r\nSwitchName=second_rail "
        "Nodes=n[1-4]",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(NsTopology) topology = ns_topology_parse("t", texts[i], &error);

        g_assert_no_error(error);
        g_assert_cmpstr(ns_topology_route(topology, "n2"), ==, "top a");
        g_assert_cmpstr(ns_topology_route(topology, "n3"), ==, "top b");
        g_assert_null(ns_topology_route(topology, "n5"));
        g_assert_cmpuint(span(topology, "n[1-2]"), ==, 1);
        g_assert_cmpuint(span(topology, "n[1-4]"), ==, 2);
        g_assert_cmpuint(span(topology, "n[1-5]"), ==, 0);
    }
    g_assert_cmpuint(span(NULL, "n1"), ==, 0);
}

static void test_blocks(void)
{
    g_autoptr(NsTopology) topology =
        ns_topology_parse("t", "BlockName=b1 Nodes=n[1-4]\nBlockSizes=4,8\n", NULL);

    g_assert_cmpstr(ns_topology_route(topology, "n4"), ==, "b1");
}

static void test_refusals(void)
{
    static const char *const cases[][2] = {
        {"\nSwitchName=a Node=n1", "t:2: unknown key 'Node'; did you mean 'Nodes'?"},
        {"SwitchName=a \\\n Nodes=n1\nleaf n1", "t:3: 'leaf' is no setting"},
        {"Nodes=n1", "names no switch"},
        {"SwitchName=a", "needs Nodes"},
        {"SwitchName=a Nodes=n1 Nodes=n2", "given twice"},
        {"SwitchName=a Nodes=n[1-", "not a host list"},
        {"SwitchName=a Switches=b\nSwitchName=b Switches=a", "t:2: the switches above 'b' form a loop"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;

        g_assert_null(ns_topology_parse("t", cases[i][0], &error));
        if (!strstr(error->message, cases[i][1]))
            g_assert_cmpstr(error->message, ==, cases[i][1]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/topology/spellings", test_spellings);
    g_test_add_func("/topology/blocks", test_blocks);
    g_test_add_func("/topology/refusals", test_refusals);
    return g_test_run();
}
