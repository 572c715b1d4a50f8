/* summary.h: a scan's figures, and what it covered. `all` is from ns_evidence_of(). */
#pragma once
#include "scan/evidence.h"

/* Returns the score of a fabric's slowest part or confirmed pair; 0 if none gave a figure. */
double ns_evidence_worst(const NsScanEvidence *evidence, NsAspect aspect);

/* Appends the builtin's NsMetric rows. */
void ns_scan_add_metrics(const NsScan *scan, const GPtrArray *all, GArray *metrics);

/* Returns why the measurements cannot vouch for every present host, or NULL if they can. The caller frees it.
 */
char *ns_scan_gap(const NsScan *scan, const GPtrArray *all);

/* Appends sentences on what was covered and what was not, to an array that owns them. */
void ns_scan_describe(const NsScan *scan, const GPtrArray *all, GPtrArray *sentences);
