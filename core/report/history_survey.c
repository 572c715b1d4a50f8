/* `netsuite history`: runs and trends. */
#include "report/history.h"

#include "history/survey.h"
#include "judge/baseline.h"
#include "report/overview.h"
#include "util/array.h"
#include "util/stats.h"
#include "util/text.h"

#include <math.h>

static double median_of(const NsTrend *trend)
{
    g_autofree double *values = g_new(double, trend->points->len);

    NS_EACH_VALUE (const NsTrendPoint, point, trend->points)
        values[point_index] = point->value;
    return ns_median(values, trend->points->len);
}

/* The baseline that the latest value was held to, or else the median. */
static double usual_value(const NsTrend *trend)
{
    return isnan(ns_trend_latest(trend)->centre) ? median_of(trend) : ns_trend_latest(trend)->centre;
}

/* One mark for each run, and a dot for one that did not measure the row. The scale spans at least the default
 * tolerance on either side, so that noise does not look like news. */
static char *sparkline(const NsTrend *trend, const GArray *runs)
{
    static const char *const marks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const guint levels = G_N_ELEMENTS(marks);
    const double usual = usual_value(trend);
    const double span = NS_DEFAULT_TOLERANCE * fabs(usual);
    /* Lopsided, so that the usual value lies in the middle of a mark and not between two. */
    double low = usual - span * (levels + 1) / (levels - 1), high = usual + span;
    GString *line = g_string_new(NULL);
    guint next = 0;

    NS_EACH_VALUE (const NsTrendPoint, point, trend->points) {
        low = MIN(low, point->value);
        high = MAX(high, point->value);
    }
    NS_EACH_VALUE (const NsSurveyedRun, run, runs) {
        const NsTrendPoint *point = ns_value_at(trend->points, next, sizeof *point);

        if (!point || point->run != run->id) {
            g_string_append(line, "·");
            continue;
        }

        /* fmax() turns 0/0 into 0. */
        const double level = fmax((point->value - low) / (high - low) * levels, 0);
        g_string_append(line, marks[(guint)fmin(level, levels - 1)]);
        next++;
    }
    return g_string_free(line, FALSE);
}

static void print_runs(FILE *out, const NsSurvey *survey, const NsReportStyle *style)
{
    g_autoptr(NsTable) table =
        ns_table_new(NULL, "run", "started", "verdict", ">pass", ">fail", ">error", ">skip", "", NULL);

    NS_EACH_VALUE (const NsSurveyedRun, run, survey->runs) {
        ns_table_add(table, run->id);
        ns_table_add(table, ns_time_text(run->summary.started).text);
        ns_table_add(table, ns_status_names[run->summary.verdict]);
        ns_table_tone(table, run->summary.verdict == NS_PASS ? NS_TONE_GOOD : NS_TONE_BAD);
        for (NsStatus status = 0; status < NS_STATUSES; status++)
            ns_table_addf(table, "%u", run->summary.statuses[status]);
        if (run->accepted_by)
            ns_table_addf(table, "accepted by %s%s%s", run->accepted_by, run->reason ? ": " : "",
                          run->reason ? run->reason : "");
        else
            ns_table_add(table, NULL);
    }
    ns_table_print(out, table, 2, style);
}

/* A shape is worth a column only if some case has two. */
static gboolean shapes_vary(const GArray *trends)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_direct_hash, g_direct_equal);

    NS_EACH_VALUE (NsTrend, trend, trends) {
        const NsTrend *first = g_hash_table_lookup(firsts, trend->case_id);

        if (first && first->shape != trend->shape)
            return TRUE;
        g_hash_table_insert(firsts, GSIZE_TO_POINTER(trend->case_id), trend);
    }
    return FALSE;
}

static void print_trends(FILE *out, const NsSurvey *survey, const NsReportStyle *style)
{
    const gboolean shapes = shapes_vary(survey->trends);
    g_autoptr(NsTable) table = ns_table_new(NULL, "case", "metric", shapes ? "shape" : "", "trend", ">latest",
                                            ">usual", ">change", "", NULL);

    NS_EACH_VALUE (const NsTrend, trend, survey->trends) {
        const NsTrendPoint *latest = ns_trend_latest(trend);
        const double usual = usual_value(trend);
        g_autofree char *label = ns_metric_label(&trend->row);
        g_autofree char *line = sparkline(trend, survey->runs);

        ns_table_add(table, trend->case_id);
        ns_table_add(table, label);
        ns_table_add(table, shapes ? trend->shape : NULL);
        ns_table_add(table, line);
        ns_table_add(table, ns_quantity_text(latest->value, trend->row.unit).text);
        ns_table_add(table, ns_quantity_text(usual, trend->row.unit).text);
        ns_table_add(table, ns_change_text(ns_relative_change(usual, latest->value)).text);
        ns_table_add(table, latest->missed ? "missed" : NULL);
        ns_table_tone(table, NS_TONE_BAD);
    }
    fputc('\n', out);
    ns_table_print(out, table, 2, style);
}

void ns_surveys_print(FILE *out, const GArray *surveys, const NsReportStyle *style)
{
    NS_EACH_VALUE (const NsSurvey, survey, surveys) {
        g_autofree char *name = g_strdup_printf("%s on %s", survey->suite, survey->site);
        g_autoptr(GString) title = g_string_new(survey_index ? "\n" : "");

        ns_paint(title, style, NS_TONE_STRONG, name);
        if (survey->runs->len < survey->stored)
            fprintf(out, "%s: the last %u of %u runs\n", title->str, survey->runs->len, survey->stored);
        else
            fprintf(out, "%s: %u run%s\n", title->str, survey->stored, ns_plural(survey->stored));
        print_runs(out, survey, style);
        if (survey->trends->len)
            print_trends(out, survey, style);
    }
}

static json_t *encode_run(const NsSurveyedRun *run)
{
    json_t *object =
        json_pack("{so ss ss so* so*}", "id", ns_json_text(run->id), "started",
                  ns_time_text(run->summary.started).text, "verdict", ns_status_names[run->summary.verdict],
                  "accepted_by", ns_json_text(run->accepted_by), "reason", ns_json_text(run->reason));

    for (NsStatus status = 0; status < NS_STATUSES; status++)
        ns_json_set(object, ns_status_names[status], json_integer(run->summary.statuses[status]));
    return object;
}

static json_t *encode_trend(const NsTrend *trend)
{
    json_t *object = ns_row_encode(trend->case_id, &trend->row), *points = json_array();
    const double usual = usual_value(trend);

    NS_EACH_VALUE (const NsTrendPoint, point, trend->points)
        json_array_append_new(points,
                              json_pack("{so so* so* so* so* sb}", "run", ns_json_text(point->run), "value",
                                        ns_json_number(point->value), "centre", ns_json_number(point->centre),
                                        "min", ns_json_number(point->min), "max", ns_json_number(point->max),
                                        "missed", point->missed));
    ns_json_set(object, "shape", ns_json_text(trend->shape));
    ns_json_set(object, "latest", ns_json_number(ns_trend_latest(trend)->value));
    ns_json_set(object, "usual", ns_json_number(usual));
    ns_json_set(object, "change", ns_json_number(ns_relative_change(usual, ns_trend_latest(trend)->value)));
    ns_json_set(object, "points", points);
    return object;
}

json_t *ns_surveys_encode(const GArray *surveys)
{
    json_t *suites = json_array();

    NS_EACH_VALUE (const NsSurvey, survey, surveys) {
        json_t *runs = json_array(), *trends = json_array();

        NS_EACH_VALUE (const NsSurveyedRun, run, survey->runs)
            json_array_append_new(runs, encode_run(run));
        NS_EACH_VALUE (const NsTrend, trend, survey->trends)
            json_array_append_new(trends, encode_trend(trend));
        json_array_append_new(suites, json_pack("{so so si so so}", "suite", ns_json_text(survey->suite),
                                                "site", ns_json_text(survey->site), "stored", survey->stored,
                                                "runs", runs, "trends", trends));
    }
    return json_pack("{so}", "suites", suites);
}
