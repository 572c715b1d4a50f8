#include "planning.h"

#include <string.h>

Planning *plan_text(const char *yaml, guint nodes, const NsPlanOptions *options)
{
    Planning *planning = g_new0(Planning, 1);
    NsDocument *document = ns_document_parse("suite.yaml", yaml, strlen(yaml), &planning->error);
    g_autofree char *names = g_strdup_printf("n[1-%u]", nodes);
    g_autoptr(NsHostlist) hosts = ns_hostlist_parse(names, NULL);
    NsPlanOptions filled = options ? *options : (NsPlanOptions){0};

    filled.hosts = hosts;
    filled.slots = 4;
    filled.slots_binding = TRUE;
    planning->run = ns_run_new();
    planning->suite = document ? ns_suite_parse(document, &(NsSuiteOptions){0}, &planning->error) : NULL;
    planning->plan =
        planning->suite ? ns_plan_make(planning->suite, &filled, planning->run, &planning->error) : NULL;
    return planning;
}

void planning_free(Planning *planning)
{
    g_clear_pointer(&planning->plan, g_array_unref);
    ns_run_free(planning->run);
    ns_suite_free(planning->suite);
    g_clear_error(&planning->error);
    g_free(planning);
}

const NsPlanned *planned_at(const Planning *planning, guint index)
{
    g_assert_no_error(planning->error);
    g_assert_cmpuint(index, <, planning->plan->len);
    return &g_array_index(planning->plan, NsPlanned, index);
}

NsAttempt *extract_text(const Planning *planning, const char *out, const char *err, NsOutcome outcome,
                        const NsEvidence *evidence)
{
    g_autoptr(GString) stdout_text = g_string_new(out), stderr_text = g_string_new(err);
    NsEvidence filled = evidence ? *evidence : (NsEvidence){0};
    NsAttempt *attempt = ns_attempt_new();

    outcome.output[NS_STDOUT] = stdout_text;
    outcome.output[NS_STDERR] = stderr_text;
    filled.planned = planned_at(planning, 0);
    filled.outcome = &outcome;
    filled.tasks = filled.tasks ? filled.tasks : filled.planned->result->spec.tasks;
    filled.nodes = filled.planned->result->spec.nodes;
    filled.timeout = 5;
    filled.launch_advice = "try --mpi=pmix";
    ns_extract(&filled, attempt);
    return attempt;
}
