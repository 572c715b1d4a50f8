/* site_file.h: what belongs to a cluster and not to a test. Any member may be NULL; paths are absolute. */
#pragma once
#include "suite/document.h"

typedef struct {
    const char *partition, *account, *qos, *reservation, *exclude, *time;
} NsSchedulerOptions;

typedef struct {
    NsDocument *document; /* owns the const strings; NULL without a site file */
    const char *path;
    const char *name;
    const char *launcher;
    char **launcher_args;
    const char *mpi_plugin; /* srun's --mpi */
    NsSchedulerOptions scheduler;
    char **scheduler_args; /* more words for salloc */
    char **modules;
    char **env; /* "NAME=value" */
    char **library_paths;
    const char *cc, *cxx, *cflags, *ldflags; /* cc and cxx are MPI's compiler wrappers */
    const char *cuda_home, *rocm_home;
    const char *mirror; /* a URL or folder that holds the archives under their own file names */
    const char *results, *cache;
    const char *topology; /* a file in the form of Slurm's topology.conf */
    const NsNode *vars;
} NsSiteFile;

/* A NULL path gives a site with nothing set. */
NsSiteFile *ns_site_file_load(const char *path, GError **error);

/* The same for a copy, whose relative paths are those of a file at `original`. */
NsSiteFile *ns_site_file_load_copy(const char *path, const char *original, GError **error);

void ns_site_file_free(NsSiteFile *site); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsSiteFile, ns_site_file_free)

/* The keys that a site file may have. NULL-terminated. */
extern const char *const ns_site_keys[];
