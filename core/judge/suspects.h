/* suspects.h: the hosts that ordinary failures have in common. */
#pragma once
#include "model/run.h"

/* Adds the hosts that failing cases share and no comparable passing case has. The cases must be judged. */
void ns_suspects_from_cases(NsRun *run);
