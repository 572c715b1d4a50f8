/* judge.h: from measurements to verdicts. Pure: it reads no file, clock or environment. */
#pragma once
#include "model/run.h"

/* Fills the derived members of one result from its attempts, limits and baselines. May be called again. */
void ns_judge_case(NsResult *result);

/* Judges every case, against its peers too, and names the suspects. If nodes that were asked for went
 * untested, it adds a case "coverage" that says so. Call it once for a run. */
void ns_judge_run(NsRun *run);

/* Returns a text like "n[3-4] (down)" for each reason why nodes went untested. The array owns them. */
GPtrArray *ns_judge_untested(const NsRun *run);

/* Returns the attempts that the verdict rests on, as borrowed pointers. Left out are those that were cut
 * short or never launched and then made up for, and those that shared the fabric if one ran alone later. */
GPtrArray *ns_judge_counted_attempts(const NsResult *result);
