/* budget.h: how the time budget is spent. Cycles count from 0; elapsed is the seconds before one starts. */
#pragma once
#include "runners/congestion/settings.h"

/* Returns the seconds of each of a cycle's turns. The first cycles are short, so that a steady fabric is done
 * soon whatever the budget; later ones grow to use it. */
double nsr_turn_seconds(const NsrSettings *settings, int cycle, int turns, double elapsed);

/* Returns the most seconds that one block should take. It follows the budget from the first cycle on, since
 * shortened blocks measure less exactly what GPCNeT's do. */
double nsr_block_seconds(const NsrSettings *settings, int turns);

/* Tells whether a cycle may start, given how long the one before it took. Only a spent budget denies the
 * second, without which there is no interval. */
bool nsr_cycle_fits(const NsrSettings *settings, int cycle, double elapsed, double last_seconds);
