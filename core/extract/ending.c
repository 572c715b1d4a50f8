/* Why a launch did not end with status 0, from how it ended and what was printed. */
#include "extract/reading.h"
#include "util/text.h"
#include "util/units.h"

#include <signal.h>
#include <string.h>

enum { SLURM_OUT_OF_MEMORY = 253 };

typedef enum {
    PLAIN,
    ADVISED,       /* the advice on launchers follows */
    OF_PROGRAM,    /* one that netsuite built is no optional part of a node */
    EXPLAINS_HANG, /* a node can be short of memory for a long time before anything is killed */
} Trait;

/* The first sign that the output shows explains the ending. The line that holds it is quoted. */
static const struct {
    const char *sign;
    NsFaultWeight weight;
    NsCause cause;
    const char *meaning;
    Trait trait;
} signs[] = {
#define NO_GPU NS_FAULT_ABSENT, NS_CAUSE_RESOURCES, "there is no usable GPU", PLAIN
#define NO_MEMORY NS_FAULT_ENDED, NS_CAUSE_CRASH, "a task ran out of memory", EXPLAINS_HANG
#define NOT_STARTED NS_FAULT_ENDED, NS_CAUSE_LAUNCH, "it could not be started", PLAIN
#define NO_PROGRAM NS_FAULT_ABSENT, NS_CAUSE_LAUNCH, "its program is missing or not executable", OF_PROGRAM
#define MISFIT NS_FAULT_ENDED, NS_CAUSE_LAUNCH, "the launcher does not fit the MPI library", ADVISED
    {"shared libraries: libcuda.so.1", NO_GPU},
    {"no CUDA-capable device", NO_GPU},
    {"CUDA driver version is insufficient", NO_GPU},
    {"CUDA driver is a stub", NO_GPU},
    {"no ROCm-capable device", NO_GPU},
    {"hipErrorNoDevice", NO_GPU},
    {"Invalid generic resource", NO_GPU},
    {"Error initializing device", NO_GPU},
    {"error while loading shared libraries", NS_FAULT_ENDED, NS_CAUSE_LAUNCH,
     "a shared library is missing on the nodes (add it to the site's 'modules' or 'library_paths')", PLAIN},
    {"oom-kill", NO_MEMORY},
    {"oom_kill", NO_MEMORY},
    {"Out Of Memory", NO_MEMORY},
    {"OOM killer", NO_MEMORY},
    {"exceeded memory limit", NO_MEMORY},
    {"Exceeded job memory limit", NO_MEMORY},
    {"appears to have been direct launched", MISFIT},
    {"was not built with SLURM", MISFIT},
    {"OPAL ERROR: Unreachable in file ext", MISFIT},
    {"OPAL ERROR: Unreachable in file pmix", MISFIT},
    {"PMI_Init", MISFIT},
    {"PMI2_Init", MISFIT},
    {"nvalid MPI type", MISFIT},
    {"execve()", NO_PROGRAM},
    {"execvp error", NO_PROGRAM},
    {"unable to launch the specified application", NO_PROGRAM},
    {"unable to find the specified executable", NO_PROGRAM},
    {"Unable to create step", NOT_STARTED},
    {"Unable to confirm allocation", NOT_STARTED},
    {"Task launch for", NOT_STARTED},
    {"not enough slots", NOT_STARTED},
    {"unable to reliably start", NOT_STARTED},
    {"srun: unrecognized option", NOT_STARTED},
    {"mpirun: Error", NOT_STARTED},
    {"unrecognized argument", NOT_STARTED},
    {"aprun: ", NOT_STARTED},
    {"apsched: ", NOT_STARTED},
    {"error occurred in MPI_Init", NOT_STARTED},
    {"Fatal error in MPI_Init", NOT_STARTED},
    {"Invalid option [", NS_FAULT_ENDED, NS_CAUSE_CRASH, "this build of OSU refuses an option", PLAIN},
    {"MPI_ERR_WIN", NS_FAULT_ENDED, NS_CAUSE_CRASH,
     "the MPI library has no one-sided support here (Open MPI 4 over TCP needs pt2pt in OMPI_MCA_osc)",
     PLAIN},
};

/* Libraries print such words as mere warnings too, and what is absent can become a skip. */
static gboolean can_be_absent(const NsReading *reading, NsCause cause)
{
    const NsPlanned *planned = reading->evidence->planned;
    const gboolean wants_gpu =
        strcmp(planned->result->spec.variant, "cpu") != 0 || planned->test->gpus_per_node;

    return reading->attempt->metrics->len == 0 &&
           (cause == NS_CAUSE_RESOURCES ? wants_gpu : *reading->out == '\0');
}

static gboolean explain_by_sign(NsReading *reading, gboolean hung)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        g_autofree char *line = ns_text_line_with(reading->err, signs[i].sign);
        const gboolean advised = signs[i].trait == ADVISED;

        if (!line || (hung && signs[i].trait != EXPLAINS_HANG) ||
            (signs[i].weight == NS_FAULT_ABSENT && !can_be_absent(reading, signs[i].cause)))
            continue;
        if (signs[i].trait == OF_PROGRAM && reading->evidence->planned->test->recipe)
            ns_reading_fault(
                reading, NS_FAULT_ENDED, signs[i].cause,
                "%s: %s; the nodes must see the cache (--cache) or the fixture's 'prefix' at the same path",
                signs[i].meaning, line);
        else
            ns_reading_fault(reading, signs[i].weight, signs[i].cause, "%s: %s%s%s", signs[i].meaning, line,
                             advised ? "; " : "", advised ? reading->evidence->launch_advice : "");
        return TRUE;
    }
    return FALSE;
}

static gboolean is_launcher_chatter(const char *line)
{
    static const char *const starts[] = {"srun: ", "slurmstepd", NS_TASK_DONE};

    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        if (g_str_has_prefix(line, starts[i]))
            return TRUE;
    return FALSE;
}

/* Returns the line that best says what went wrong: the program's own last one before the launcher's account
 * begins, or else the launcher's first. NULL if there is none. */
static char *last_words(const char *text)
{
    g_autofree char *own = NULL, *launchers = NULL;

    for (char *next = NULL; (next = ns_next_line(&text));) {
        g_autofree char *line = next;

        if (strstr(line, "Signal: "))
            return ns_text_last_line(line);
        if (g_str_has_prefix(line, "----------") || g_str_has_prefix(line, "=========="))
            break;
        if (!is_launcher_chatter(line) && *line) {
            g_free(own);
            own = g_steal_pointer(&line);
        } else if (!launchers && strstr(line, "error")) {
            launchers = g_steal_pointer(&line);
        }
    }
    return own || launchers ? ns_text_last_line(own ? own : launchers) : NULL;
}

static void explain_status(NsReading *reading)
{
    const NsOutcome *outcome = reading->evidence->outcome;
    const int number = outcome->status - 128;
    g_autofree char *words = last_words(reading->err);
    g_autofree char *how = NULL;

    if (outcome->status == SLURM_OUT_OF_MEMORY)
        how = g_strdup("exited with status 253, by which Slurm means out of memory");
    else if (outcome->signal)
        how = g_strdup_printf("was killed by signal %d (%s)", outcome->signal, strsignal(outcome->signal));
    else if (number > 0 && number < SIGRTMIN)
        how = g_strdup_printf("exited with status %d (%s)", outcome->status, strsignal(number));
    else
        how = g_strdup_printf("exited with status %d", outcome->status);
    ns_reading_fault(reading, NS_FAULT_ENDED, NS_CAUSE_CRASH, "it %s%s%s", how, words ? ": " : "",
                     words ? words : "");
}

void ns_read_ending(NsReading *reading)
{
    const NsOutcome *outcome = reading->evidence->outcome;

    if (outcome->end == NS_END_INTERRUPTED || outcome->end == NS_END_STOPPED) {
        /* What the tasks said as they were killed is no finding; only data that was seen to be wrong is. */
        if (reading->weight < NS_FAULT_CORRUPT)
            reading->weight = NS_FAULT_NONE;
        ns_reading_fault(reading, NS_FAULT_ENDED, NS_CAUSE_INTERRUPTED,
                         "the run was stopped during this case");
    } else if (outcome->end == NS_END_FLOODED) {
        ns_reading_fault(
            reading, NS_FAULT_ENDED, NS_CAUSE_OUTPUT, "it was stopped for printing more than the limit of %s",
            ns_size_text(MAX(outcome->output[NS_STDOUT]->len, outcome->output[NS_STDERR]->len)).text);
    } else if (explain_by_sign(reading, outcome->end == NS_END_TIMEOUT)) {
        return;
    } else if (outcome->end == NS_END_TIMEOUT) {
        ns_reading_fault(reading, NS_FAULT_ENDED, NS_CAUSE_TIMEOUT,
                         "it did not finish within its timeout of %s",
                         ns_duration_text(reading->evidence->timeout).text);
    } else {
        explain_status(reading);
    }
}
