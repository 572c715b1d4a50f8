#include "util/process.h"

#include "util/error.h"
#include "util/guard.h"
#include "util/text.h"
#include "util/units.h"
#include "util/words.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <math.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    NsProcess *process;
    NsStream stream;
    int fd;
    guint watch;
} Pipe;

struct NsProcess {
    NsProcessSpec spec; /* without the strings, which the caller may have freed */
    NsOutcome outcome;
    pid_t pid; /* 0 once it is done */
    gint64 started;
    guint timer;
    Pipe pipes[2];
};

static GList *running;
static int caught_signal;

static double elapsed(const NsProcess *process)
{
    return (double)(g_get_monotonic_time() - process->started) / G_USEC_PER_SEC;
}

static gboolean on_grace_over(gpointer data)
{
    NsProcess *process = data;

    process->timer = 0;
    process->outcome.forced = TRUE;
    kill(-process->pid, SIGKILL);
    return G_SOURCE_REMOVE;
}

static void stop(NsProcess *process, NsEnd reason)
{
    if (process->outcome.end != NS_END_EXITED)
        return;
    if (!process->pid) {
        if (reason == NS_END_FLOODED)
            process->outcome.end = reason;
        return;
    }
    process->outcome.end = reason;
    /* Only the leader: srun's helper process must live to end the step. */
    kill(process->pid, SIGTERM);
    g_clear_handle_id(&process->timer, g_source_remove);
    process->timer = g_timeout_add(NS_GRACE_MS, on_grace_over, process);
}

static gboolean on_timeout(gpointer data)
{
    NsProcess *process = data;

    process->timer = 0;
    stop(process, NS_END_TIMEOUT);
    return G_SOURCE_REMOVE;
}

/* Sets the timer to the nearer of the two time limits. */
static void arm_timer(NsProcess *process)
{
    const NsProcessSpec *spec = &process->spec;
    double left = spec->timeout > 0 ? MAX(spec->timeout - elapsed(process), 0) : INFINITY;

    if (spec->silence > 0)
        left = MIN(left, spec->silence);
    g_clear_handle_id(&process->timer, g_source_remove);
    if (isfinite(left))
        process->timer = g_timeout_add((guint)MIN(left * 1000, G_MAXINT), on_timeout, process);
}

/* Returns what read() returned. */
static ssize_t read_block(const Pipe *pipe)
{
    NsProcess *process = pipe->process;
    GString *output = process->outcome.output[pipe->stream];
    char block[65536];
    const ssize_t got = read(pipe->fd, block, sizeof block);

    if (got <= 0)
        return got;

    const gsize kept = MIN((gsize)got, process->spec.max_output - output->len);
    g_string_append_len(output, block, (gssize)kept);
    if (kept && process->spec.on_output)
        process->spec.on_output(pipe->stream, block, kept, process->spec.data);
    if (kept < (gsize)got)
        stop(process, NS_END_FLOODED);
    if (process->spec.silence > 0 && process->pid && process->outcome.end == NS_END_EXITED)
        arm_timer(process);
    return got;
}

static gboolean on_readable(int fd G_GNUC_UNUSED, GIOCondition condition G_GNUC_UNUSED, gpointer data)
{
    Pipe *pipe = data;

    if (read_block(pipe) != 0)
        return G_SOURCE_CONTINUE;
    pipe->watch = 0;
    return G_SOURCE_REMOVE;
}

/* A descendant that left the process group may hold the pipe for ever, so this takes only what is there. */
static void drain_and_close(Pipe *pipe)
{
    const GString *output = pipe->process->outcome.output[pipe->stream];

    while (pipe->watch && read_block(pipe) > 0 && output->len < pipe->process->spec.max_output)
        continue;
    g_clear_handle_id(&pipe->watch, g_source_remove);
    close(pipe->fd);
}

static void on_child_exit(GPid pid, int status, gpointer data)
{
    NsProcess *process = data;
    NsOutcome *outcome = &process->outcome;

    /* Searching the process table costs too much to do after every short command that went well. */
    if (status != 0 || outcome->end != NS_END_EXITED)
        ns_kill_session(pid);
    else
        kill(-pid, SIGKILL);
    ns_guard_forget(pid);
    process->pid = 0;
    running = g_list_remove(running, process);
    g_clear_handle_id(&process->timer, g_source_remove);
    drain_and_close(&process->pipes[NS_STDOUT]);
    drain_and_close(&process->pipes[NS_STDERR]);
    outcome->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    outcome->status = outcome->signal ? 128 + outcome->signal : WEXITSTATUS(status);
    outcome->seconds = elapsed(process);
}

/* Returns 0 or an errno value. */
static int spawn(const NsProcessSpec *spec, int out, int err, pid_t *pid)
{
    g_auto(GStrv) env = spec->env && *spec->env ? ns_environment_merge(g_get_environ(), spec->env) : NULL;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t signals;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, spec->merge_streams ? out : err, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);

    const int failure = posix_spawnp(pid, spec->argv[0], &actions, &attributes,
                                     (char *const *)(guintptr)spec->argv, env ? env : environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* posix_spawn cannot change folder before glibc 2.29, so netsuite steps in and out itself. */
static int spawn_in_folder(const NsProcessSpec *spec, int out, int err, pid_t *pid)
{
    if (!spec->folder)
        return spawn(spec, out, err, pid);

    const int here = open(".", O_PATH | O_CLOEXEC);
    if (here < 0)
        return errno;

    const int failure = chdir(spec->folder) == 0 ? spawn(spec, out, err, pid) : errno;
    if (fchdir(here) != 0)
        g_error("cannot return to the current folder: %s", g_strerror(errno));
    close(here);
    return failure;
}

static void watch_pipe(NsProcess *process, NsStream stream, int fd)
{
    Pipe *pipe = &process->pipes[stream];

    fcntl(fd, F_SETFL, O_NONBLOCK);
    *pipe = (Pipe){process, stream, fd, g_unix_fd_add(fd, G_IO_IN | G_IO_HUP, on_readable, pipe)};
    process->outcome.output[stream] = g_string_new(NULL);
}

static void close_if_open(int fd)
{
    if (fd >= 0)
        close(fd);
}

NsProcess *ns_process_start(const NsProcessSpec *spec, GError **error)
{
    const gint64 started = g_get_monotonic_time();
    int out[2] = {-1, -1}, err[2] = {-1, -1};
    pid_t pid = 0;

    if (caught_signal && !spec->outlasts_signal) {
        ns_fail(error, NS_ERROR_INTERRUPTED, "interrupted by signal %d", caught_signal);
        return NULL;
    }

    const gboolean piped = pipe2(out, O_CLOEXEC) == 0 && pipe2(err, O_CLOEXEC) == 0;
    const int failure = piped ? spawn_in_folder(spec, out[1], err[1], &pid) : errno;
    close_if_open(out[1]);
    close_if_open(err[1]);
    if (failure) {
        close_if_open(out[0]);
        close_if_open(err[0]);
        ns_fail(error, failure == ENOENT ? NS_ERROR_ABSENT : NS_ERROR_SYSTEM, "cannot start %s: %s",
                spec->argv[0], g_strerror(failure));
        return NULL;
    }
    ns_guard_watch(pid);

    NsProcess *process = g_new0(NsProcess, 1);
    process->spec = (NsProcessSpec){.timeout = spec->timeout,
                                    .silence = spec->silence,
                                    .max_output = spec->max_output ? spec->max_output : NS_MAX_OUTPUT,
                                    .outlasts_signal = spec->outlasts_signal,
                                    .on_output = spec->on_output,
                                    .data = spec->data};
    process->pid = pid;
    process->started = started;
    watch_pipe(process, NS_STDOUT, out[0]);
    watch_pipe(process, NS_STDERR, err[0]);
    g_child_watch_add(pid, on_child_exit, process);
    arm_timer(process);
    running = g_list_prepend(running, process);
    return process;
}

NsProcess *ns_process_run(const NsProcessSpec *spec, GError **error)
{
    NsProcess *process = ns_process_start(spec, error);

    if (process)
        ns_process_wait(process);
    return process;
}

void ns_process_stop(NsProcess *process)
{
    stop(process, NS_END_STOPPED);
}

void ns_process_wait(NsProcess *process)
{
    while (!ns_process_done(process))
        g_main_context_iteration(NULL, TRUE);
}

gboolean ns_process_done(const NsProcess *process)
{
    return process->pid == 0;
}

const NsOutcome *ns_process_outcome(const NsProcess *process)
{
    return &process->outcome;
}

void ns_process_free(NsProcess *process)
{
    if (!process)
        return;
    ns_process_stop(process);
    ns_process_wait(process);
    g_string_free(process->outcome.output[NS_STDOUT], TRUE);
    g_string_free(process->outcome.output[NS_STDERR], TRUE);
    g_free(process);
}

gboolean ns_outcome_ok(const NsOutcome *outcome)
{
    return outcome->end == NS_END_EXITED && outcome->status == 0;
}

char *ns_process_ask(const char *const *argv, double timeout, GError **error)
{
    g_autoptr(NsProcess) process = ns_process_run(&(NsProcessSpec){.argv = argv, .timeout = timeout}, error);

    if (!process)
        return NULL;

    const NsOutcome *outcome = &process->outcome;
    if (ns_outcome_ok(outcome))
        return g_strdup(outcome->output[NS_STDOUT]->str);

    g_autofree char *words = ns_text_last_line(outcome->output[NS_STDERR]->str);
    if (!words)
        words = ns_text_last_line(outcome->output[NS_STDOUT]->str);
    if (outcome->end == NS_END_INTERRUPTED)
        ns_fail(error, NS_ERROR_INTERRUPTED, "interrupted by signal %d", caught_signal);
    else if (outcome->end == NS_END_TIMEOUT)
        ns_fail(error, NS_ERROR_SYSTEM, "%s gave no answer in %s", argv[0], ns_duration_text(timeout).text);
    else
        ns_fail(error, NS_ERROR_SYSTEM, "%s failed with status %d%s%s", argv[0], outcome->status,
                words ? ": " : "", words ? words : "");
    return NULL;
}

static gboolean on_signal(gpointer number)
{
    if (!caught_signal)
        caught_signal = GPOINTER_TO_INT(number);
    for (const GList *link = running; link; link = link->next) {
        NsProcess *process = link->data;

        if (!process->spec.outlasts_signal)
            stop(process, NS_END_INTERRUPTED);
    }
    return G_SOURCE_CONTINUE;
}

void ns_process_reset_signals(void)
{
    sigset_t none;

    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGCHLD, SIG_DFL);
}

void ns_process_catch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    static gboolean catching;

    if (catching)
        return;
    catching = TRUE;
    ns_guard_start();
    /* A reader that goes away, or a file size limit, must not end the run. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction current;

        /* nohup asks for SIGHUP to be ignored. */
        if (numbers[i] == SIGHUP && sigaction(SIGHUP, NULL, &current) == 0 && current.sa_handler == SIG_IGN)
            continue;
        g_unix_signal_add_full(G_PRIORITY_HIGH, numbers[i], on_signal, GINT_TO_POINTER(numbers[i]), NULL);
    }
}

int ns_interrupted(void)
{
    return caught_signal;
}
