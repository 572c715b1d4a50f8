/* toolchain.h: the MPI library and compilers that netsuite's present environment leads to. */
#pragma once
#include "suite/site_file.h"

typedef enum { NS_MPI_UNKNOWN, NS_MPI_OPEN_MPI, NS_MPI_MPICH, NS_MPI_CRAY_MPICH } NsMpiFamily;

typedef struct {
    char *cc, *cxx;     /* absolute; NULL if not found */
    NsMpiFamily family; /* Intel MPI and MVAPICH count as MPICH */
    char *mpi;          /* "Open MPI 4.1.4", or NULL */
    char *compiler;     /* "gcc 12.2.0", or NULL */
} NsToolchain;

/* Never fails: what is not found stays NULL. */
NsToolchain *ns_toolchain_detect(const NsSiteFile *site);
void ns_toolchain_free(NsToolchain *toolchain); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsToolchain, ns_toolchain_free)
