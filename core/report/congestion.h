/* congestion.h: the congestion builtin's tables, laid out as GPCNeT's users know them. */
#pragma once
#include "report/section.h"

/* An NsSectionFunc. It shows the last attempt, whose figures, intervals and placement belong together. */
void ns_congestion_section(const NsCanvas *canvas, const NsRun *run, const NsResult *result);
