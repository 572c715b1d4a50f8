#include "report/heatmap.h"

#include "judge/scan.h"
#include "report/rows.h"
#include "scan/evidence.h"
#include "util/array.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

enum {
    SECTION_BINS = 32,
    NUMBERED_BINS = 12, /* a larger map has a mark for each cell, not a number */
    MAX_LABEL = 24,
    RULER_STEP = 4,
};

void ns_heatmap_free(NsHeatmap *map)
{
    if (!map)
        return;
    g_free(map->title);
    g_strfreev(map->labels);
    g_free(map->values);
    g_free(map);
}

/* What a map's sides list: the hosts, switch by switch, or the devices of a single host. */
typedef struct {
    const NsScan *scan;
    const NsFabric *fabric;
    guint per_bin;
} Axis;

static guint bin_of(const Axis *axis, const NsPart *end)
{
    return (ns_fabric_part(axis->fabric, 0)->device ? end->index
                                                    : (guint)axis->fabric->end_of_host[end->host]) /
           axis->per_bin;
}

static const char *end_name(const Axis *axis, guint index)
{
    const NsPart *end = ns_fabric_part(axis->fabric, index);

    return end->device ? end->device : ns_hostlist_get(axis->scan->hosts, end->host);
}

static char *label_of(const Axis *axis, guint bin)
{
    const guint first = bin * axis->per_bin, stop = MIN(first + axis->per_bin, axis->fabric->ends);
    g_autoptr(NsHostlist) names = ns_hostlist_new();

    for (guint i = first; i < stop; i++)
        ns_hostlist_add(names, end_name(axis, i));

    g_autofree char *exact = ns_hostlist_format(names);
    g_autofree char *brief = g_strconcat(end_name(axis, first), "..", end_name(axis, stop - 1), NULL);
    return ns_text_printable(strlen(exact) <= MAX(MAX_LABEL, strlen(brief)) ? exact : brief, -1);
}

static void enter_pairs(NsHeatmap *map, const Axis *axis, const NsScanEvidence *evidence)
{
    const NsYardstick *yardstick = &evidence->yardsticks[NS_SENDING];
    const double usual = yardstick->centre > 0 ? yardstick->usual / yardstick->centre : 1;

    map->slow = fmin(map->slow, 100 * usual * yardstick->ratio);
    NS_EACH (const NsPair, pair, evidence->pairs)
        for (guint side = 0; side < 2; side++) {
            double *cell =
                &map->values[bin_of(axis, pair->ends[side]) * map->bins + bin_of(axis, pair->ends[!side])];
            const double score = pair->best[side ? NS_RECEIVING : NS_SENDING];

            *cell = fmin(*cell, pair->fault || yardstick->centre <= 0 ? 0 : 100 * score / yardstick->centre);
        }
}

NsHeatmap *ns_heatmap_new(const NsResult *result, guint max_bins)
{
    g_autoptr(NsScan) scan = ns_deciding_scan(result);
    g_autoptr(GPtrArray) all = scan && scan->meetings->len ? ns_evidence_of(scan) : NULL;
    const NsScanEvidence *first = ns_pointer_at(all, 0);

    if (!first)
        return NULL;

    g_autoptr(NsFabric) hosts = ns_fabric_of_hosts(scan);
    const NsFabric *sides = hosts->ends > 1 ? hosts : first->fabric;
    const Axis axis = {scan, sides, (sides->ends + max_bins - 1) / max_bins};
    NsHeatmap *map = g_new0(NsHeatmap, 1);

    map->bins = (sides->ends + axis.per_bin - 1) / axis.per_bin;
    map->title = g_strconcat("Bandwidth from row to column, in % of the median",
                             axis.per_bin > 1 || all->len > 1 ? "; each cell's worst" : "", NULL);
    map->unit = "%";
    map->slow = NAN;
    map->labels = g_new0(char *, map->bins + 1);
    map->values = g_new(double, (gsize)map->bins * map->bins);
    for (guint bin = 0; bin < map->bins; bin++)
        map->labels[bin] = label_of(&axis, bin);
    for (guint i = 0; i < map->bins * map->bins; i++)
        map->values[i] = NAN;
    NS_EACH (const NsScanEvidence, evidence, all)
        enter_pairs(map, &axis, evidence);
    return map;
}

static void append_cell(GString *line, const NsHeatmap *map, double value, const NsReportStyle *style)
{
    const gboolean slow = value < map->slow;
    char text[16];

    if (map->bins > NUMBERED_BINS)
        g_snprintf(text, sizeof text, " %c",
                   isnan(value) ? '.'
                   : value <= 0 ? 'X'
                   : !slow      ? 'o'
                   : value < 50 ? '#'
                                : '*');
    else if (isnan(value) || value <= 0)
        g_snprintf(text, sizeof text, "%4c ", isnan(value) ? '.' : 'X');
    else
        g_snprintf(text, sizeof text, "%4.0f%c", MIN(value, 999), slow ? '*' : ' ');
    ns_paint(line, style, isnan(value) ? NS_TONE_FAINT : slow ? NS_TONE_BAD : NS_TONE_GOOD, text);
}

static void print_line(FILE *out, guint indent, GString *line)
{
    fprintf(out, "%*s%s\n", (int)indent, "", g_strchomp(line->str));
    g_string_truncate(line, 0);
}

void ns_heatmap_print(FILE *out, const NsHeatmap *map, guint indent, const NsReportStyle *style)
{
    const gboolean numbered = map->bins <= NUMBERED_BINS;
    g_autoptr(GString) line = g_string_new(NULL);
    int width = 0;

    for (guint bin = 0; bin < map->bins; bin++)
        width = MAX(width, (int)ns_text_width(map->labels[bin]));
    ns_paint(line, style, NS_TONE_STRONG, map->title);
    print_line(out, indent, line);

    g_string_append_printf(line, "%*s", width + 4, "");
    for (guint column = 0; column < map->bins; column += numbered ? 1 : RULER_STEP)
        g_string_append_printf(line, numbered ? "%4u " : " %-7u", column + 1);
    print_line(out, indent, line);
    for (guint row = 0; row < map->bins; row++) {
        g_string_append_printf(line, "%2u %s%*s ", row + 1, map->labels[row],
                               width - (int)ns_text_width(map->labels[row]), "");
        for (guint column = 0; column < map->bins; column++)
            append_cell(line, map, ns_heatmap_value(map, row, column), style);
        print_line(out, indent, line);
    }
    g_string_printf(line, "%s* under %.0f%%  %sX failed  . not tested", numbered ? "" : "o fast  ", map->slow,
                    numbered ? "" : "# under 50%  ");
    print_line(out, indent, line);
}

void ns_heatmap_section(const NsCanvas *canvas, const NsRun *run, const NsResult *result)
{
    g_autoptr(NsHeatmap) map = ns_heatmap_new(result, SECTION_BINS);
    g_autoptr(GArray) rows = ns_rows_of(result);

    (void)run;
    if (rows->len) {
        g_autoptr(NsTable) table = ns_rows_table(rows);

        canvas->table(canvas, table);
    }
    if (map)
        canvas->heatmap(canvas, map);
}
