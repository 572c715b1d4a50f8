/* heatmap.h: a scan's pairs as a square matrix that any format can draw, and its drawing for a terminal. */
#pragma once
#include "report/section.h"

/* Rows send and columns receive. Neighbouring ends share a bin if there are too many to show. */
typedef struct NsHeatmap {
    char *title;
    const char *unit; /* of the values, which are better when higher: "%", of the peers' median */
    guint bins;
    char **labels;  /* for each bin, printable: "n1", "n[1-32]", "mlx5_0" */
    double *values; /* row by row: the worst pair of the two bins; 0 if one failed, NAN if none was tested */
    double slow;    /* a value below this is slow */
} NsHeatmap;

/* Returns a map of at most max_bins a side, or NULL if the result holds no measured scan. */
NsHeatmap *ns_heatmap_new(const NsResult *result, guint max_bins);
void ns_heatmap_free(NsHeatmap *map); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsHeatmap, ns_heatmap_free)

static inline double ns_heatmap_value(const NsHeatmap *map, guint row, guint column)
{
    return map->values[row * map->bins + column];
}

/* Starts each line with `indent` spaces. It needs no colour; style may be NULL. */
void ns_heatmap_print(FILE *out, const NsHeatmap *map, guint indent, const NsReportStyle *style);

/* The scan's NsSectionFunc: its figures and its map. */
void ns_heatmap_section(const NsCanvas *canvas, const NsRun *run, const NsResult *result);
