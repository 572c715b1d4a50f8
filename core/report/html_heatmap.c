/* The scan's heat map as a table, which needs no script and reads the same without colour. */
#include "report/html.h"

#include "report/heatmap.h"
#include "util/units.h"
#include "util/words.h"

#include <math.h>

enum { NUMBERED_BINS = 16, MAX_SHOWN = 999 };

/* `depth` shades a cell within its class: by the distance from the median, or from the limit if it is slow.
 */
static void print_cell(FILE *out, const NsHeatmap *map, guint row, guint column, const char *const *labels)
{
    const double value = ns_heatmap_value(map, row, column);
    const gboolean slow = value < map->slow, failed = value <= 0;

    if (isnan(value)) {
        fputs("<td></td>", out);
        return;
    }

    const double depth = slow ? 1 - value / map->slow : (100 - value) / (100 - map->slow);
    fprintf(out, "<td class=\"%s\" style=\"--depth: %.0f%%\" title=\"%s to %s: %s\">",
            failed ? "failed"
            : slow ? "slow"
                   : "fast",
            100 * fmin(fmax(depth, 0), 1), labels[row], labels[column],
            failed ? "failed" : ns_quantity_text(value, map->unit).text);
    if (failed)
        fputs("&times;", out);
    else if (map->bins <= NUMBERED_BINS)
        fprintf(out, "%.0f", MIN(value, MAX_SHOWN));
    fputs("</td>", out);
}

void ns_html_print_heatmap(FILE *out, const NsHeatmap *map)
{
    g_autofree char *title = ns_markup(map->title);
    g_auto(GStrv) labels = g_new0(char *, map->bins + 1);

    fprintf(out, "<div><h3>%s</h3><div class=\"scroll\"><table class=\"heatmap%s\">\n<tr><th></th>", title,
            map->bins > NUMBERED_BINS ? " dense" : "");
    for (guint bin = 0; bin < map->bins; bin++) {
        labels[bin] = ns_markup(map->labels[bin]);
        fprintf(out, "<th scope=\"col\"><span>%s</span></th>", labels[bin]);
    }
    for (guint row = 0; row < map->bins; row++) {
        fprintf(out, "</tr>\n<tr><th scope=\"row\">%s</th>", labels[row]);
        for (guint column = 0; column < map->bins; column++)
            print_cell(out, map, row, column, NS_WORDS(labels));
    }
    fprintf(out,
            "</tr></table></div>\n<p class=\"legend heatmap\"><span><b class=\"fast\"></b>healthy</span>"
            "<span><b class=\"slow\"></b>under %s</span><span><b class=\"failed\">&times;</b>failed</span>"
            "<span><b></b>not tested</span></p></div>\n",
            ns_quantity_text(round(map->slow), map->unit).text);
}
