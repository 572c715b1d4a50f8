/* Ports, GIDs, pkeys, counters and PCI pairing, on the machines that tests/mocks/machine makes up. */
#include "runners/sysfs/counters.h"
#include "runners/sysfs/file.h"
#include "runners/sysfs/pci.h"
#include "util/process.h"

#include <glib.h>
#include <glib/gstdio.h>

#define HCA "sys/class/infiniband/"
#define UNUSED_GID "0000:0000:0000:0000:0000:0000:0000:0000"

typedef struct {
    char *root;
    NsrPorts ports;
    NsrPciPlace hcas[8], gpus[8];
} Machine;

static void run(const char *const *argv)
{
    g_autoptr(GError) error = NULL;

    g_free(ns_process_ask(argv, 60, &error));
    g_assert_no_error(error);
}

static void look(Machine *machine)
{
    nsr_ports_read(&machine->ports);
    for (size_t i = 0; i < machine->ports.count && i < G_N_ELEMENTS(machine->hcas); i++) {
        g_autofree char *bus_id = g_strdup_printf("00000000:A%zu:00.0", i);

        machine->hcas[i] = nsr_pci_place_of_port(&machine->ports.at[i]);
        machine->gpus[i] = nsr_pci_place_of_bus_id(bus_id);
    }
}

static void build(Machine *machine, gconstpointer shape)
{
    machine->root = g_dir_make_tmp(NULL, NULL);
    run((const char *[]){"tests/mocks/machine", shape, machine->root, NULL});
    g_setenv("NETSUITE_FSROOT", machine->root, TRUE);
    look(machine);
}

static void scrap(Machine *machine, G_GNUC_UNUSED gconstpointer shape)
{
    run((const char *[]){"rm", "-r", machine->root, NULL});
    g_free(machine->root);
}

static void put(const char *file, const char *text)
{
    const NsrPath path = nsr_sysfs_path("%s", file);
    g_autofree char *folder = g_path_get_dirname(path.text);

    g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
    g_assert_true(g_file_set_contents(path.text, text, -1, NULL));
}

static void test_ports(Machine *machine, G_GNUC_UNUSED gconstpointer shape)
{
    const NsrPort *ports = machine->ports.at;

    put(HCA "mlx5_10/ports/1/state", "2: INIT\n");
    put(HCA "mlx5_10/ports/1/rate", "2.5 Gb/sec (1X SDR)\n");
    put(HCA "mlx5_10/ports/2/state", "1: DOWN\r\n");
    put(HCA "mlx5_10/ports/2/phys_state", "2: Polling");
    put(HCA "iwarp0/node_type", "4: RNIC\n");
    put(HCA "iwarp0/ports/1/state", "4: ACTIVE\n");
    look(machine);

    g_assert_cmpuint(machine->ports.count, ==, 4);
    g_assert_cmpstr(ports[1].name, ==, "mlx5_1");
    g_assert_true(ports[1].active && ports[1].ethernet && ports[1].rate == 100);
    g_assert_cmpstr(ports[1].model, ==, "MT_0000000838");
    g_assert_cmpstr(ports[2].name, ==, "mlx5_10:1");
    g_assert_true(!ports[2].active && ports[2].rate == 2.5);
    g_assert_nonnull(strstr(nsr_port_trouble(&ports[2]), "subnet manager"));
    g_assert_cmpstr(ports[3].state, ==, "DOWN");
    g_assert_nonnull(strstr(nsr_port_trouble(&ports[3]), "no link partner"));
    g_assert_true(nsr_port_is_called(&ports[3], "mlx5_10", 7) &&
                  nsr_port_is_called(&ports[3], "mlx5_10:2", 9));
    g_assert_false(nsr_port_is_called(&ports[3], "mlx5_1", 6));
    g_assert_cmpstr(machine->hcas[3].path, ==, "");
}

static void test_gids(Machine *machine, G_GNUC_UNUSED gconstpointer shape)
{
    /* Version 2 first: IPv4, global, link-local. Then the same of version 1. */
    static const int order[] = {5, 3, 1, 4, 2, 0};
    NsrPort *port = &machine->ports.at[0];

    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        g_autofree char *file = g_strdup_printf(HCA "mlx5_0/ports/1/gids/%d", order[i]);

        g_assert_cmpint(nsr_port_choose_gid(port), ==, order[i]);
        put(file, UNUSED_GID);
    }
    g_assert_cmpint(nsr_port_choose_gid(port), ==, -1);

    /* As in a container, whose addresses come late in the table. */
    put(HCA "mlx5_0/ports/1/gids/91", "0000:0000:0000:0000:0000:ffff:0a00:0001");
    g_assert_cmpint(nsr_port_choose_gid(port), ==, 91);
    port->ethernet = false;
    g_assert_cmpint(nsr_port_choose_gid(port), ==, 0);
}

static void test_pkeys(Machine *machine, G_GNUC_UNUSED gconstpointer shape)
{
    const uint16_t tenant[] = {0x7fff, 0, 0x0005, 0x8005};
    uint16_t pkeys[NSR_MAX_PKEYS];

    put(HCA "mlx5_0/ports/1/pkeys/1", "0x8000\n");
    g_assert_cmpuint(nsr_port_pkeys(&machine->ports.at[0], pkeys), ==, 3);
    g_assert_true(pkeys[0] == 0xffff && pkeys[1] == 0 && pkeys[2] == 0x8005);
    g_assert_cmpint(nsr_pkey_choose(pkeys, 3, 0), ==, 0);
    g_assert_cmpint(nsr_pkey_choose(tenant, 4, 0), ==, 3);
    g_assert_cmpint(nsr_pkey_choose(tenant, 4, 5), ==, 3);
    g_assert_cmpint(nsr_pkey_choose(tenant, 4, 0xffff), ==, 0);
    g_assert_cmpint(nsr_pkey_choose(tenant, 4, 6), ==, -1);
    g_assert_cmpint(nsr_pkey_choose(tenant, 4, 0x8000), ==, -1);
}

static void test_counters(Machine *machine, G_GNUC_UNUSED gconstpointer shape)
{
    const NsrPort *port = &machine->ports.at[1];

    put(HCA "mlx5_1/ports/1/counters/link_downed", "255\n");
    put(HCA "mlx5_1/ports/1/counters/port_rcv_errors", "9\n");
    put(HCA "mlx5_1/ports/1/counters/local_link_integrity_errors", "N/A (no PMA)\n");
    const NsrCounters before = nsr_counters_read(port);
    put(HCA "mlx5_1/ports/1/counters/symbol_error", "19\n");
    put(HCA "mlx5_1/ports/1/counters/port_rcv_errors", "0\n");
    put(HCA "mlx5_1/ports/1/counters/port_xmit_wait", "99999\n");
    put(HCA "mlx5_1/ports/1/counters/local_link_integrity_errors", "3\n");
    const NsrCounters after = nsr_counters_read(port);

    for (size_t i = 0; i < NSR_COUNTERS; i++) {
        const char *name = nsr_counter_kinds[i].name;

        g_assert_cmpfloat(nsr_counter_rise(&before, &after, i), ==,
                          g_str_equal(name, "symbol_error") ? 7 : 0);
        g_assert_cmpint(nsr_counter_is_stuck(&before, i), ==, g_str_equal(name, "link_downed"));
    }
}

static void test_server_pairing(Machine *machine, G_GNUC_UNUSED gconstpointer shape)
{
    const NsrPciPlace *hcas = machine->hcas, *gpus = machine->gpus;
    int chosen[8] = {-1, -1, -1, -1, -1, -1, -1, -1};

    nsr_pci_pair(hcas, 8, gpus, 8, chosen);
    for (int i = 0; i < 8; i++) {
        g_assert_cmpint(chosen[i], ==, 7 - i);
        g_assert_cmpint(nsr_pci_distance(&hcas[i], &gpus[7 - i]), ==, NSR_PCI_SWITCH);
        g_assert_cmpint(nsr_pci_nearer_gpu(&hcas[i], gpus, 8, 7 - i), ==, -1);
    }
    g_assert_cmpint(nsr_pci_distance(&hcas[0], &gpus[6]), ==, NSR_PCI_SOCKET);
    g_assert_cmpint(nsr_pci_distance(&hcas[0], &gpus[0]), ==, NSR_PCI_OTHER_SOCKET);
    g_assert_cmpint(nsr_pci_nearer_gpu(&hcas[0], gpus, 8, 0), ==, 7);
    g_assert_false(nsr_pci_same_card(&hcas[0], &hcas[1]));
    g_assert_cmpuint(nsr_pci_count_gpus().nvidia, ==, 8);

    /* With GPUs 3 to 5 only, each HCA keeps to its socket, and those without a neighbour spread out. */
    const int expected[8] = {1, 2, 2, 1, 0, 0, 0, 0};
    memset(chosen, -1, sizeof chosen);
    nsr_pci_pair(hcas, 8, gpus + 3, 3, chosen);
    g_assert_cmpmem(chosen, sizeof chosen, expected, sizeof expected);
}

static void test_flat_pairing(Machine *machine, G_GNUC_UNUSED gconstpointer shape)
{
    int chosen[4] = {-1, -1, -1, -1}, mapped[4] = {-1, 0, -1, -1};
    cpu_set_t cpus;

    nsr_pci_pair(machine->hcas, 4, machine->gpus, 4, chosen);
    nsr_pci_pair(machine->hcas, 4, machine->gpus, 4, mapped);
    g_assert_true(chosen[0] == 0 && chosen[1] == 1 && chosen[2] == 2 && chosen[3] == 3);
    g_assert_true(mapped[0] == 1 && mapped[1] == 0 && mapped[2] == 2 && mapped[3] == 3);
    g_assert_cmpint(nsr_pci_distance(&machine->hcas[0], &machine->gpus[3]), ==, NSR_PCI_UNKNOWN);
    g_assert_cmpint(nsr_pci_nearer_gpu(&machine->hcas[0], machine->gpus, 4, 3), ==, -1);
    g_assert_false(nsr_pci_local_cpus(&machine->hcas[0], &cpus));
    g_assert_cmpfloat(nsr_pci_worst_link(&machine->hcas[0]).speed, ==, 0);
}

static void test_card(Machine *machine, G_GNUC_UNUSED gconstpointer shape)
{
    cpu_set_t cpus;

    g_assert_true(nsr_pci_same_card(&machine->hcas[0], &machine->hcas[1]));
    g_assert_cmpuint(nsr_pci_count_gpus().nvidia, ==, 0);
    put(HCA "mlx5_0/device/local_cpulist", "0-3,8,64-65\n");
    g_assert_true(nsr_pci_local_cpus(&machine->hcas[0], &cpus));
    g_assert_true(CPU_COUNT(&cpus) == 7 && CPU_ISSET(8, &cpus) && CPU_ISSET(65, &cpus));
}

static void assert_link(const NsrPciPlace *place, NsrPciLink expected)
{
    const NsrPciLink link = nsr_pci_worst_link(place);

    g_assert_cmpmem(&link, sizeof link, &expected, sizeof expected);
}

static void test_links(Machine *machine, G_GNUC_UNUSED gconstpointer shape)
{
    assert_link(&machine->hcas[0], (NsrPciLink){32, 16, 32, 16});
    put(HCA "mlx5_1/device/current_link_width", "8\n");
    assert_link(&machine->hcas[1], (NsrPciLink){32, 8, 32, 16});

    /* A slot that is slower than the card by design. */
    put(HCA "mlx5_2/device/current_link_speed", "16.0 GT/s PCIe\n");
    put("sys/bus/pci/devices/0000:22:00.0/max_link_speed", "16.0 GT/s PCIe\n");
    assert_link(&machine->hcas[2], (NsrPciLink){16, 16, 16, 16});

    /* The link above the switch. */
    put("sys/bus/pci/devices/0000:31:00.0/current_link_speed", "2.5 GT/s PCIe\n");
    assert_link(&machine->hcas[3], (NsrPciLink){2.5, 16, 32, 16});
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add("/sysfs/ports", Machine, "roce", build, test_ports, scrap);
    g_test_add("/sysfs/gids", Machine, "roce", build, test_gids, scrap);
    g_test_add("/sysfs/pkeys", Machine, "flat", build, test_pkeys, scrap);
    g_test_add("/sysfs/counters", Machine, "flat", build, test_counters, scrap);
    g_test_add("/sysfs/server-pairing", Machine, "server", build, test_server_pairing, scrap);
    g_test_add("/sysfs/flat-pairing", Machine, "flat", build, test_flat_pairing, scrap);
    g_test_add("/sysfs/card", Machine, "roce", build, test_card, scrap);
    g_test_add("/sysfs/links", Machine, "server", build, test_links, scrap);
    return g_test_run();
}
