#include "site/node_facts.h"
#include "util/file.h"
#include "util/process.h"

#include <sys/utsname.h>

static json_t *facts_below(const char *root)
{
    g_setenv("NETSUITE_FSROOT", root, TRUE);

    g_autofree char *output = ns_process_ask(ns_node_facts_argv, 30, NULL);
    json_t *facts = json_object();
    g_assert_nonnull(output);
    ns_node_facts_parse(output, facts);
    return facts;
}

static void test_this_machine(void)
{
    g_autoptr(json_t) facts = facts_below("");
    struct utsname system;

    uname(&system);
    g_assert_cmpstr(ns_json_get_text(facts, "kernel"), ==, system.release);
}

static void test_devices(void)
{
    static const char *const files[][2] = {
        {"proc/sys/kernel/osrelease", "5.14.0-427.el9.x86_64\n"},
        {"sys/module/nvidia/version", "550.54.15\n"},
        {"sys/class/infiniband/mlx5_0/fw_ver", "28.39.1002\n"},
        {"sys/class/infiniband/mlx5_0/device/uevent", "DRIVER=mlx5_core\nPCI_CLASS=20700\n"},
        {"sys/class/infiniband/mlx5_0/device/driver/module/version", "24.01-0.3.3\n"},
        {"sys/class/infiniband/mlx5_1/fw_ver", "28.39.1002"},
        {"sys/class/infiniband/qedr0/fw_ver", "8.59.1.0\n"},
        {"sys/class/infiniband/qedr0/device/uevent", "DRIVER=qede\n"},
        {"sys/class/infiniband/rxe0/fw_ver", "\n"},
    };
    g_autofree char *root = g_dir_make_tmp("netsuite facts-XXXXXX", NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename(root, files[i][0], NULL);
        g_autofree char *folder = g_path_get_dirname(path);

        g_assert_true(ns_folder_make(folder, NULL) && ns_file_replace_text(path, files[i][1], NULL));
    }

    g_autoptr(json_t) facts = facts_below(root);
    g_free(ns_process_ask((const char *[]){"rm", "-r", root, NULL}, 30, NULL));
    g_assert_cmpstr(ns_json_get_text(facts, "kernel"), ==, "5.14.0-427.el9.x86_64");
    g_assert_cmpstr(ns_json_get_text(facts, "gpu driver"), ==, "nvidia 550.54.15");
    g_assert_cmpstr(ns_json_get_text(facts, "hca driver"), ==, "mlx5_core 24.01-0.3.3 and qede");
    g_assert_cmpstr(ns_json_get_text(facts, "hca firmware"), ==, "28.39.1002 and 8.59.1.0");

    g_autoptr(json_t) none = facts_below(root);
    g_assert_cmpuint(json_object_size(none), ==, 0);
}

static void test_nodes_differ(void)
{
    g_autoptr(json_t) facts = json_object();

    ns_node_facts_parse(
        "Welcome\n2: netsuite-fact kernel=6.2\r\n0: netsuite-fact kernel=6.1\nnetsuite-fact kernel=6.2\n",
        facts);
    g_assert_cmpstr(ns_json_get_text(facts, "kernel"), ==, "6.1 and 6.2");
    g_assert_cmpuint(json_object_size(facts), ==, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/node-facts/this-machine", test_this_machine);
    g_test_add_func("/node-facts/devices", test_devices);
    g_test_add_func("/node-facts/nodes-differ", test_nodes_differ);
    return g_test_run();
}
