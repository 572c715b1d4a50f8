#include "runners/congestion/budget.h"

#include "runners/congestion/series.h"

#include <math.h>

#define PLANNED_CYCLES 16
#define FIRST_TURN_SECONDS 0.25
#define GROWTH 2
#define OVERDRAFT 1.4

NsrTurn nsr_cycle_turn(const NsrSettings *settings, int cycle, int turns, double elapsed)
{
    double left = settings->budget - elapsed;
    double share = fmax(settings->budget / PLANNED_CYCLES, left / (NSR_MAX_CYCLES - cycle));
    double grown =
        fmax(FIRST_TURN_SECONDS, settings->ramp) * pow(GROWTH, fmax(0, cycle + 1 - NSR_MIN_CYCLES));

    return (NsrTurn){.seconds = fmin(grown, fmin(share, left) / turns),
                     .block = settings->budget / PLANNED_CYCLES / turns,
                     .longest = settings->budget / turns};
}

bool nsr_cycle_fits(const NsrSettings *settings, int cycle, double elapsed, double last_seconds)
{
    return cycle < NSR_MAX_CYCLES && elapsed + last_seconds < settings->budget * (cycle == 1 ? OVERDRAFT : 1);
}
