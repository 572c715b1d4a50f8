/* Holding a Slurm allocation, and its steps. */
#include "launch/slurm.h"
#include "util/error.h"
#include "util/guard.h"
#include "util/process.h"
#include "util/text.h"
#include "util/units.h"
#include "util/words.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum { SPARE_SECONDS = 300, LONGEST_JOB = 7 * 86400, STEP_PROBES = 8, FIRST_PROBE_US = 25000 };

/* These run after a signal too, since they clean up. */
static NsProcess *run_command(const char *const *argv)
{
    return ns_process_run(
        &(NsProcessSpec){.argv = argv, .timeout = NS_SLURM_QUERY_SECONDS, .outlasts_signal = TRUE}, NULL);
}

/* Returns stdout, or NULL if the command failed. */
static const char *answer(const NsProcess *process)
{
    return process && ns_outcome_ok(ns_process_outcome(process))
               ? ns_process_outcome(process)->output[NS_STDOUT]->str
               : NULL;
}

void ns_slurm_clear_filters(void)
{
    g_auto(GStrv) names = g_listenv();

    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "SQUEUE_") || g_str_has_prefix(*name, "SINFO_") ||
            g_str_has_prefix(*name, "SCANCEL_"))
            g_unsetenv(*name);
}

static char **cancel_argv(const char *job_name)
{
    GPtrArray *argv = ns_words_new();

    ns_words_add(argv, "scancel");
    ns_words_addf(argv, "--user=%u", (guint)getuid());
    ns_words_addf(argv, "--name=%s", job_name);
    return ns_words_end(argv);
}

void ns_slurm_release(const char *job_name)
{
    g_auto(GStrv) argv = cancel_argv(job_name);
    g_autoptr(NsProcess) process = run_command(NS_WORDS(argv));

    /* If that failed, the guard tries once more as netsuite exits. */
    if (answer(process))
        ns_guard_set(NS_GUARD_RELEASE, NULL);
}

static char **salloc_argv(const NsPool *pool, const NsPoolRequest *request, double seconds)
{
    const char *time = request->scheduler.time;
    const double longest = pool->longest_job > 0 ? pool->longest_job : LONGEST_JOB;
    GPtrArray *argv = ns_words_new();

    ns_words_extend(argv, (const char *[]){"salloc", "--no-shell", "--exclusive", "--no-kill", NULL});
    ns_words_addf(argv, "--nodes=%u", ns_hostlist_count(pool->hosts));
    if (pool->state == NS_HOSTS_KNOWN) {
        g_autofree char *hosts = ns_hostlist_format(pool->hosts);

        ns_words_addf(argv, "--nodelist=%s", hosts);
    }
    /* Slurm's own forms of a time have no letters, and a bare number there counts minutes. */
    if (time && strpbrk(time, G_CSET_a_2_z G_CSET_A_2_Z) && ns_duration_parse(time, &seconds, NULL))
        ns_words_addf(argv, "--time=%.0f", ceil(seconds / 60));
    else if (time)
        ns_words_addf(argv, "--time=%s", time);
    else
        ns_words_addf(argv, "--time=%.0f", MAX(floor(MIN(seconds + SPARE_SECONDS, longest) / 60), 1));
    if (request->demand.gpus_per_node)
        ns_words_addf(argv, "--gpus-per-node=%u", request->demand.gpus_per_node);
    ns_slurm_add_options(argv, &request->scheduler, TRUE);
    ns_words_extend(argv, request->scheduler_args);
    ns_words_addf(argv, "--job-name=%s", pool->job_name);
    return ns_words_end(argv);
}

typedef struct {
    void (*say)(const char *line, void *data);
    void *data;
} Listener;

static void pass_on_waiting(NsStream stream G_GNUC_UNUSED, const char *bytes, gsize length, void *data)
{
    const Listener *listener = data;
    g_autofree char *text = g_strndup(bytes, length);
    g_autofree char *line = ns_text_line_with(text, "queued and waiting");

    if (line)
        listener->say(line, listener->data);
}

static gboolean read_grant(NsPool *pool, const NsOutcome *outcome, GError **error)
{
    static const char granted[] = "Granted job allocation ";
    const char *said = outcome->output[NS_STDOUT]->str;
    const char *id = strstr(said, granted);

    if (outcome->end == NS_END_INTERRUPTED)
        return ns_fail(error, NS_ERROR_INTERRUPTED, "the run was stopped while it waited for its nodes");
    if (!ns_outcome_ok(outcome) || !id) {
        g_autofree char *words = g_strstrip(ns_text_printable(said, -1));

        return ns_fail(error, NS_ERROR_SYSTEM, "Slurm gave no allocation: %.1000s",
                       g_strdelimit(words, "\n", ' '));
    }
    id += strlen(granted);
    pool->job_id = g_strndup(id, strspn(id, G_CSET_DIGITS));
    return TRUE;
}

/* Sets *state to the job's, or to NULL if Slurm did not answer. Returns its hosts if it still has any. */
static NsHostlist *query_job(const char *job_id, char **state)
{
    g_autoptr(NsProcess) query = run_command(
        (const char *[]){"squeue", "--noheader", "--states=all", "--format=%T %N", "--jobs", job_id, NULL});
    const char *said = answer(query);

    if (said && *said) {
        *state = g_strndup(said, strcspn(said, " \n"));
        return ns_hostlist_parse(said + strlen(*state), NULL);
    }

    const gboolean forgotten =
        said || (query && strstr(ns_process_outcome(query)->output[NS_STDERR]->str, "Invalid job id"));
    *state = forgotten ? g_strdup("ENDED") : NULL;
    return NULL;
}

static gboolean read_hosts(NsPool *pool, GError **error)
{
    g_autofree char *state = NULL;
    g_autoptr(NsHostlist) hosts = query_job(pool->job_id, &state);

    if (!state)
        hosts = query_job(pool->job_id, &state);
    if (ns_hostlist_count(hosts) == 0)
        return ns_fail(error, NS_ERROR_SYSTEM, "squeue does not list the nodes of job %s", pool->job_id);
    ns_hostlist_free(pool->hosts);
    pool->hosts = g_steal_pointer(&hosts);
    pool->state = NS_HOSTS_KNOWN;
    return TRUE;
}

gboolean ns_slurm_acquire(NsPool *pool, const NsPoolRequest *request, const char *job_name, double seconds,
                          void (*say)(const char *line, void *data), void *data, GError **error)
{
    g_auto(GStrv) cancel = cancel_argv(job_name);
    Listener listener = {say, data};

    /* The name lets the job be cancelled even before its id is known. */
    pool->job_name = g_strdup(job_name);
    ns_guard_set(NS_GUARD_RELEASE, NS_WORDS(cancel));

    g_auto(GStrv) argv = salloc_argv(pool, request, seconds);
    const NsProcessSpec spec = {
        .argv = NS_WORDS(argv), .merge_streams = TRUE, .on_output = pass_on_waiting, .data = &listener};
    g_autoptr(NsProcess) salloc = ns_process_run(&spec, error);
    return salloc && read_grant(pool, ns_process_outcome(salloc), error) &&
           (pool->state == NS_HOSTS_KNOWN || read_hosts(pool, error));
}

void ns_slurm_prepare_steps(const NsPool *pool, const char *const *kept)
{
    static const char *const inherited[] = {"SLURM_NTASKS",
                                            "SLURM_NPROCS",
                                            "SLURM_NTASKS_PER_NODE",
                                            "SLURM_NTASKS_PER_CORE",
                                            "SLURM_NTASKS_PER_SOCKET",
                                            "SLURM_NTASKS_PER_GPU",
                                            "SLURM_CPUS_PER_TASK",
                                            "SRUN_CPUS_PER_TASK",
                                            "SLURM_TRES_PER_TASK",
                                            "SLURM_DISTRIBUTION",
                                            "SLURM_CPU_BIND",
                                            "SLURM_CPU_BIND_LIST",
                                            "SLURM_CPU_BIND_TYPE",
                                            "SLURM_CPU_BIND_VERBOSE",
                                            "SLURM_EXPORT_ENV",
                                            "SRUN_EXPORT_ENV",
                                            "SLURM_LABELIO",
                                            "SLURM_STDOUTMODE",
                                            "SLURM_STDERRMODE",
                                            "SLURM_HOSTFILE",
                                            "SLURM_EXACT",
                                            "SLURM_GPUS",
                                            "SLURM_GPUS_PER_TASK",
                                            "SLURM_GPU_BIND",
                                            "SLURM_CPUS_PER_GPU",
                                            "SLURM_HINT"};

    for (size_t i = 0; i < G_N_ELEMENTS(inherited); i++)
        if (!g_strv_contains(kept, inherited[i]))
            g_unsetenv(inherited[i]);
    g_setenv("SLURM_JOB_ID", pool->job_id, TRUE);
    /* netsuite keeps its own steps apart, and may itself be running in one. Releases before 20.11 ignore
     * this. */
    g_setenv("SLURM_OVERLAP", "1", TRUE);
    /* Slurm's default PMIx fence can return before every rank has entered it, which crashes MPI_Init now and
     * then. */
    g_setenv("SLURM_PMIX_FENCE", "ring", FALSE);
    /* Slurm's PMIx plugin mixes up a node's place in this list with its place in the step, and then hangs in
     * MPI_Init now and then. Without the variable, srun sets it to the step's own nodes. */
    g_unsetenv("SLURM_JOB_NODELIST");
}

/* A job without --no-kill ends with its first dead node, and only srun's words name that node. */
static void add_failed_nodes(const NsPool *pool, const char *srun_said, NsHostlist *lost)
{
    static const char sign[] = "Node failure on ";
    const char *found = strstr(srun_said, sign);
    g_autofree char *names =
        found ? g_strndup(found + strlen(sign), strcspn(found + strlen(sign), " \r\n")) : NULL;
    g_autoptr(NsHostlist) failed = names ? ns_hostlist_parse(names, NULL) : NULL;

    for (guint i = 0; i < ns_hostlist_count(failed); i++)
        if (ns_hostlist_contains(pool->hosts, ns_hostlist_get(failed, i)))
            ns_hostlist_add(lost, ns_hostlist_get(failed, i));
}

char *ns_slurm_job_trouble(const NsPool *pool, const char *srun_said, NsHostlist *lost)
{
    static const char *const alive[] = {"RUNNING", "RESIZING", "CONFIGURING", "SIGNALING", "SUSPENDED", NULL};
    g_autofree char *state = NULL;
    g_autoptr(NsHostlist) hosts = query_job(pool->job_id, &state);

    add_failed_nodes(pool, srun_said, lost);
    if (!state && (strstr(srun_said, "Invalid job id") || strstr(srun_said, " has expired")))
        state = g_strdup("ENDED");
    if (g_strcmp0(state, "NODE_FAIL") == 0)
        return g_strdup_printf(
            "Slurm job %s ended because a node failed; with --no-kill it would have gone on", pool->job_id);
    if (state && !g_strv_contains(alive, state))
        return g_strdup_printf("Slurm job %s %s", pool->job_id,
                               strcmp(state, "TIMEOUT") == 0 ? "reached its time limit"
                                                             : "was cancelled or has ended");
    if (ns_hostlist_count(hosts) > 0) {
        g_autoptr(NsHostlist) gone = ns_hostlist_without(pool->hosts, hosts);

        ns_hostlist_add_all(lost, gone);
    }
    return NULL;
}

char **ns_slurm_name_step(const char *const *srun, const char *step_name)
{
    GPtrArray *argv = ns_words_new();

    ns_words_add(argv, srun[0]);
    ns_words_addf(argv, "--job-name=%s", step_name);
    ns_words_extend(argv, srun + 1);
    return ns_words_end(argv);
}

/* Returns how many there were. */
static guint kill_steps(const char *job_id, const char *step_name)
{
    g_autoptr(NsProcess) query = run_command(
        (const char *[]){"squeue", "--noheader", "--steps", "--format=%i %j", "--jobs", job_id, NULL});
    g_auto(GStrv) lines = g_strsplit(answer(query) ? answer(query) : "", "\n", 0);
    guint count = 0;

    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, " ", 2);

        if (fields[0] && g_strcmp0(fields[1], step_name) == 0) {
            ns_process_free(run_command((const char *[]){"scancel", "--signal=KILL", fields[0], NULL}));
            count++;
        }
    }
    return count;
}

void ns_slurm_end_step(const NsPool *pool, const char *step_name)
{
    /* Nothing tells of the end of a step whose srun is gone. */
    for (guint probe = 0; probe < STEP_PROBES && kill_steps(pool->job_id, step_name) > 0; probe++)
        g_usleep((gulong)FIRST_PROBE_US << probe);
}
