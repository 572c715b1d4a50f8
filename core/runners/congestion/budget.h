/* budget.h: how the time budget is spent. Cycles count from 0; elapsed is the seconds before one starts. */
#pragma once
#include "runners/congestion/settings.h"

/* All in seconds. */
typedef struct {
    double seconds;
    double block;   /* a block that would take longer is shortened */
    double longest; /* but it keeps its canary's least iterations if they fit in this */
} NsrTurn;

/* Sizes each of a cycle's turns. The first cycles are short, so that a steady fabric is done soon whatever
 * the budget; later ones grow to use it. Blocks follow the budget from the first cycle on, since shortened
 * ones measure less exactly what GPCNeT's do. */
NsrTurn nsr_cycle_turn(const NsrSettings *settings, int cycle, int turns, double elapsed);

/* Tells whether a cycle may start, given how long the one before it took. The second, without which there
 * is no interval, may overdraw the budget a little. */
bool nsr_cycle_fits(const NsrSettings *settings, int cycle, double elapsed, double last_seconds);
