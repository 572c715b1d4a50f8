/* The options that each launcher's manual gives for the same launch. */
#include "launch/launcher.h"
#include "util/words.h"

static void assert_line(const char *name, const NsLaunch *launch, const char *expected)
{
    g_auto(GStrv) argv = ns_launcher_argv(ns_launcher_find(name, NULL), NULL, launch);
    g_autofree char *line = ns_words_quote(NS_WORDS(argv));

    g_assert_cmpstr(line, ==, expected);
}

static void test_everything_set(void)
{
    g_autoptr(NsHostlist) hosts = ns_hostlist_parse("nid000[12,14]", NULL);
    const NsLaunch launch = {.tasks = 4,
                             .nodes = 2,
                             .hosts = hosts,
                             .cpus_per_task = 3,
                             .gpus_per_node = 2,
                             .bind = NS_BIND_CORES,
                             .command = (const char *[]){"./a", "b c", NULL},
                             .env = (const char *[]){"K=v,w", NULL},
                             .forwarded = (const char *[]){"PATH", NULL},
                             .extra = (const char *[]){"--more", NULL},
                             .as_root = TRUE,
                             .mpi_plugin = "pmix",
                             .scheduler = &(NsSchedulerOptions){.partition = "p", .exclude = "n9"}};

    assert_line(
        "srun", &launch,
        "srun --nodes=2 --ntasks=4 --ntasks-per-node=2 '--nodelist=nid[00012,00014]' --distribution=block "
        "--cpus-per-task=3 "
        "--gpus-per-node=2 --cpu-bind=cores --mpi=pmix --kill-on-bad-exit=1 --partition=p --more ./a 'b c'");
    assert_line("aprun", &launch, "aprun -n 4 -N 2 -L 12,14 -d 3 -cc depth -e K=v,w --more ./a 'b c'");
    assert_line(
        "pals", &launch,
        "mpiexec -n 4 --ppn 2 --hosts nid00012,nid00014 -d 3 --cpu-bind depth --env K=v,w --more ./a 'b c'");
    assert_line("mpirun", &launch,
                "mpirun --allow-run-as-root -n 4 -H nid00012:2,nid00014:2 --map-by slot:PE=3 --bind-to core "
                "-x PATH -x K=v,w --more ./a 'b c'");
    assert_line("hydra", &launch,
                "mpiexec -n 4 -hosts nid00012:2,nid00014:2 -bind-to core:3 -genv K v,w --more ./a 'b c'");
    assert_line("local", &launch, "./a 'b c'");
}

static void test_uneven_and_unbound(void)
{
    g_autoptr(NsHostlist) hosts = ns_hostlist_parse("n[1-3]", NULL);
    const NsLaunch launch = {
        .tasks = 4, .nodes = 3, .hosts = hosts, .bind = NS_BIND_NONE, .command = (const char *[]){"a", NULL}};

    assert_line("srun", &launch,
                "srun --nodes=3 --ntasks=4 '--nodelist=n[1-3]' --distribution=block,NoPack --cpu-bind=none "
                "--kill-on-bad-exit=1 a");
    assert_line("mpirun", &launch, "mpirun -n 4 -H n1:2,n2:1,n3:1 --map-by slot --bind-to none a");
    assert_line("hydra", &launch, "mpiexec -n 4 -hosts n1:2,n2:1,n3:1 -bind-to none a");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/launch/everything-set", test_everything_set);
    g_test_add_func("/launch/uneven-and-unbound", test_uneven_and_unbound);
    return g_test_run();
}
