/* detect.h: choosing the launcher, and the settings that make it fit the MPI library. */
#pragma once
#include "launch/launcher.h"
#include "site/toolchain.h"

typedef struct {
    const NsLauncher *launcher;
    char *program;      /* if it is not the launcher's usual one in PATH; otherwise NULL */
    const char *reason; /* "a Slurm allocation" */
    gboolean named;     /* by the user or the site */
} NsLauncherChoice;

/* name is the user's choice, or NULL. "mpirun" stands for whichever of Open MPI's, Hydra and PALS is there.
 * Starts no Slurm command. */
gboolean ns_launcher_choose(const char *name, const NsToolchain *toolchain, NsLauncherChoice *choice,
                            GError **error);

/* Returns the --mpi plugin that suits the library among those that srun has, or NULL to leave it to Slurm.
 * With `ask` false it starts nothing, and names the usual one. The caller frees it. */
char *ns_slurm_mpi_plugin(const NsSiteFile *site, const NsToolchain *toolchain, gboolean ask);

/* Returns the "OMPI_MCA_osc=..." that one-sided operations need between hosts, or on a single one, under
 * Open MPI up to 4; NULL if nothing is needed or the user has set it. The caller frees it. */
char *ns_one_sided_setting(const NsToolchain *toolchain, gboolean one_host);
