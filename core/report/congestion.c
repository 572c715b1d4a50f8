#include "report/congestion.h"

#include "util/array.h"
#include "util/units.h"

#include <math.h>

/* A wider interval, as two or three noisy cycles give, says nothing. */
#define MAX_INTERVAL_RATIO 1000

typedef struct {
    const NsResult *result;
    const NsAttempt *attempt;
    const json_t *placement;
    GPtrArray *canaries, *congestors; /* their records, borrowed */
} Section;

static GPtrArray *records_of(const NsAttempt *attempt, const char *type)
{
    GPtrArray *records = g_ptr_array_new();
    json_t *record = NULL;
    size_t index = 0;

    json_array_foreach (attempt->details, index, record)
        if (ns_record_is(record, type))
            g_ptr_array_add(records, record);
    return records;
}

static const char *text_of(const json_t *record, const char *key)
{
    const char *text = ns_json_get_text(record, key);

    return text ? text : "";
}

static G_GNUC_PRINTF(2, 3) const NsMetric *find_metric(const Section *section, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *name = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return ns_metrics_find(section->attempt->metrics, name, NS_NO_SIZE, NULL);
}

/* Marks the last cell if its metric was held to a limit. */
static void add_tone(NsTable *table, const Section *section, const NsMetric *metric)
{
    NsTone tone = NS_TONE_PLAIN;

    NS_EACH_VALUE (const NsCheck, check, section->result->checks) {
        if (check->metric.name != metric->name || check->learning || tone == NS_TONE_BAD)
            continue;
        if (!check->ok)
            tone = check->warn ? NS_TONE_WARN : NS_TONE_BAD;
        else if (tone == NS_TONE_PLAIN)
            tone = NS_TONE_GOOD;
    }
    ns_table_tone(table, tone);
}

static void add_figure(NsTable *table, const Section *section, const NsMetric *metric)
{
    ns_table_add(table, metric ? ns_quantity_text(metric->value, "").text : NULL);
    if (metric)
        add_tone(table, section, metric);
}

/* Starts a pattern's row. Returns FALSE, with the row complete, if the pattern did not run. */
static gboolean start_row(NsTable *table, const json_t *pattern)
{
    ns_table_addf(table, "%s (%" G_GINT64_FORMAT " B)", text_of(pattern, "title"),
                  ns_json_get_integer(pattern, "size", 0));
    if (!ns_json_get_text(pattern, "not_run"))
        return TRUE;
    ns_table_add(table, "not run");
    ns_table_tone(table, NS_TONE_WARN);
    for (guint column = 2; column < ns_table_columns(table); column++)
        ns_table_add(table, NULL);
    return FALSE;
}

static void add_worst_hosts(NsTable *table, const json_t *canary, const char *phase)
{
    const json_t *hosts = json_object_get(json_object_get(canary, "worst_hosts"), phase);
    g_autoptr(GString) names = g_string_new(NULL);

    for (size_t i = 0; i < json_array_size(hosts); i++)
        g_string_append_printf(names, "%s%s", i ? " " : "", text_of(json_array_get(hosts, i), "host"));
    ns_table_add(table, names->str);
}

static NsTable *phase_table(const Section *section, const char *title, const char *phase)
{
    static const char *const endings[] = {"_min", "_max", "", "_worst", "_p99", "_p999"};
    NsTable *table = ns_table_new(title, "Name", ">Min", ">Max", ">Avg", ">Avg(Worst)", ">99%", ">99.9%",
                                  "Units", "Worst hosts", NULL);

    NS_EACH (const json_t, canary, section->canaries) {
        const char *name = text_of(canary, "name");
        const NsMetric *mean = find_metric(section, "%s_%s", name, phase);

        if (!start_row(table, canary))
            continue;
        for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
            add_figure(table, section, find_metric(section, "%s_%s%s", name, phase, endings[i]));
        ns_table_addf(table, "%s%s", mean ? mean->unit : "",
                      mean && mean->better == NS_BETTER_HIGHER ? "/rank" : "");
        add_worst_hosts(table, canary, phase);
    }
    return table;
}

static void add_hosts(NsTable *table, const json_t *team)
{
    g_autoptr(NsHostlist) hosts = ns_json_get_hosts(team, "hosts");
    const char *root = ns_json_get_text(team, "root");

    ns_hostlist_sort(hosts);

    g_autofree char *text = ns_hostlist_format(hosts);

    ns_table_addf(table, "%s%s%s", text, root ? ", root " : "", root ? root : "");
}

static NsTable *congestor_table(const Section *section)
{
    const NsMetric *total = find_metric(section, "load_throughput"),
                   *held = find_metric(section, "load_held");
    NsTable *table = ns_table_new("Congestion Tests", "Name", ">Avg", NULL);
    gboolean alone = FALSE;

    NS_EACH (const json_t, congestor, section->congestors)
        alone |= find_metric(section, "congestor_%s_alone", text_of(congestor, "name")) != NULL;
    if (alone)
        ns_table_add_column(table, ">Alone");
    ns_table_add_column(table, "Units");
    ns_table_add_column(table, "Hosts");
    NS_EACH (const json_t, congestor, section->congestors) {
        const char *name = text_of(congestor, "name");

        if (!start_row(table, congestor))
            continue;
        add_figure(table, section, find_metric(section, "congestor_%s", name));
        if (alone)
            add_figure(table, section, find_metric(section, "congestor_%s_alone", name));
        ns_table_add(table, "MiB/s/rank");
        add_hosts(table, json_object_get(json_object_get(section->placement, "congestors"), name));
    }
    if (total && held)
        table->caption =
            g_strdup_printf("Together they moved %s%s; the load held for %.0f%% of that time.",
                            ns_quantity_text(total->value, total->unit).text,
                            section->canaries->len ? " while the canaries measured" : "", held->value);
    return table;
}

static int decimals(double factor)
{
    return factor < 10 ? 2 : factor < 100 ? 1 : 0;
}

static void add_factor(NsTable *table, const Section *section, const json_t *canary, const char *key)
{
    const NsMetric *factor = find_metric(section, "%s_%s", text_of(canary, "name"), key);
    const json_t *interval = json_object_get(json_object_get(canary, "intervals"), key);
    double low = json_number_value(json_array_get(interval, 0));
    double high = json_number_value(json_array_get(interval, 1));

    if (factor) {
        ns_table_addf(table, "%.*fX", decimals(factor->value), factor->value);
        add_tone(table, section, factor);
    } else {
        ns_table_add(table, NULL);
    }
    if (interval && high < MAX_INTERVAL_RATIO * low)
        ns_table_addf(table, "(%.*f to %.*f)", decimals(low), low, decimals(high), high);
    else
        ns_table_add(table, "(unknown)");
}

static NsTable *impact_table(const Section *section)
{
    NsTable *table = ns_table_new("Congestion Impact Factor", "Name", ">Avg", "(95% interval)", ">99%",
                                  "(95% interval)", ">Load MiB/s", "Cycles", NULL);

    NS_EACH (const json_t, canary, section->canaries) {
        gboolean converged = ns_json_get_flag(canary, "converged");

        if (!start_row(table, canary))
            continue;
        add_factor(table, section, canary, "impact");
        add_factor(table, section, canary, "impact_p99");
        ns_table_add(table, ns_quantity_text(ns_json_get_number(canary, "load", NAN), "").text);
        ns_table_addf(table, "%" G_GINT64_FORMAT "%s", ns_json_get_integer(canary, "cycles", 0),
                      converged ? "" : ", not converged");
        ns_table_tone(table, converged ? NS_TONE_PLAIN : NS_TONE_WARN);
    }
    return table;
}

static NsTable *placement_table(const Section *section)
{
    const json_t *canaries = json_object_get(section->placement, "canaries");
    NsTable *table = ns_table_new(NULL, "", "", NULL);
    guint attempts = section->result->attempts->len;

    ns_table_add(table, "Seed");
    ns_table_addf(table, "%" G_GINT64_FORMAT, ns_json_get_integer(section->placement, "seed", 0));
    if (json_array_size(json_object_get(canaries, "hosts")) > 0) {
        ns_table_add(table, "Canary hosts");
        add_hosts(table, canaries);
    }
    if (attempts > 1) {
        ns_table_add(table, "Shown");
        ns_table_addf(table, "the last of %u attempts; limits apply to the median", attempts);
    }
    return table;
}

void ns_congestion_section(const NsCanvas *canvas, const NsRun *run, const NsResult *result)
{
    const NsAttempt *attempt = ns_result_last(result);
    g_autoptr(GPtrArray) placements = records_of(attempt, "placement");
    g_autoptr(GPtrArray) canaries = records_of(attempt, "canary");
    g_autoptr(GPtrArray) congestors = records_of(attempt, "congestor");

    (void)run;
    if (placements->len == 0)
        return;

    const Section section = {result, attempt, placements->pdata[0], canaries, congestors};
    gboolean loaded = g_str_equal(text_of(section.placement, "mode"), "impact");
    NsTable *tables[] = {
        placement_table(&section),
        phase_table(&section, "Isolated Network Tests", "isolated"),
        loaded ? phase_table(&section, "Network Tests running with Congestion Tests", "loaded") : NULL,
        congestor_table(&section),
        loaded ? impact_table(&section) : NULL,
    };

    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        if (tables[i] && ns_table_rows(tables[i]) > 1)
            canvas->table(canvas, tables[i]);
        ns_table_free(tables[i]);
    }
}
