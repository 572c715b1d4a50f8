#include "run/command.h"

#include "extract/extract.h"
#include "run/fixtures.h"
#include "suite/vars.h"
#include "suite/with.h"
#include "util/words.h"

#include <string.h>
#include <unistd.h>

#define YIELD_VARIABLE "OMPI_MCA_mpi_yield_when_idle"

enum { LARGE_MESSAGE = 64 * 1024 };

typedef struct {
    char tasks[24], nodes[24], size[24];
} CaseVars;

static const char *case_var(const char *name, void *data)
{
    const CaseVars *vars = data;

    if (strcmp(name, "size") == 0)
        return *vars->size ? vars->size : NULL;
    return strcmp(name, "tasks") == 0 ? vars->tasks : strcmp(name, "nodes") == 0 ? vars->nodes : NULL;
}

static void add_expanded(GPtrArray *words, const char *const *templates, const NsCase *spec)
{
    CaseVars vars = {0};

    if (!templates || !*templates)
        return;
    g_snprintf(vars.tasks, sizeof vars.tasks, "%u", spec->tasks);
    g_snprintf(vars.nodes, sizeof vars.nodes, "%u", spec->nodes);
    if (spec->size != NS_NO_SIZE)
        g_snprintf(vars.size, sizeof vars.size, "%" G_GINT64_FORMAT, spec->size);
    for (; *templates; templates++)
        g_ptr_array_add(words, ns_vars_expand(*templates, case_var, &vars));
}

static gboolean on_device(const NsPlanned *planned)
{
    return strcmp(planned->result->spec.variant, "cpu") != 0 &&
           planned->benchmark->buffers != NS_BUFFERS_NONE;
}

static void add_osu_arguments(GPtrArray *words, const NsPlanned *planned, gboolean validates)
{
    const NsTest *test = planned->test;
    const char *const *args = NS_WORDS(test->words);

    if (planned->sizes.from != NS_NO_SIZE) {
        ns_words_add(words, "-m");
        ns_words_addf(words, "%" G_GINT64_FORMAT ":%" G_GINT64_FORMAT, planned->sizes.from,
                      planned->sizes.to);
    }
    if (test->iterations != NS_UNSET)
        ns_launch_add_count(words, "-i", test->iterations);
    if (test->warmup != NS_UNSET) {
        ns_words_add(words, "-x");
        ns_words_addf(words, "%u", test->warmup);
    }
    if (validates)
        ns_words_add(words, "-c");
    /* OSU sends five untimed windows after each check of its buffers. With large messages one is as good. */
    if (validates && planned->sizes.from >= LARGE_MESSAGE &&
        strcmp(planned->benchmark->main_metric, "bandwidth") == 0)
        ns_words_extend(words, (const char *[]){"-u", "1", NULL});
    if (on_device(planned))
        ns_words_extend(words, (const char *[]){"-d", planned->result->spec.variant, NULL});
    add_expanded(words, args, &planned->result->spec);
    if (on_device(planned) && planned->benchmark->buffers == NS_BUFFERS_EACH_SIDE &&
        !(args && g_strv_contains(args, "D")))
        ns_words_extend(words, (const char *[]){"D", "D", NULL});
}

static void add_runner_arguments(GPtrArray *words, const NsPlanned *planned)
{
    const NsTest *test = planned->test;
    const NsrBuiltin *builtin = planned->benchmark->builtin;

    ns_words_add(words, builtin->name);
    if (planned->sizes.from != NS_NO_SIZE) {
        GString *sizes = g_string_new("sizes");

        for (gint64 size = planned->sizes.from; size != NS_NO_SIZE;
             size = ns_size_range_next(&planned->sizes, size))
            g_string_append_printf(sizes, "%c%" G_GINT64_FORMAT, size == planned->sizes.from ? '=' : ',',
                                   size);
        g_ptr_array_add(words, g_string_free(sizes, FALSE));
    }
    if (builtin->takes_iterations && test->iterations != NS_UNSET)
        ns_words_addf(words, "iterations=%u", test->iterations);
    if (builtin->takes_iterations && test->warmup != NS_UNSET)
        ns_words_addf(words, "warmup=%u", test->warmup);
    if (!test->validate)
        ns_words_add(words, "validate=false");
    ns_words_extend(words, NS_WORDS(test->words));
    if (on_device(planned))
        ns_words_addf(words, "memory=%s", planned->result->spec.variant);
}

/* Tells a builtin something about the fabric, if it has that option and the test leaves it unset. */
static void add_fabric_fact(GPtrArray *words, const NsPlanned *planned, const char *name, guint value)
{
    const NsrBuiltin *builtin = planned->benchmark->builtin;

    if (value && builtin && nsr_builtin_option(builtin, name) &&
        !ns_with_get(NS_WORDS(planned->test->words), builtin, name))
        ns_words_addf(words, "%s=%u", name, value);
}

/* OSU takes its GPU's number from the first of these variables, and knows nothing of most launchers' own. */
static void add_wrapper(GPtrArray *words, const NsPlanned *planned, const NsLauncher *launcher,
                        const NsLaunch *launch, gboolean counts_tasks)
{
    g_autoptr(GString) script = g_string_new(NULL);

    if (on_device(planned) && planned->test->kind != NS_KIND_BUILTIN) {
        if (strstr(launcher->local_rank, "PER_NODE"))
            g_string_append_printf(script, "PER_NODE=%u; ", ns_launch_per_node(launch));
        g_string_append_printf(script, "export MV2_COMM_WORLD_LOCAL_RANK=%s LOCAL_RANK=%s; ",
                               launcher->local_rank, launcher->local_rank);
    }
    if (script->len == 0 && !counts_tasks)
        return;
    g_string_append(script, counts_tasks ? "\"$@\" && echo " NS_TASK_DONE " >&2" : "exec \"$@\"");
    ns_words_extend(words, (const char *[]){"/bin/sh", "-c", script->str, "sh", NULL});
}

static gboolean needs_one_sided(const NsPlanned *planned)
{
    return g_strcmp0(planned->benchmark->group, "one-sided") == 0 ||
           (planned->benchmark->builtin && planned->benchmark->builtin->one_sided);
}

/* Open MPI's ranks spin while they wait, unless it knows that they share processors. It cannot know, since
 * it is given a slot for every task. */
static gboolean must_yield(const NsSession *session, const NsPlanned *planned, const NsLaunch *launch)
{
    return session->choice.launcher == &ns_launcher_mpirun && session->pool->slots &&
           ns_launch_per_node(launch) > session->pool->slots && !g_getenv(YIELD_VARIABLE) &&
           !g_environ_getenv(planned->test->env, YIELD_VARIABLE);
}

static char **task_environment(NsSession *session, const NsPlanned *planned, const NsLaunch *launch)
{
    GPtrArray *env = ns_words_new();
    const gboolean needed = needs_one_sided(planned) && !g_environ_getenv(planned->test->env, "OMPI_MCA_osc");
    const char *one_sided = needed ? ns_session_one_sided(session, launch->nodes == 1) : NULL;

    add_expanded(env, NS_WORDS(planned->test->env), &planned->result->spec);
    if (one_sided)
        ns_words_add(env, one_sided);
    if (must_yield(session, planned, launch))
        ns_words_add(env, YIELD_VARIABLE "=1");
    return ns_words_end(env);
}

static NsLaunch launch_on(const NsSession *session, const NsHostlist *hosts, guint tasks)
{
    const gboolean unnamed = session->pool->state != NS_HOSTS_KNOWN && session->choice.launcher->picks_nodes;

    return (NsLaunch){.tasks = tasks,
                      .nodes = ns_hostlist_count(hosts),
                      .hosts = unnamed ? NULL : hosts,
                      .forwarded = NS_WORDS(session->forwarded),
                      .extra = NS_WORDS(session->site->launcher_args),
                      .as_root = geteuid() == 0,
                      .mpi_plugin = session->mpi_plugin,
                      .scheduler = &session->request.scheduler};
}

/* A launcher that was only found, and has one task to start on this machine, would add nothing but time. */
static const NsLauncher *launcher_for(const NsSession *session, const NsLaunch *launch)
{
    const gboolean plain = launch->tasks == 1 && !launch->bind && !launch->cpus_per_task && !launch->extra;

    return session->pool->only_here && !session->choice.named && plain ? &ns_launcher_local
                                                                       : session->choice.launcher;
}

NsCaseCommand ns_case_command(NsSession *session, const NsPlanned *planned, const NsOrder *order)
{
    const NsTest *test = planned->test;
    NsLaunch launch =
        launch_on(session, order->hosts, order->tasks ? order->tasks : planned->result->spec.tasks);
    g_auto(GStrv) env = task_environment(session, planned, &launch);
    GPtrArray *words = ns_words_new();

    launch.cpus_per_task = test->cpus_per_task;
    launch.gpus_per_node = test->gpus_per_node;
    launch.bind = test->bind;
    launch.env = NS_WORDS(env);
    launch.survives = order->survives;

    const NsLauncher *launcher = launcher_for(session, &launch);
    NsCaseCommand command = {
        .tasks = launch.tasks,
        .folder = test->kind == NS_KIND_COMMAND ? session->suite->folder : NULL,
        .validates =
            test->kind == NS_KIND_OSU && test->validate &&
            ns_benchmark_validates(planned->benchmark, ns_fixture_version(ns_fixtures_of(session, planned))),
        .counts_tasks = test->kind == NS_KIND_COMMAND && launcher->status_can_lie,
        .uses_slurm = launcher->uses_slurm,
        .direct = !launcher->program};

    add_wrapper(words, planned, launcher, &launch, command.counts_tasks);
    g_ptr_array_add(words, ns_fixtures_program(session, planned));
    if (test->kind == NS_KIND_OSU)
        add_osu_arguments(words, planned, command.validates);
    else if (test->kind == NS_KIND_BUILTIN)
        add_runner_arguments(words, planned);
    else
        add_expanded(words, NS_WORDS(test->words + 1), &planned->result->spec);
    if (test->kind == NS_KIND_BUILTIN && session->request.runner && launch.tasks > 1)
        ns_words_addf(words, "ranks=%u", launch.tasks);
    add_fabric_fact(words, planned, "switches", ns_topology_span(session->topology, launch.hosts));
    add_fabric_fact(words, planned, "fabric_nodes", ns_topology_size(session->topology));
    ns_words_extend(words, order->words);

    g_auto(GStrv) task = ns_words_end(words);
    launch.command = NS_WORDS(task);
    command.argv = ns_launcher_argv(launcher, session->choice.program, &launch);
    command.env = launcher->inherits_env && *env ? g_steal_pointer(&env) : NULL;
    return command;
}

void ns_case_command_clear(NsCaseCommand *command)
{
    g_clear_pointer(&command->argv, g_strfreev);
    g_clear_pointer(&command->env, g_strfreev);
}

void ns_case_command_record(const NsSession *session, const NsCaseCommand *command, const NsHostlist *hosts,
                            NsAttempt *attempt)
{
    attempt->argv = ns_words_redact(NS_WORDS(command->argv));
    attempt->env = ns_words_redact(NS_WORDS(command->env));
    attempt->folder = g_strdup(command->folder);
    attempt->hosts = session->pool->state == NS_HOSTS_ANONYMOUS ? NULL : ns_hostlist_copy(hosts);
    attempt->switches = ns_topology_span(session->topology, attempt->hosts);
}

char **ns_command_on_hosts(const NsSession *session, const NsHostlist *hosts, const char *const *command)
{
    NsLaunch launch = launch_on(session, hosts, ns_hostlist_count(hosts));

    launch.command = command;
    launch.survives = TRUE;
    return ns_launcher_argv(launcher_for(session, &launch), session->choice.program, &launch);
}
