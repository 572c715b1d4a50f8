#include "fixture/tree.h"
#include "site/toolchain.h"
#include "util/file.h"

static char *folder;

/* A wrapper that answers one option with `library` and --version with `compiler`, and refuses the rest. */
static void write_wrapper(const char *name, const char *option, const char *library, const char *compiler)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *script = g_strdup_printf(
        "#!/bin/sh\ncase $1 in\n%s) echo '%s' ;;\n--version) echo '%s' ;;\n*) exit 1 ;;\nesac\n", option,
        library, compiler);

    g_assert_true(ns_file_replace_text(path, script, NULL));
    g_assert_cmpint(chmod(path, 0755), ==, 0);
}

static void empty_folder(void)
{
    g_assert_true(ns_tree_remove(folder, NULL) && ns_folder_make(folder, NULL));
}

static void test_libraries_and_compilers_are_named(void)
{
    static const struct {
        const char *cc, *cxx, *option, *library, *banner;
        NsMpiFamily family;
        const char *mpi, *compiler;
    } cases[] = {
        {"mpicc", "mpicxx", "--showme:version", "mpicc: Open MPI 5.0.3 (Language: C)",
         "gcc (GCC) 8.5.0 20210514 (Red Hat 8.5.0-4)", NS_MPI_OPEN_MPI, "Open MPI 5.0.3", "gcc 8.5.0"},
        {"mpicc", "mpicxx", "-v", "mpicc for MPICH version 4.0.2", "Debian clang version 14.0.6",
         NS_MPI_MPICH, "MPICH 4.0.2", "Debian clang 14.0.6"},
        {"mpicc", "mpicxx", "-v", "mpicc for MVAPICH2 version 2.3.7",
         "\nnvc 24.5-1 64-bit target on x86-64 Linux", NS_MPI_MPICH, "MVAPICH 2.3.7", "nvc 24.5"},
        {"mpiicx", "mpiicpx", "-v", "mpiicx for the Intel(R) MPI Library 2021.9 for Linux*",
         "Intel(R) oneAPI DPC++/C++ Compiler 2023.1.0 (2023.1.0.20230320)", NS_MPI_MPICH, "Intel MPI 2021.9",
         "Intel oneAPI DPC++/C++ Compiler 2023.1.0"},
        {"mpicc", "mpicxx", "-v", "something new", "", NS_MPI_UNKNOWN, NULL, NULL},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        empty_folder();
        write_wrapper(cases[i].cc, cases[i].option, cases[i].library, cases[i].banner);
        write_wrapper(cases[i].cxx, "-v", "", "");

        g_autoptr(NsToolchain) toolchain = ns_toolchain_detect(&(NsSiteFile){0});
        g_assert_true(g_str_has_suffix(toolchain->cc, cases[i].cc));
        g_assert_true(g_str_has_suffix(toolchain->cxx, cases[i].cxx));
        g_assert_cmpint(toolchain->family, ==, cases[i].family);
        g_assert_cmpstr(toolchain->mpi, ==, cases[i].mpi);
        g_assert_cmpstr(toolchain->compiler, ==, cases[i].compiler);
    }
}

static void test_the_site_chooses_the_wrapper(void)
{
    empty_folder();
    write_wrapper("mpicc", "--showme:version", "Open MPI 4.1.4", "gcc 12.2.0");
    write_wrapper("mpicc.mpich", "-v", "mpicc for MPICH version 4.0.2", "gcc 12.2.0");
    write_wrapper("mpicxx.mpich", "-v", "", "");

    g_autoptr(NsToolchain) chosen = ns_toolchain_detect(&(NsSiteFile){.cc = "mpicc.mpich"});
    g_assert_cmpstr(chosen->mpi, ==, "MPICH 4.0.2");
    g_assert_true(g_str_has_suffix(chosen->cxx, "/mpicxx.mpich"));

    g_autoptr(NsToolchain) missing = ns_toolchain_detect(&(NsSiteFile){.cc = "mpicc.none"});
    g_assert_null(missing->cc);
    g_assert_null(missing->mpi);
}

static void test_cray_wraps_cc(void)
{
    empty_folder();
    write_wrapper("mpicc", "-v", "mpicc for MPICH version 3.4", "gcc 7.5.0");
    write_wrapper("cc", "-v", "", "Cray clang version 15.0.1  (a1b2)");
    g_setenv("CRAY_MPICH_VERSION", "8.1.25", TRUE);
    g_setenv("CRAYPE_VERSION", "2.7.20", TRUE);

    g_autoptr(NsToolchain) toolchain = ns_toolchain_detect(&(NsSiteFile){0});
    g_unsetenv("CRAY_MPICH_VERSION");
    g_assert_true(g_str_has_suffix(toolchain->cc, "/cc"));
    g_assert_cmpint(toolchain->family, ==, NS_MPI_CRAY_MPICH);
    g_assert_cmpstr(toolchain->mpi, ==, "Cray MPICH 8.1.25");
    g_assert_cmpstr(toolchain->compiler, ==, "Cray clang 15.0.1");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    folder = g_dir_make_tmp("toolchain-XXXXXX", NULL);
    g_setenv("PATH", folder, TRUE);
    g_unsetenv("CRAY_MPICH_VERSION");
    g_test_add_func("/toolchain/names", test_libraries_and_compilers_are_named);
    g_test_add_func("/toolchain/site", test_the_site_chooses_the_wrapper);
    g_test_add_func("/toolchain/cray", test_cray_wraps_cc);

    const int status = g_test_run();
    ns_tree_remove(folder, NULL);
    return status;
}
