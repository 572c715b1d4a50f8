#include "judge/baseline.h"

#include "util/array.h"
#include "util/stats.h"

#include <math.h>

/* A row keeps the tolerance while that is more than QUIET_SIGMAS of its noise. Beyond, its limit widens
 * steeply to SAFE_SIGMAS, so that a noisy row does not cry wolf. The first figure grows from few values to
 * many, because among few a quiet row often seems noisy by chance. */
#define QUIET_SIGMAS(values) (2.05 + 0.6 * MIN(values, NS_SPREAD_RUNS) / NS_SPREAD_RUNS)
#define STEEPNESS 4.0
#define SAFE_SIGMAS 3.6
/* Each step between neighbours counts as at most this many typical ones. */
#define LONGEST_STEP 3.0
/* However noisy a positive figure is, losing this much of it is a regression. */
#define DEEPEST_DROP 0.5

/* What the good samples say. Both arrays are newest first. */
typedef struct {
    double values[NS_SPREAD_RUNS]; /* since the last acceptance */
    guint count;
    double earlier[NS_SPREAD_RUNS]; /* before it, as far as needed to make up the number */
    guint earlier_count;
    gboolean accepted;
    const NsSample *judged; /* the newest since then that was held to a baseline, or NULL */
} Lessons;

/* Sharing the fabric distorts a value, so such values count only for want of others. */
static gboolean enough_alone(const GArray *samples)
{
    guint alone = 0;

    NS_EACH_VALUE (const NsSample, sample, samples) {
        alone += sample->kind == NS_SAMPLE_GOOD && !sample->shared;
        if (alone == NS_LEARNING_RUNS || sample->kind == NS_SAMPLE_ACCEPTED)
            break;
    }
    return alone == NS_LEARNING_RUNS;
}

static void gather(const GArray *samples, Lessons *lessons)
{
    const gboolean only_alone = enough_alone(samples);

    NS_EACH_VALUE (const NsSample, sample, samples) {
        if (lessons->count + lessons->earlier_count == NS_SPREAD_RUNS)
            break;
        if (lessons->accepted) {
            if (sample->kind == NS_SAMPLE_GOOD)
                lessons->earlier[lessons->earlier_count++] = sample->value;
            continue;
        }
        if (!lessons->judged && sample->behind)
            lessons->judged = sample;
        lessons->accepted = sample->kind == NS_SAMPLE_ACCEPTED;
        if (lessons->accepted || (sample->kind == NS_SAMPLE_GOOD && !(only_alone && sample->shared)))
            lessons->values[lessons->count++] = sample->value;
    }
}

/* The centre is the median of the first values and is then handed from run to run, so that neither drift nor
 * the removal of old runs moves it. */
static void find_centre(const Lessons *lessons, NsBaseline *baseline)
{
    const guint first = MIN(lessons->count, NS_CENTRE_RUNS);

    if (lessons->judged && lessons->judged->behind >= first) {
        baseline->centre = lessons->judged->centre;
        baseline->samples = lessons->judged->behind;
    } else {
        baseline->centre = ns_median(lessons->values + lessons->count - first, first);
        baseline->samples = first;
    }
}

typedef struct {
    double sigma; /* of a healthy value's distance from the centre */
    guint steps;  /* that it was estimated from */
} Noise;

/* Goes by the steps between neighbouring values, which a drift hardly lengthens. */
static Noise noise_of_steps(const double *steps, guint count, const NsBaseline *baseline)
{
    if (count == 0)
        return (Noise){0};

    const double longest =
        MAX(LONGEST_STEP * ns_robust_sigma(steps, count, 0), NS_DEFAULT_TOLERANCE * fabs(baseline->centre));
    double squares = 0;

    for (guint i = 0; i < count; i++)
        squares += pow(MIN(fabs(steps[i]), longest), 2);
    /* The second factor adds the standard error of the centre, which is a median. */
    return (Noise){sqrt(squares / count / 2) * sqrt(1 + G_PI_2 / baseline->samples), count};
}

static Noise noise_of_lessons(const Lessons *lessons, const NsBaseline *baseline)
{
    double steps[NS_SPREAD_RUNS];
    guint count = 0;

    for (guint i = 1; i < lessons->count; i++)
        steps[count++] = lessons->values[i] - lessons->values[i - 1];
    /* Noise is taken to scale with an accepted change. */
    for (guint i = 1; i < lessons->earlier_count; i++) {
        const double level = (fabs(lessons->earlier[i]) + fabs(lessons->earlier[i - 1])) / 2;

        if (level > 0)
            steps[count++] = (lessons->earlier[i] - lessons->earlier[i - 1]) / level * baseline->centre;
    }
    return noise_of_steps(steps, count, baseline);
}

static void set_bounds(NsBaseline *baseline, NsBetter better, Noise noise, double tolerance)
{
    const double centre = baseline->centre;
    const double least = (isnan(tolerance) ? NS_DEFAULT_TOLERANCE : tolerance) * fabs(centre);
    const double excess = QUIET_SIGMAS(noise.steps) * noise.sigma - least;
    const double reach = MIN(SAFE_SIGMAS * noise.sigma, least + STEEPNESS * excess);

    baseline->state = NS_BASELINE_READY;
    if (better != NS_BETTER_LOWER)
        baseline->min = centre - MAX(least, centre > 0 ? MIN(reach, DEEPEST_DROP * centre) : reach);
    if (better != NS_BETTER_HIGHER)
        baseline->max = centre + MAX(least, reach);
}

/* A gain that has lasted becomes the centre, so that losing it again is caught. */
static gboolean adopt_gain(const Lessons *lessons, NsBetter better, NsBaseline *baseline)
{
    const double sign = better == NS_BETTER_HIGHER ? 1 : -1;

    if (better == NS_BETTER_UNKNOWN || lessons->count < NS_CENTRE_RUNS)
        return FALSE;
    for (guint i = 0; i < NS_CENTRE_RUNS; i++)
        if (sign * (lessons->values[i] - baseline->centre) <= 0)
            return FALSE;

    const double lately = ns_median(lessons->values, NS_CENTRE_RUNS);
    if (sign * (lately - baseline->centre) <= ns_baseline_margin(baseline))
        return FALSE;
    baseline->centre = lately;
    baseline->samples = NS_CENTRE_RUNS;
    return TRUE;
}

NsBaseline ns_baseline_learn(const GArray *samples, const NsMetric *row, double tolerance)
{
    Lessons lessons = {0};

    gather(samples, &lessons);

    NsBaseline baseline = ns_baseline_unlearnt(row, NS_LIMIT_HISTORY, lessons.count);
    if (lessons.count < NS_LEARNING_RUNS && !lessons.accepted && !lessons.judged)
        return baseline;
    find_centre(&lessons, &baseline);

    const Noise noise = noise_of_lessons(&lessons, &baseline);
    set_bounds(&baseline, row->better, noise, tolerance);
    if (adopt_gain(&lessons, row->better, &baseline))
        set_bounds(&baseline, row->better, noise, tolerance);
    return baseline;
}

NsBaseline ns_baseline_of_values(const double *values, guint count, const NsMetric *row, double tolerance)
{
    NsBaseline baseline = ns_baseline_unlearnt(row, NS_LIMIT_HISTORY, count);
    g_autofree double *steps = g_new(double, count);

    for (guint i = 1; i < count; i++)
        steps[i - 1] = values[i] - values[i - 1];
    baseline.centre = ns_median(values, count);
    set_bounds(&baseline, row->better, noise_of_steps(steps, count - 1, &baseline), tolerance);
    return baseline;
}

double ns_baseline_margin(const NsBaseline *baseline)
{
    return fmax(baseline->max - baseline->centre, baseline->centre - baseline->min);
}

gboolean ns_baseline_misses(const NsBaseline *baseline, double value)
{
    return value < baseline->min || value > baseline->max;
}

/* A value shows the change if it lies more than half way to the new one, or beyond the limit. The change
 * began where the sum of the distances past that line, taken backwards, is greatest. */
guint ns_baseline_onset(const GArray *samples, const NsBaseline *baseline, double value)
{
    const double sign = value > baseline->centre ? 1 : -1;
    const double line = MIN(fabs(value - baseline->centre) / 2, ns_baseline_margin(baseline));
    double sum = 0, greatest = 0;
    guint onset = 0;

    NS_EACH_VALUE (const NsSample, sample, samples) {
        const double distance = sign * (sample->value - baseline->centre);

        /* A plainly healthy value parts this change from any earlier one. */
        if (sample->kind == NS_SAMPLE_ACCEPTED || distance <= line / 2)
            break;
        sum += distance - line;
        if (sum > greatest) {
            greatest = sum;
            onset = sample_index + 1;
        }
    }
    return onset;
}
