#include "launch/detect.h"

#include "util/process.h"
#include "util/text.h"
#include "util/words.h"

#include <string.h>

enum { PROBE_SECONDS = 20 };

static gboolean in_path(const char *program)
{
    g_autofree char *path = g_find_program_in_path(program);

    return path != NULL;
}

/* An installed srun proves nothing, and without a slurm.conf it would search DNS for a controller. */
static gboolean slurm_is_configured(void)
{
    static const char *const places[] = {"/etc/slurm/slurm.conf", "/etc/slurm-llnl/slurm.conf",
                                         "/run/slurm/conf/slurm.conf", "../etc/slurm.conf",
                                         "../etc/slurm/slurm.conf"};
    g_autofree char *srun = g_find_program_in_path("srun");
    g_autofree char *folder = srun ? g_path_get_dirname(srun) : NULL;

    for (size_t i = 0; srun && i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path =
            g_build_filename(g_path_is_absolute(places[i]) ? "" : folder, places[i], NULL);

        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return TRUE;
    }
    return srun && (g_getenv("SLURM_CONF") || g_getenv("SLURM_CONF_SERVER"));
}

/* The launcher beside a compiler wrapper that is not the one in PATH belongs to that wrapper's library. */
static char *find_mpi_program(const char *name, const NsToolchain *toolchain)
{
    g_autofree char *wrapper = toolchain->cc ? g_path_get_basename(toolchain->cc) : NULL;
    g_autofree char *usual_wrapper = g_find_program_in_path("mpicc");

    if (wrapper && g_strcmp0(toolchain->cc, usual_wrapper) != 0) {
        g_autofree char *folder = g_path_get_dirname(toolchain->cc);
        const char *suffix = strchr(wrapper, '.'); /* Debian's mpicc.mpich */
        g_autofree char *sibling = g_strconcat(folder, "/", name, suffix, NULL);

        if (g_file_test(sibling, G_FILE_TEST_IS_EXECUTABLE))
            return g_steal_pointer(&sibling);
    }
    return in_path(name) ? g_strdup(name) : NULL;
}

static const NsLauncher *identify(const char *program)
{
    const NsProcessSpec spec = {.argv = (const char *[]){program, "--version", NULL},
                                .timeout = PROBE_SECONDS,
                                .merge_streams = TRUE};
    g_autoptr(NsProcess) process = ns_process_run(&spec, NULL);
    const char *said = process ? ns_process_outcome(process)->output[NS_STDOUT]->str : "";
    g_autofree char *path = g_find_program_in_path(program);

    for (const NsLauncher *const *launcher = ns_launchers; *launcher; launcher++)
        for (const char *const *sign = (*launcher)->version_signs; *sign; sign++)
            if (strstr(said, *sign))
                return *launcher;
    return path && strstr(path, "pals") ? &ns_launcher_pals : NULL;
}

/* Tells whether the mpiexec in PATH is from a package that has no mpirun. */
static gboolean mpiexec_stands_alone(void)
{
    g_autofree char *mpiexec = g_find_program_in_path("mpiexec");
    g_autofree char *folder = mpiexec ? g_path_get_dirname(mpiexec) : NULL;
    g_autofree char *beside = folder ? g_build_filename(folder, "mpirun", NULL) : NULL;

    return beside && !g_file_test(beside, G_FILE_TEST_IS_EXECUTABLE);
}

/* Takes the first of the usual names that is `wanted` or, if that is NULL, any launcher that is known. */
static gboolean choose_mpi_launcher(const NsLauncher *wanted, const NsToolchain *toolchain,
                                    NsLauncherChoice *choice)
{
    static const char *const names[] = {"mpirun", "mpiexec", "mpiexec.hydra"};

    /* A site with PALS may have Open MPI's mpirun further along its PATH. */
    for (size_t i = mpiexec_stands_alone() ? 1 : 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *program = find_mpi_program(names[i], toolchain);
        const NsLauncher *found = program ? identify(program) : NULL;

        if (found && (!wanted || found == wanted)) {
            choice->launcher = found;
            choice->program = g_steal_pointer(&program);
            return TRUE;
        }
    }
    return FALSE;
}

/* PALS brings an aprun of its own, which is not ALPS's. */
static gboolean choose_by_program(NsLauncherChoice *choice)
{
    for (const NsLauncher *const *row = ns_launchers; *row; row++) {
        const NsLauncher *launcher = *row;

        if (launcher->program && !launcher->uses_slurm && !*launcher->version_signs &&
            in_path(launcher->program) && identify(launcher->program) != &ns_launcher_pals) {
            choice->launcher = launcher;
            return TRUE;
        }
    }
    return FALSE;
}

static void detect(const NsToolchain *toolchain, NsLauncherChoice *choice)
{
    const gboolean in_other_job = g_getenv("PBS_JOBID") || g_getenv("LSB_JOBID");

    choice->launcher = &ns_launcher_srun;
    if (g_getenv("SLURM_JOB_ID")) {
        choice->reason = "this is a Slurm allocation";
    } else if (!in_other_job && slurm_is_configured()) {
        choice->reason = "Slurm is configured here";
    } else if (choose_by_program(choice)) {
        choice->reason = "it is in PATH";
    } else if (choose_mpi_launcher(NULL, toolchain, choice)) {
        choice->reason = "it is the MPI launcher here";
    } else {
        choice->launcher = &ns_launcher_local;
        choice->reason = "no other launcher was found";
    }
}

gboolean ns_launcher_choose(const char *name, const NsToolchain *toolchain, NsLauncherChoice *choice,
                            GError **error)
{
    *choice = (NsLauncherChoice){.named = name != NULL, .reason = "it was asked for"};
    if (!name) {
        detect(toolchain, choice);
        return TRUE;
    }
    choice->launcher = ns_launcher_find(name, error);
    if (choice->launcher && *choice->launcher->version_signs)
        choose_mpi_launcher(choice->launcher == &ns_launcher_mpirun ? NULL : choice->launcher, toolchain,
                            choice);
    return choice->launcher != NULL;
}

char *ns_slurm_mpi_plugin(const NsSiteFile *site, const NsToolchain *toolchain, gboolean ask)
{
    static const char *const preferences[][3] = {
        [NS_MPI_UNKNOWN] = {NULL},
        [NS_MPI_OPEN_MPI] = {"pmix", "pmi2", NULL},
        [NS_MPI_MPICH] = {"pmi2", NULL},
        [NS_MPI_CRAY_MPICH] = {"cray_shasta", NULL},
    };
    const char *const *preferred = preferences[toolchain->family];
    const char *chosen = site->mpi_plugin ? site->mpi_plugin : g_getenv("SLURM_MPI_TYPE");

    if (chosen || !ask || !*preferred)
        return g_strdup(chosen ? chosen : *preferred);

    /* Older releases print the list on stderr. */
    const NsProcessSpec spec = {.argv = (const char *[]){"srun", "--mpi=list", NULL},
                                .timeout = PROBE_SECONDS,
                                .merge_streams = TRUE};
    g_autoptr(NsProcess) process = ns_process_run(&spec, NULL);
    for (; process && *preferred; preferred++)
        if (strstr(ns_process_outcome(process)->output[NS_STDOUT]->str, *preferred))
            return g_strdup(*preferred);
    return NULL;
}

/* Returns what follows "key:" on its line of ompi_info's output, or NULL. */
static char *parameter(const char *info, const char *key)
{
    const char *found = info ? strstr(info, key) : NULL;

    return found ? g_strndup(found + strlen(key), strcspn(found + strlen(key), "\n")) : NULL;
}

/* Debian's Open MPI excludes pt2pt, the only component that works over TCP. It has the lowest priority, so
 * letting it in changes nothing where a better one works. */
static char *lift_exclusion(const NsToolchain *toolchain)
{
    g_autofree char *program = find_mpi_program("ompi_info", toolchain);
    const char *const argv[] = {program, "--parsable", "--param", "osc", "all", "--level", "9", NULL};
    g_autofree char *info = program ? ns_process_ask(argv, PROBE_SECONDS, NULL) : NULL;
    g_autofree char *value = parameter(info, ":osc:value:");
    g_autofree char *source = parameter(info, ":osc:source:");

    if (!value || *value != '^' || !strstr(value, "pt2pt") || (source && strstr(source, "/.openmpi/")))
        return NULL;

    g_auto(GStrv) excluded = g_strsplit(value + 1, ",", 0);
    GString *setting = g_string_new("OMPI_MCA_osc=");
    const gsize empty = setting->len;
    for (char **name = excluded; *name; name++)
        if (strcmp(*name, "pt2pt") != 0)
            g_string_append_printf(setting, "%c%s", setting->len == empty ? '^' : ',', *name);
    return g_string_free(setting, FALSE);
}

char *ns_one_sided_setting(const NsToolchain *toolchain, gboolean one_host)
{
    if (toolchain->family != NS_MPI_OPEN_MPI || g_getenv("OMPI_MCA_osc") || !toolchain->mpi ||
        strverscmp(toolchain->mpi, "Open MPI 5") >= 0)
        return NULL;
    /* On one host, 4.1's default component crashes in compare-and-swap. */
    return one_host ? g_strdup("OMPI_MCA_osc=sm,pt2pt") : lift_exclusion(toolchain);
}
