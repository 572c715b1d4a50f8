#include "judge/peers.h"

#include "util/array.h"
#include "util/stats.h"

#include <math.h>

#define DEFAULT_TOLERANCE 0.10
/* Two values give no spread to go by. */
#define TOLERANCE_OF_TWO 0.20
/* However much the peers scatter, a row that is this far out is an outlier. */
#define WIDEST_SPREAD 0.50

/* The values of one row across a group. */
typedef struct {
    GArray *values; /* double */
    gboolean summarised;
    double centre, spread;
} Pool;

static void pool_free(gpointer data)
{
    Pool *pool = data;

    g_array_unref(pool->values);
    g_free(pool);
}

/* A NULL device gives the pool of all devices. */
static Pool *find_pool(GHashTable *pools, const NsCase *spec, const NsMetric *row, const char *device)
{
    g_autofree char *key =
        g_strdup_printf("%s\n%s\n%" G_GINT64_FORMAT "\n%s", spec->group ? spec->group : spec->id, row->name,
                        row->size, device ? device : "");
    Pool *pool = g_hash_table_lookup(pools, key);

    if (!pool) {
        pool = g_new0(Pool, 1);
        pool->values = g_array_new(FALSE, FALSE, sizeof(double));
        g_hash_table_insert(pools, g_steal_pointer(&key), pool);
    }
    return pool;
}

static void summarise(Pool *pool, NsBetter better)
{
    const guint count = pool->values->len;
    const NsSpread spread =
        ns_spread_of_good((const double *)(void *)pool->values->data, count, better != NS_BETTER_LOWER);

    pool->centre = spread.centre;
    /* The largest of n normal deviates is near sqrt(2 ln n); an outlier lies a further sigma out. */
    pool->spread = MAX(3, 1 + sqrt(2 * log(count))) * spread.sigma;
    pool->summarised = TRUE;
}

static NsBaseline draw_baseline(Pool *pool, const NsMetric *row, const NsLimit *limit)
{
    NsBaseline baseline = ns_baseline_unlearnt(row, NS_LIMIT_PEERS, pool->values->len);
    double tolerance = limit->tolerance;

    baseline.warn = limit->warn;
    if (baseline.samples < (row->better == NS_BETTER_UNKNOWN ? 3 : 2))
        return baseline;
    if (!pool->summarised)
        summarise(pool, row->better);
    if (isnan(tolerance))
        tolerance = baseline.samples == 2 ? TOLERANCE_OF_TWO : DEFAULT_TOLERANCE;

    const double scale = fabs(pool->centre);
    const double margin = MAX(tolerance * scale, MIN(pool->spread, WIDEST_SPREAD * scale));
    baseline.state = NS_BASELINE_READY;
    baseline.centre = pool->centre;
    if (row->better != NS_BETTER_LOWER)
        baseline.min = pool->centre - margin;
    if (row->better != NS_BETTER_HIGHER)
        baseline.max = pool->centre + margin;
    return baseline;
}

static const NsLimit *peers_limit(const NsResult *result, const NsMetric *row, gboolean warn)
{
    return ns_limits_governing(result->spec.limits, NS_LIMIT_PEERS, warn, row, DEFAULT_TOLERANCE);
}

static void contribute(GHashTable *pools, const NsResult *result)
{
    NS_EACH_VALUE (const NsMetric, row, result->metrics) {
        if (!peers_limit(result, row, FALSE) && !peers_limit(result, row, TRUE))
            continue;
        g_array_append_vals(find_pool(pools, &result->spec, row, NULL)->values, &row->value, 1);
        if (row->device)
            g_array_append_vals(find_pool(pools, &result->spec, row, row->device)->values, &row->value, 1);
    }
}

static void attach(GHashTable *pools, NsResult *result, gboolean warn)
{
    NS_EACH_VALUE (const NsMetric, row, result->metrics) {
        const NsLimit *limit = peers_limit(result, row, warn);

        if (!limit)
            continue;
        /* A node's devices may differ by design, so a device's namesakes on other nodes come first. */
        Pool *pool = find_pool(pools, &result->spec, row, row->device);
        if (pool->values->len < 2)
            pool = find_pool(pools, &result->spec, row, NULL);

        const NsBaseline baseline = draw_baseline(pool, row, limit);
        ns_result_set_baseline(result, &baseline);
    }
}

static void detach(NsResult *result)
{
    for (guint i = result->baselines ? result->baselines->len : 0; i-- > 0;)
        if (g_array_index(result->baselines, NsBaseline, i).kind == NS_LIMIT_PEERS)
            g_array_remove_index(result->baselines, i);
}

void ns_peers_attach(GPtrArray *results)
{
    g_autoptr(GHashTable) pools = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, pool_free);

    NS_EACH (NsResult, result, results) {
        detach(result);
        if (ns_result_measured(result))
            contribute(pools, result);
    }
    NS_EACH (NsResult, result, results)
        if (ns_result_measured(result)) {
            attach(pools, result, FALSE);
            attach(pools, result, TRUE);
        }
}
