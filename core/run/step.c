#include "run/step.h"

#include "extract/extract.h"
#include "launch/slurm.h"
#include "util/error.h"
#include "util/text.h"
#include "util/words.h"

#include <string.h>
#include <unistd.h>

struct NsStep {
    NsSession *session;
    NsEvidence evidence;
    NsAttempt *attempt;
    NsProcess *process; /* NULL if it did not start */
    char *name;         /* under Slurm; otherwise NULL */
};

static void write_log(NsStream stream, const char *bytes, gsize length, void *data)
{
    const NsStep *step = data;

    ns_journal_log(step->session->journal, step->evidence.planned->result->spec.id,
                   stream == NS_STDOUT ? "out" : "err", &step->attempt->logs[stream], bytes, length);
}

static const char *launch_advice(const NsSession *session)
{
    g_autofree char *advice = NULL;
    const char *mpi = session->toolchain->mpi ? session->toolchain->mpi : "the MPI library";

    if (session->choice.launcher->uses_slurm)
        advice = g_strdup_printf(
            "srun used --mpi=%s for %s; set 'mpi_plugin' in the site file (pmix for Open MPI, pmi2 for "
            "MPICH, cray_shasta for Cray; see `srun --mpi=list`), or use --launcher mpirun",
            session->mpi_plugin ? session->mpi_plugin : "(its default)", mpi);
    else
        advice = g_strdup_printf("use the launcher that came with %s, by PATH or --launcher", mpi);
    return g_intern_string(advice);
}

NsStep *ns_step_start(NsSession *session, const NsPlanned *planned, const NsOrder *order)
{
    NsStep *step = g_new0(NsStep, 1);
    g_auto(NsCaseCommand) command = ns_case_command(session, planned, order);
    g_autoptr(GError) error = NULL;

    session->launches++;
    step->session = session;
    step->attempt = ns_attempt_new();
    step->name =
        command.uses_slurm ? g_strdup_printf("netsuite-%d.%u", (int)getpid(), session->launches) : NULL;
    step->evidence = (NsEvidence){.planned = planned,
                                  .tasks = command.tasks,
                                  .nodes = ns_hostlist_count(order->hosts),
                                  .timeout = order->timeout > 0 ? order->timeout : planned->test->timeout,
                                  .validated = command.validates,
                                  .counts_tasks = command.counts_tasks,
                                  .partial = order->partial,
                                  .launch_advice = launch_advice(session)};
    ns_case_command_record(session, &command, order->hosts, step->attempt);

    /* The name means nothing once the step is over, so it is not recorded. */
    g_auto(GStrv) named = step->name ? ns_slurm_name_step(NS_WORDS(command.argv), step->name) : NULL;
    const NsProcessSpec spec = {.argv = NS_WORDS(named ? named : command.argv),
                                .env = NS_WORDS(command.env),
                                .folder = command.folder,
                                .timeout = step->evidence.timeout,
                                .silence = order->silence,
                                .max_output = order->max_output,
                                .on_output = write_log,
                                .data = step};
    step->process = ns_process_start(&spec, &error);
    if (step->process)
        return step;
    ns_attempt_blame(step->attempt, ns_interrupted() ? NS_CAUSE_INTERRUPTED : NS_CAUSE_LAUNCH, "%s",
                     error->message);
    /* An optional test may lack its own program, but not the launcher. */
    if (planned->test->optional && g_error_matches(error, NS_ERROR, NS_ERROR_ABSENT) && command.direct)
        step->attempt->status = NS_SKIP;
    return step;
}

gboolean ns_step_done(const NsStep *step)
{
    return !step->process || ns_process_done(step->process);
}

void ns_step_stop(NsStep *step)
{
    if (step->process)
        ns_process_stop(step->process);
}

/* A task that answers SIGTERM with status 0 makes a cancelled step look like a good one. */
static char *sign_of_cancelling(const NsOutcome *outcome)
{
    static const char *const signs[] = {" CANCELLED AT ", "Job step aborted", "Node failure on"};
    char *line = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(signs) && !line; i++)
        line = ns_text_line_with(outcome->output[NS_STDERR]->str, signs[i]);
    return line;
}

static void ask_slurm(const NsStep *step, const NsOutcome *outcome)
{
    NsSession *session = step->session;
    NsAttempt *attempt = step->attempt;
    g_autofree char *cancelled = sign_of_cancelling(outcome);

    if (cancelled && attempt->status == NS_PASS)
        ns_attempt_blame(attempt, NS_CAUSE_CRASH, "its step was cancelled: %s", cancelled);
    if (outcome->forced || outcome->signal)
        ns_slurm_end_step(session->pool, step->name);
    if ((ns_outcome_ok(outcome) && !cancelled) ||
        (attempt->cause == NS_CAUSE_INTERRUPTED &&
         !strstr(outcome->output[NS_STDERR]->str, "Node failure on")))
        return;

    g_autoptr(NsHostlist) lost = ns_hostlist_new();
    g_autofree char *trouble = ns_slurm_job_trouble(session->pool, outcome->output[NS_STDERR]->str, lost);
    g_autoptr(NsHostlist) survivors = ns_hostlist_without(attempt->hosts, lost);
    g_autoptr(NsHostlist) victims = ns_hostlist_without(attempt->hosts, survivors);
    g_autofree char *names = ns_hostlist_format(victims);

    ns_session_lose(session, lost, "down: lost during the run");
    if (trouble)
        ns_session_stop(session, NS_CAUSE_INTERRUPTED, "%s", trouble);
    if (attempt->status == NS_FAIL)
        return;
    if (trouble && !*names)
        ns_attempt_blame(attempt, NS_CAUSE_INTERRUPTED, "%s", trouble);
    else if (*names)
        ns_attempt_blame(attempt, NS_CAUSE_CRASH, "the node%s %s went down during this case",
                         ns_plural(ns_hostlist_count(victims)), names);
}

NsAttempt *ns_step_finish(NsStep *step)
{
    NsAttempt *attempt = step->attempt;

    if (step->process) {
        const guint lost_before = ns_hostlist_count(step->session->lost);

        ns_process_wait(step->process);
        step->evidence.outcome = ns_process_outcome(step->process);
        attempt->seconds = step->evidence.outcome->seconds;
        ns_extract(&step->evidence, attempt);
        if (step->name)
            ask_slurm(step, step->evidence.outcome);
        /* A signal to the whole job can reach the tasks a moment before it reaches netsuite. */
        if (attempt->status == NS_ERRORED && ns_interrupted() &&
            ns_hostlist_count(step->session->lost) == lost_before)
            ns_attempt_blame(attempt, NS_CAUSE_INTERRUPTED, "the run was stopped during this case");
    }
    ns_process_free(step->process);
    g_free(step->name);
    g_free(step);
    return attempt;
}
