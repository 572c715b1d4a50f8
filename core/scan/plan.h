/* plan.h: who meets whom next. */
#pragma once
#include "scan/scan.h"

/* Returns the NsMeeting that a stage still needs, by rising round and with no round empty. No host is in a
 * round twice. After a launch that was cut short, ask for the same stage again. */
GArray *ns_scan_plan(const NsScan *scan, NsScanStage stage);

guint ns_plan_rounds(const GArray *plan);

/* The halves of ns_scan_plan(). They append to plan, in any order and with gaps between the rounds. */
void ns_plan_survey(const NsScan *scan, GArray *plan);
void ns_plan_follow_up(const NsScan *scan, NsScanStage stage, GArray *plan);
