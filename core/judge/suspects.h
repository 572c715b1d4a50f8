/* suspects.h: the hosts that ordinary failures have in common. */
#pragma once
#include "model/run.h"

/* Adds the hosts that failing cases share and no comparable passing case has. Comparable cases have the same
 * test, benchmark, variant and size, and all or none of them leave the node. A failure that involves a
 * suspect of the run needs no other, so call this after the builtins have named theirs. The cases must be
 * judged. */
void ns_suspects_from_cases(NsRun *run);
