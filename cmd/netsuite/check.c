#include "command.h"
#include "judge/health.h"
#include "options.h"
#include "report/health.h"
#include "run/run.h"
#include "site/jobs.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"
#include "util/units.h"
#include "util/words.h"

#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#define DEFAULT_TIMEOUT "19s"
#define MAX_TIMEOUT 3600

/* The runner names a step that hangs after this share of the time, which leaves room to clean up. */
#define RUNNER_SHARE 0.6

static struct {
    char *devices, *gpus, *only_devices, *link_rate, *min, *memory, *gpu_map, *timeout;
    gboolean passive, force, keep_clocks, verbose;
} asked;

static const GOptionEntry check_options[] = {
    {"devices", 0, 0, G_OPTION_ARG_STRING, &asked.devices, "How many HCAs the node must have", "N"},
    {"only-devices", 0, 0, G_OPTION_ARG_STRING, &asked.only_devices, "Check just these HCAs", "A,B"},
    {"gpus", 0, 0, G_OPTION_ARG_STRING, &asked.gpus, "How many GPUs it must have (those on the PCI bus)",
     "N"},
    {"link-rate", 0, 0, G_OPTION_ARG_STRING, &asked.link_rate,
     "The rate of a healthy link (that of the model's fastest port)", "RATE"},
    {"min", 0, 0, G_OPTION_ARG_STRING, &asked.min,
     "The least loopback bandwidth, in Gb/s or with a unit (from the link rate)", "RATE"},
    {"memory", 0, 0, G_OPTION_ARG_STRING, &asked.memory, "host, cuda or rocm (the GPUs', if there are any)",
     "KIND"},
    {"gpu-map", 0, 0, G_OPTION_ARG_STRING, &asked.gpu_map, "The GPU for each HCA (the nearest)",
     "HCA=GPU,..."},
    {"passive", 0, 0, G_OPTION_ARG_NONE, &asked.passive, "Send nothing, as on a node that runs jobs", NULL},
    {"force", 0, 0, G_OPTION_ARG_NONE, &asked.force, "Measure bandwidth even while jobs run", NULL},
    {"no-lock-clocks", 0, 0, G_OPTION_ARG_NONE, &asked.keep_clocks, "Leave the GPU clocks alone as root",
     NULL},
    {"timeout", 0, 0, G_OPTION_ARG_STRING, &asked.timeout,
     "End by then, whatever hangs (" DEFAULT_TIMEOUT ")", "TIME"},
    {"verbose", 'v', 0, G_OPTION_ARG_NONE, &asked.verbose, "Show the whole report, with every figure", NULL},
    {0},
};

/* What the alarm prints. The guard then ends the runner and restores the clocks. */
static struct {
    char line[1024];
    int fd;
    double seconds;
} last_words;

static void on_alarm(G_GNUC_UNUSED int number)
{
    ns_write_all(last_words.fd, last_words.line, strlen(last_words.line));
    _exit(NS_EXIT_ERROR);
}

static void begin_step(const char *step)
{
    g_autofree char *text =
        g_strdup_printf("the check did not end in %g s, while %s", last_words.seconds, step);
    g_autofree char *line = ns_health_line(NS_NHC_CANNOT_RUN, text);

    g_snprintf(last_words.line, sizeof last_words.line, "%s\n", line);
}

static void on_launch(const NsResult *result, G_GNUC_UNUSED void *data)
{
    if (!result->message) {
        begin_step("waiting for netsuite-runner to end");
        return;
    }

    const char *code = strstr(result->message, ". FaultCode");
    g_autofree char *miss = g_strndup(result->message, MIN(code ? code - result->message : G_MAXINT, 200));
    g_autofree char *step = g_strconcat("confirming that ", miss, NULL);
    begin_step(step);
}

static void set_alarm(double seconds)
{
    const gint64 microseconds = (gint64)(seconds * G_USEC_PER_SEC);
    sigset_t alarm;

    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    sigprocmask(SIG_UNBLOCK, &alarm, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    setitimer(ITIMER_REAL,
              &(struct itimerval){.it_value = {microseconds / G_USEC_PER_SEC, microseconds % G_USEC_PER_SEC}},
              NULL);
}

static gboolean set_count(GPtrArray *sets, const char *name, const char *text, GError **error)
{
    if (text && !g_ascii_string_to_unsigned(text, 10, 1, 128, NULL, NULL))
        return ns_fail(error, NS_ERROR_INPUT, "--%s %s: give a number from 1 to 128", name, text);
    if (text)
        ns_words_addf(sets, "%s=%s", name, text);
    return TRUE;
}

static gboolean set_rate(GPtrArray *sets, const char *name, const char *option, const char *text,
                         GError **error)
{
    double gigabits = 0;

    if (!text)
        return TRUE;
    if (!ns_quantity_parse(text, "Gb/s", &gigabits, error)) {
        g_prefix_error(error, "%s: ", option);
        return FALSE;
    }
    if (gigabits <= 0)
        return ns_fail(error, NS_ERROR_INPUT, "%s %s: give a rate above 0, such as 200Gb/s", option, text);
    ns_words_addf(sets, "%s=%.15g Gb/s", name, gigabits);
    return TRUE;
}

/* The suite takes a list as text with commas. */
static gboolean set_list(GPtrArray *sets, const char *name, const char *option, const char *pattern,
                         const char *text, GError **error)
{
    g_auto(GStrv) items = g_strsplit(text ? text : "", ",", 0);
    gboolean ok = !text || items[0];

    for (char **item = items; *item; item++)
        ok &= **item && g_pattern_match_simple(pattern, *item) && !strpbrk(*item, " []{}$");
    if (!ok)
        return ns_fail(error, NS_ERROR_INPUT, "%s '%s': write %s", option, text,
                       strchr(pattern, '=') ? "mlx5_0=2,mlx5_1=3" : "mlx5_0,mlx5_1");
    if (text)
        ns_words_addf(sets, "%s=%s", name, text);
    return TRUE;
}

static gboolean read_options(GPtrArray *sets, GError **error)
{
    static const char *const memories[] = {"auto", "host", "cuda", "rocm", NULL};

    if (asked.passive && asked.force)
        return ns_fail(error, NS_ERROR_INPUT, "--passive and --force contradict each other");
    if (asked.memory && ns_keyword_index(asked.memory, memories) < 0)
        return ns_fail(error, NS_ERROR_INPUT, "--memory %s: use auto, host, cuda or rocm", asked.memory);
    if (!ns_duration_parse(asked.timeout ? asked.timeout : DEFAULT_TIMEOUT, &last_words.seconds, NULL) ||
        last_words.seconds < 1 || last_words.seconds > MAX_TIMEOUT)
        return ns_fail(error, NS_ERROR_INPUT, "--timeout %s: give a time from 1s to 1h", asked.timeout);
    if (asked.memory)
        ns_words_addf(sets, "memory=%s", asked.memory);
    ns_words_addf(sets, "deadline=%.15g", last_words.seconds * RUNNER_SHARE);
    return set_count(sets, "devices", asked.devices, error) && set_count(sets, "gpus", asked.gpus, error) &&
           set_rate(sets, "link_rate", "--link-rate", asked.link_rate, error) &&
           set_rate(sets, "min", "--min", asked.min, error) &&
           set_list(sets, "only_devices", "--only-devices", "*", asked.only_devices, error) &&
           set_list(sets, "gpu_map", "--gpu-map", "?*=?*", asked.gpu_map, error);
}

/* Returns the job that the check must not disturb, or NULL. The caller frees it. */
static char *set_conduct(GPtrArray *sets)
{
    begin_step("looking for running jobs in /proc");

    char *job = asked.force || asked.passive ? NULL : ns_running_job();
    const gboolean passive = asked.passive || job;
    const gboolean on_host = asked.memory && ns_keyword_equal(asked.memory, "host");
    const gboolean locks = geteuid() == 0 && !passive && !on_host && !asked.keep_clocks;

    ns_words_addf(sets, "passive=%s", passive ? "true" : "false");
    ns_words_addf(sets, "lock_clocks=%s", locks ? "true" : "false");
    return job;
}

/* The two programs are installed side by side. The caller frees the path. */
static char *installed_runner(void)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = self ? g_path_get_dirname(self) : NULL;
    g_autofree char *beside = folder ? g_build_filename(folder, "netsuite-runner", NULL) : NULL;

    if (beside && access(beside, X_OK) == 0)
        return g_steal_pointer(&beside);
    return g_strdup("netsuite-runner");
}

static NsRun *run_suite(const char *const *sets, GError **error)
{
    begin_step("reading the site file and loading its modules");

    const NsSiteFile *site = ns_option_site(error);
    NsDocument *document = site ? ns_document_load_resource("suites/node-health.yaml", error) : NULL;
    const NsSuiteOptions options = {.site = site, .sets = sets, .folder = "/"};
    g_autoptr(NsSuite) suite = document ? ns_suite_parse(document, &options, error) : NULL;
    g_autofree char *runner = installed_runner();
    /* A node that the site keeps out of its runs can still be checked. */
    const NsRequest request = {.launcher = "local", .runner = runner, .scheduler.exclude = ""};

    return suite ? ns_run_start(suite, site, &request, &(NsObserver){.started = on_launch}, error) : NULL;
}

static int check(G_GNUC_UNUSED char **arguments, GError **error)
{
    g_autoptr(GPtrArray) sets = ns_words_new();

    if (!read_options(sets, error) || !ns_reports_check(FALSE, error))
        return NS_EXIT_USAGE;

    const gboolean brief = ns_reports_show("text") && !asked.verbose;
    last_words.fd = ns_reports_show("text") ? STDOUT_FILENO : STDERR_FILENO;
    set_alarm(last_words.seconds);

    g_autofree char *job = set_conduct(sets);
    g_auto(GStrv) settings = ns_words_end(g_steal_pointer(&sets));
    g_autoptr(NsRun) run = run_suite(NS_WORDS(settings), error);
    if (!run)
        return NS_EXIT_ERROR;
    if (job)
        g_ptr_array_add(
            run->notes,
            g_strdup_printf("job %s is running here, so the check is passive; --force measures anyway", job));

    begin_step("writing the report");
    if (brief) {
        ns_health_write_notes(stderr, run, run->results->pdata[0]);
        ns_health_write(stdout, run->results->pdata[0]);
        fflush(stdout);
        ns_reports_write_files(run, error);
    } else {
        ns_reports_write(run, FALSE, error);
    }
    set_alarm(0);
    return ns_run_exit_status(run);
}

const NsCommand ns_command_check = {
    .name = "check",
    .summary = "Check this node's HCAs and GPUs",
    .description =
        "It checks port state, link rate, PCIe links, error counters and loopback bandwidth, and needs no\n"
        "MPI, scheduler, compiler or writable folder. Each fault is one line with its Azure code, fit for a\n"
        "drain reason. The exit status is 0 if the node is healthy, 1 if not, and 3 if it was not measured.",
    .example = "netsuite check --devices 8\nnetsuite check --only-devices mlx5_0,mlx5_1 --min 180Gb/s",
    .options = (const GOptionEntry *const[]){check_options, ns_report_options, ns_site_options, NULL},
    .run = check,
};
