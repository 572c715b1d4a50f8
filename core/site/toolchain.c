#include "site/toolchain.h"

#include "util/process.h"

#include <stdlib.h>
#include <string.h>

enum { PROBE_SECONDS = 20 };

/* MPI's compiler wrappers, by preference. A suffix, as in mpicc.mpich, carries over from one to the other. */
static const struct {
    const char *cc, *cxx;
} wrappers[] = {{"mpicc", "mpicxx"}, {"mpiicx", "mpiicpx"}, {"mpiicc", "mpiicpc"}};

/* Group 1 is the version. The first row that matches a wrapper's answer names the library. */
static const struct {
    const char *pattern, *name;
    NsMpiFamily family;
} libraries[] = {
    {"Open MPI (\\d\\S*)", "Open MPI", NS_MPI_OPEN_MPI},
    {"Spectrum MPI (\\d\\S*)", "Spectrum MPI", NS_MPI_OPEN_MPI},
    {"Intel\\(R\\) MPI Library (\\d\\S*)", "Intel MPI", NS_MPI_MPICH},
    {"for MVAPICH\\S* version (\\d\\S*)", "MVAPICH", NS_MPI_MPICH},
    {"for MPICH\\S* version (\\d\\S*)", "MPICH", NS_MPI_MPICH},
};

/* Cray's programming environment wraps the compilers under the plain names cc and CC. */
static const char *cray_mpich_version(void)
{
    const char *version = g_getenv("CRAY_MPICH_VERSION");

    return version ? version : g_getenv("CRAY_MPICH2_VER");
}

static char *find_cc(const NsSiteFile *site)
{
    char *found = NULL;

    if (site->cc)
        return g_find_program_in_path(site->cc);
    if (cray_mpich_version() && g_getenv("CRAYPE_VERSION"))
        return g_find_program_in_path("cc");
    for (size_t i = 0; !found && i < G_N_ELEMENTS(wrappers); i++)
        found = g_find_program_in_path(wrappers[i].cc);
    return found;
}

/* Only beside cc: another folder's wrapper may belong to another MPI library. */
static char *find_cxx(const char *cc)
{
    g_autofree char *folder = g_path_get_dirname(cc), *name = g_path_get_basename(cc);
    g_autofree char *path = strcmp(name, "cc") == 0 ? g_build_filename(folder, "CC", NULL) : NULL;

    for (size_t i = 0; !path && i < G_N_ELEMENTS(wrappers); i++)
        if (g_str_has_prefix(name, wrappers[i].cc))
            path = g_strconcat(folder, "/", wrappers[i].cxx, name + strlen(wrappers[i].cc), NULL);
    return path ? g_find_program_in_path(path) : NULL;
}

static NsProcess *ask(const char *cc, const char *option)
{
    return ns_process_start(&(NsProcessSpec){.argv = (const char *[]){cc, option, NULL},
                                             .env = (const char *[]){"LC_ALL=C", NULL},
                                             .timeout = PROBE_SECONDS,
                                             .merge_streams = TRUE},
                            NULL);
}

static const char *answer(NsProcess *process)
{
    if (!process)
        return "";
    ns_process_wait(process);
    return ns_process_outcome(process)->output[NS_STDOUT]->str;
}

static gboolean identify_library(NsToolchain *toolchain, const char *option)
{
    g_autoptr(NsProcess) process = ask(toolchain->cc, option);
    const char *text = answer(process);

    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++) {
        g_auto(GStrv) parts = g_regex_split_simple(libraries[i].pattern, text, G_REGEX_RAW, 0);

        if (parts[0] && parts[1]) {
            toolchain->family = libraries[i].family;
            toolchain->mpi = g_strconcat(libraries[i].name, " ", parts[1], NULL);
            return TRUE;
        }
    }
    return FALSE;
}

/* Open MPI's wrapper answers one option and MPICH's another; the likelier one is tried first. */
static void find_library(NsToolchain *toolchain)
{
    static const char *const options[] = {"-v", "--showme:version"};
    g_autofree char *target = realpath(toolchain->cc, NULL);
    const gboolean open_mpi = target && g_str_has_suffix(target, "/opal_wrapper");

    if (cray_mpich_version() && !open_mpi) {
        toolchain->family = NS_MPI_CRAY_MPICH;
        toolchain->mpi = g_strconcat("Cray MPICH ", cray_mpich_version(), NULL);
    } else if (!identify_library(toolchain, options[open_mpi])) {
        identify_library(toolchain, options[!open_mpi]);
    }
}

/* "gcc (Debian 12.2.0-14) 12.2.0" gives "gcc 12.2.0", and "clang version 15.0.1 (a1b2)" "clang 15.0.1". */
static char *compiler_name(const char *banner)
{
    g_auto(GStrv) pieces = g_regex_split_simple(" ?\\([^)\\n]*\\)| version\\b", banner, G_REGEX_RAW, 0);
    g_autofree char *plain = g_strjoinv("", pieces);
    g_auto(GStrv) parts =
        g_regex_split_simple("^([!-~][ -~]*? \\d+(?:\\.\\d+)+)", plain, G_REGEX_RAW | G_REGEX_MULTILINE, 0);

    return parts[0] ? g_strdup(parts[1]) : NULL;
}

NsToolchain *ns_toolchain_detect(const NsSiteFile *site)
{
    NsToolchain *toolchain = g_new0(NsToolchain, 1);

    toolchain->cc = find_cc(site);
    if (site->cxx)
        toolchain->cxx = g_find_program_in_path(site->cxx);
    else if (toolchain->cc)
        toolchain->cxx = find_cxx(toolchain->cc);
    if (!toolchain->cc)
        return toolchain;

    g_autoptr(NsProcess) version = ask(toolchain->cc, "--version");
    find_library(toolchain);

    const char *banner = answer(version);
    if (version && ns_outcome_ok(ns_process_outcome(version)))
        toolchain->compiler = compiler_name(banner);
    return toolchain;
}

void ns_toolchain_free(NsToolchain *toolchain)
{
    if (!toolchain)
        return;
    g_free(toolchain->cc);
    g_free(toolchain->cxx);
    g_free(toolchain->mpi);
    g_free(toolchain->compiler);
    g_free(toolchain);
}
