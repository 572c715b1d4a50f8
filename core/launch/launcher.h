/* launcher.h: a launcher only builds a command, so `plan` and the tests see exactly what a run executes. */
#pragma once
#include "suite/site_file.h"
#include "suite/test.h"
#include "util/hostlist.h"

/* The lists of words may be NULL. */
typedef struct {
    guint tasks, nodes;                 /* spread evenly: the first nodes get the odd tasks */
    const NsHostlist *hosts;            /* NULL if the launcher picks the nodes */
    guint cpus_per_task, gpus_per_node; /* 0 if unset */
    NsBind bind;
    const char *const *command;
    const char *const *env;       /* "NAME=value" for the tasks */
    const char *const *forwarded; /* names in netsuite's own environment that the tasks need */
    const char *const *extra;     /* the site's launcher_args */
    gboolean as_root;
    /* For Slurm. */
    const char *mpi_plugin;
    const NsSchedulerOptions *scheduler;
    gboolean survives; /* the other tasks go on when one fails */
} NsLaunch;

typedef struct {
    const char *name;
    const char *program; /* NULL if the command is started directly */
    /* For a program whose name other launchers share: its --version prints one of these. A launcher with none
     * is detected by its program being in PATH. */
    const char *version_signs[4];
    /* A shell expression for a task's rank on its node, in which $PER_NODE is the number of tasks there. */
    const char *local_rank;
    gboolean uses_slurm;
    gboolean picks_nodes;    /* it can run without being told hosts */
    gboolean even_only;      /* it fills every node but the last alike */
    gboolean inherits_env;   /* `env` is set for the launcher itself, and is not among its options */
    gboolean status_can_lie; /* it ends with status 0 when it is told to stop */
    /* Pure: appends the options that go between the program and the command. */
    void (*add_options)(GPtrArray *argv, const NsLaunch *launch);
} NsLauncher;

/* Every launcher but local, in the order of detection. NAME.c defines the NsLauncher ns_launcher_NAME. */
#define NS_LAUNCHERS(ROW) ROW(srun) ROW(aprun) ROW(mpirun) ROW(hydra) ROW(pals)

#define NS_LAUNCHER_DECLARE(name) extern const NsLauncher ns_launcher_##name;
NS_LAUNCHERS(NS_LAUNCHER_DECLARE)
NS_LAUNCHER_DECLARE(local)

/* "srun, aprun, ..." as a literal, for a command's help. */
#define NS_LAUNCHER_LIST_ONE(name) #name ", "
#define NS_LAUNCHER_LIST NS_LAUNCHERS(NS_LAUNCHER_LIST_ONE) "local"

/* Both end with `local`, and then NULL. */
extern const NsLauncher *const ns_launchers[];
const char *const *ns_launcher_names(void);

/* For an unknown name, the error suggests the nearest one. */
const NsLauncher *ns_launcher_find(const char *name, GError **error);

/* program takes the place of the launcher's own if it is not NULL. Free the result with g_strfreev(). */
char **ns_launcher_argv(const NsLauncher *launcher, const char *program, const NsLaunch *launch);

/* For the launchers' own files. */
guint ns_launch_per_node(const NsLaunch *launch);                           /* on the fullest node */
void ns_launch_add_count(GPtrArray *argv, const char *option, guint count); /* nothing for 0 */
void ns_launch_add_each(GPtrArray *argv, const char *option, const char *const *values);
void ns_launch_add_slots(GPtrArray *argv, const char *option, const NsLaunch *launch); /* a:2,b:1 */

/* Appends --partition and the like; with `for_allocation`, also those that only salloc takes. */
void ns_slurm_add_options(GPtrArray *argv, const NsSchedulerOptions *options, gboolean for_allocation);
