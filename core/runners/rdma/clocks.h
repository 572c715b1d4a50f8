/* clocks.h: holding the node's GPUs at their top clock, through nvidia-smi or rocm-smi. The hold outlives the
 * process, so netsuite runs the builtin restore-clocks after any job that may have begun one.
 *
 * Both return 0, or -1 after an error record. The caller sets the watchdog. */
#pragma once

int nsr_clocks_lock(void);
int nsr_clocks_restore(void);
