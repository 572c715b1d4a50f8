#include "doctor/doctor.h"

#include "fixture/toolkit.h"
#include "run/session.h"
#include "runners/sysfs/pci.h"
#include "util/array.h"
#include "util/process.h"
#include "util/text.h"
#include "util/units.h"

#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static const char proof_suite[] =
    "name: doctor\n"
    "tests: {builtin: latency, nodes: 2, iterations: 20, warmup: 2, timeout: 1m}\n";

static void clear_finding(gpointer data)
{
    g_free(((NsFinding *)data)->detail);
}

static G_GNUC_PRINTF(5, 6) void find(GArray *findings, const char *topic, NsHealth health, const char *remedy,
                                     const char *format, ...)
{
    NsFinding finding = {.topic = topic, .health = health, .remedy = health == NS_HEALTH_OK ? NULL : remedy};
    va_list args;

    va_start(args, format);
    finding.detail = g_strdup_vprintf(format, args);
    va_end(args);
    g_array_append_val(findings, finding);
}

static void find_program(GArray *findings, const char *topic, const char *program, const char *remedy)
{
    g_autofree char *path = g_find_program_in_path(program);

    if (path)
        find(findings, topic, NS_HEALTH_OK, NULL, "%s", path);
    else
        find(findings, topic, NS_HEALTH_BROKEN, remedy, "there is no %s in PATH", program);
}

static void examine_tools(GArray *findings, const NsSession *session)
{
    static const char *const variants[] = {"cuda", "rocm"}, *const topics[] = {"CUDA toolkit",
                                                                               "ROCm toolkit"};
    const NsToolchain *toolchain = session->toolchain;

    if (toolchain->cc)
        find(findings, "MPI", NS_HEALTH_OK, NULL, "%s: %s with %s", toolchain->cc,
             toolchain->mpi ? toolchain->mpi : "an unknown library",
             toolchain->compiler ? toolchain->compiler : "an unknown compiler");
    else
        find(findings, "MPI", NS_HEALTH_BROKEN,
             "install MPI's development package, or set 'modules' or 'cc' in the site file",
             "there is no mpicc");
    find_program(findings, "make", "make", "install make; fixtures are built with it");
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        g_autoptr(GError) error = NULL;
        NsToolkit toolkit = {0};

        if (ns_toolkit_find(variants[i], &session->workshop, &toolkit, &error))
            find(findings, topics[i], NS_HEALTH_OK, NULL, "%s", toolkit.setting);
        else
            find(findings, topics[i], NS_HEALTH_ABSENT, NULL, "%s", error->message);
        ns_toolkit_clear(&toolkit);
    }
}

static void examine_launcher(GArray *findings, const NsSession *session)
{
    const NsLauncherChoice *choice = &session->choice;

    if (!choice->launcher->program) {
        find(findings, "launcher", choice->named ? NS_HEALTH_OK : NS_HEALTH_BROKEN,
             "install MPI's mpirun, or load its module", "local, which starts only one task, because %s",
             choice->reason);
        return;
    }
    find(findings, "launcher", NS_HEALTH_OK, NULL, "%s, because %s", choice->launcher->name, choice->reason);
    find_program(findings, "launcher program", choice->program ? choice->program : choice->launcher->program,
                 "load its module, or name another launcher with --launcher");
    if (choice->launcher->uses_slurm && !session->pool->problem)
        find(findings, "MPI plugin", session->mpi_plugin ? NS_HEALTH_OK : NS_HEALTH_ABSENT,
             "set 'mpi_plugin' in the site file (see `srun --mpi=list`), or use --launcher mpirun", "%s",
             session->mpi_plugin ? session->mpi_plugin
                                 : "srun has none that is known to suit this MPI library");
}

static void examine_nodes(GArray *findings, const NsPool *pool)
{
    const guint count = ns_hostlist_count(pool->hosts);
    g_autofree char *hosts = ns_hostlist_format(pool->hosts);

    if (pool->problem)
        find(findings, "nodes", NS_HEALTH_BROKEN, NULL, "%s", pool->problem->message);
    else if (pool->only_here)
        find(findings, "nodes", NS_HEALTH_ABSENT, "name more with --hosts, or run inside a job",
             "only this machine, %s", hosts);
    else if (pool->state == NS_HOSTS_KNOWN)
        find(findings, "nodes", NS_HEALTH_OK, NULL, "%u node%s: %s", count, ns_plural(count), hosts);
    else
        find(findings, "nodes", NS_HEALTH_OK, NULL, "%s",
             pool->needs_allocation ? "Slurm answers, and a run asks it for its nodes"
                                    : "the launcher picks them");
}

/* A folder that does not exist yet is as writable as the nearest one above it. */
static void examine_folder(GArray *findings, const char *topic, const char *path, const char *remedy)
{
    g_autofree char *existing = g_strdup(path);

    while (!g_file_test(existing, G_FILE_TEST_EXISTS)) {
        g_autofree char *below = existing;

        existing = g_path_get_dirname(below);
    }

    const gboolean writable = g_file_test(existing, G_FILE_TEST_IS_DIR) && access(existing, W_OK) == 0;
    find(findings, topic, writable ? NS_HEALTH_OK : NS_HEALTH_BROKEN, remedy, "%s%s", path,
         writable ? "" : " cannot be written");
}

static void examine_devices(GArray *findings)
{
    static const char elsewhere[] = "a login node often has none; run `netsuite check` on a compute node";
    g_autofree NsrPorts *ports = g_new0(NsrPorts, 1);
    const NsrPciGpus gpus = nsr_pci_count_gpus();
    struct rlimit locked = {0};

    find(findings, "GPUs here", gpus.nvidia + gpus.amd ? NS_HEALTH_OK : NS_HEALTH_ABSENT, elsewhere,
         "%u NVIDIA, %u AMD", gpus.nvidia, gpus.amd);
    nsr_ports_read(ports);
    if (ports->count == 0)
        find(findings, "RDMA here", NS_HEALTH_ABSENT, elsewhere, "no InfiniBand or RoCE port");
    for (const NsrPort *port = ports->at; port < ports->at + ports->count; port++)
        find(findings, "RDMA here", port->active ? NS_HEALTH_OK : NS_HEALTH_ABSENT,
             port->active ? NULL : nsr_port_trouble(port), "%s is %s at %g Gb/s", port->name, port->state,
             port->rate);
    if (ports->count && getrlimit(RLIMIT_MEMLOCK, &locked) == 0 && locked.rlim_cur != RLIM_INFINITY)
        find(findings, "locked memory", NS_HEALTH_ABSENT,
             "RDMA needs `ulimit -l unlimited`, here and in slurmd", "limited to %s",
             ns_size_text((gint64)locked.rlim_cur).text);
}

static void prove(GArray *findings, NsSession *session)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(NsRun) run = ns_session_run(session, &error);
    const NsResult *result = run ? run->results->pdata[0] : NULL;
    const NsMetric *latency = result ? ns_value_at(result->metrics, 0, sizeof *latency) : NULL;
    g_autofree char *hosts = ns_hostlist_format(result ? ns_result_hosts(result) : NULL);

    if (latency && result->status == NS_PASS)
        find(findings, "two-node job", NS_HEALTH_OK, NULL, "the launcher and MPI fit: %s between %s",
             ns_quantity_text(latency->value, latency->unit).text, *hosts ? hosts : "two nodes");
    else
        find(findings, "two-node job", NS_HEALTH_BROKEN, NULL, "%s",
             result ? result->message : error->message);
}

GArray *ns_doctor_examine(const NsSiteFile *site, const NsRequest *request, const NsObserver *observer,
                          GError **error)
{
    NsDocument *document = ns_document_parse("doctor", proof_suite, strlen(proof_suite), error);
    g_autoptr(NsSuite) suite = ns_suite_parse(document, &(NsSuiteOptions){0}, error);
    NsRequest in_memory = *request;

    in_memory.results = NULL;
    ns_process_catch_signals();

    g_autoptr(NsSession) session = ns_session_new(suite, site, &in_memory, observer, error);
    if (!session)
        return NULL;

    GArray *findings = g_array_new(FALSE, FALSE, sizeof(NsFinding));
    g_array_set_clear_func(findings, clear_finding);
    find(findings, "site file", site->path ? NS_HEALTH_OK : NS_HEALTH_ABSENT,
         "pass --site or set NETSUITE_SITE for modules, a partition or an account", "%s",
         site->path ? site->path : "none");
    examine_tools(findings, session);
    session->pool_request.demand.needed = 1;
    ns_session_survey(session, NULL, 0);
    examine_launcher(findings, session);
    examine_nodes(findings, session->pool);
    examine_folder(findings, "cache", request->cache, "name a folder that the nodes can see with --cache");
    examine_folder(findings, "results", request->results, "name another folder with --results");
    examine_devices(findings);
    if ((ns_pool_enclosed() || request->hosts || request->nodes) &&
        ns_hostlist_count(session->pool->hosts) > 1)
        prove(findings, session);
    else
        find(findings, "two-node job", NS_HEALTH_ABSENT,
             "run doctor inside a job of two nodes, or give it --nodes 2 or --hosts", "not tried");
    return findings;
}
