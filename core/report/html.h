/* html.h: the parts of the HTML page that have files of their own. */
#pragma once
#include "report/section.h"

/* Writes the cases and trends as the JSON that html/base.js describes, safe inside a script element. */
void ns_html_print_data(FILE *out, const NsRun *run);

void ns_html_print_heatmap(FILE *out, const struct NsHeatmap *map);
