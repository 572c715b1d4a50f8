/* section.h: what a builtin adds to its case in the text and HTML reports, such as tables or a heat map. */
#pragma once
#include "model/run.h"
#include "report/table.h"

struct NsHeatmap;

/* A format's pens. Each draws at once and keeps nothing: canvas->table(canvas, table). */
typedef struct NsCanvas NsCanvas;
struct NsCanvas {
    void (*table)(const NsCanvas *canvas, const NsTable *table);
    void (*heatmap)(const NsCanvas *canvas, const struct NsHeatmap *heatmap);
    void *data;
};

/* Called for a case of any status that has an attempt. In the text report, what it draws takes the place of
 * the plain list of figures. */
typedef void (*NsSectionFunc)(const NsCanvas *canvas, const NsRun *run, const NsResult *result);

/* Returns NULL if the case has no section. */
NsSectionFunc ns_section_find(const NsResult *result);
