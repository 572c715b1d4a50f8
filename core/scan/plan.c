#include "scan/plan.h"

#include "util/array.h"

static int compare_rounds(gconstpointer a, gconstpointer b)
{
    const guint x = ((const NsMeeting *)a)->round, y = ((const NsMeeting *)b)->round;

    return (x > y) - (x < y);
}

GArray *ns_scan_plan(const NsScan *scan, NsScanStage stage)
{
    GArray *plan = g_array_new(FALSE, FALSE, sizeof(NsMeeting));
    guint rounds = 0, previous = G_MAXUINT;

    if (stage == NS_SCAN_SURVEY)
        ns_plan_survey(scan, plan);
    else
        ns_plan_follow_up(scan, stage, plan);

    g_array_sort(plan, compare_rounds);
    NS_EACH_VALUE (NsMeeting, meeting, plan) {
        rounds += meeting->round != previous;
        previous = meeting->round;
        meeting->round = rounds - 1;
    }
    return plan;
}

guint ns_plan_rounds(const GArray *plan)
{
    return plan->len ? g_array_index(plan, NsMeeting, plan->len - 1).round + 1 : 0;
}
