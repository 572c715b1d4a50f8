#include "simulated_fabric.h"

#include "judge/judge.h"
#include "scan/details.h"
#include "scan/plan.h"
#include "scan/summary.h"
#include "scan/verdict.h"
#include "util/array.h"

#include <math.h>
#include <time.h>

static SimLink *healthy_links(guint count)
{
    SimLink *links = g_new(SimLink, count);

    for (guint i = 0; i < count; i++)
        links[i] = (SimLink){1, 1, 1};
    return links;
}

Sim *sim_new(guint nodes, guint32 seed)
{
    g_autofree char *names = g_strdup_printf("n[1-%u]", nodes);
    g_autoptr(NsHostlist) hosts = ns_hostlist_parse(names, NULL);
    Sim *sim = g_new(Sim, 1);

    *sim = (Sim){ns_scan_new(hosts),
                 g_rand_new_with_seed(seed),
                 0.03,
                 nodes,
                 nodes,
                 healthy_links(nodes),
                 healthy_links(nodes),
                 healthy_links(nodes),
                 .pairs = ns_pair_table_new()};
    return sim;
}

void sim_free(Sim *sim)
{
    ns_scan_free(sim->scan);
    g_rand_free(sim->random);
    g_free(sim->nodes);
    g_free(sim->leaves);
    g_free(sim->pods);
    g_hash_table_unref(sim->pairs);
    g_free(sim);
}

static guint leaf_of(const Sim *sim, guint host)
{
    return sim->interleaved ? host % (ns_hostlist_count(sim->scan->hosts) / sim->leaf_size)
                            : host / sim->leaf_size;
}

void sim_reveal_topology(Sim *sim)
{
    for (guint host = 0; host < ns_hostlist_count(sim->scan->hosts); host++) {
        const guint leaf = leaf_of(sim, host);
        g_autofree char *route = g_strdup_printf("core pod%u leaf%u", leaf / sim->pod_size + 1, leaf + 1);

        sim->scan->about[host].route = g_intern_string(route);
    }
}

static double noisy(const Sim *sim, double value)
{
    const double radius = sqrt(-2 * log(1 - g_rand_double(sim->random)));

    return value * (1 + sim->noise * radius * cos(2 * G_PI * g_rand_double(sim->random)));
}

static double share_of(const Sim *sim, guint from, guint to, const guint *crossings)
{
    const guint a = leaf_of(sim, from), b = leaf_of(sim, to);
    double share = MIN(sim->nodes[from].send, sim->nodes[to].receive);

    if (a != b)
        share = MIN(share, MIN(sim->leaves[a].send / MAX(1, crossings[a]),
                               sim->leaves[b].receive / MAX(1, crossings[b])));
    if (a / sim->pod_size != b / sim->pod_size)
        share = MIN(share, MIN(sim->pods[a / sim->pod_size].send, sim->pods[b / sim->pod_size].receive));
    if (ns_pair_table_has(sim->pairs, from, to))
        share = MIN(share, GPOINTER_TO_UINT(ns_pair_table_get(sim->pairs, from, to)) / 100.0);
    return share;
}

static void measure_round(Sim *sim, const NsMeeting *meetings, guint count)
{
    const guint hosts = ns_hostlist_count(sim->scan->hosts);
    g_autofree guint *crossings = g_new0(guint, hosts);
    g_autofree guint *appearances = g_new0(guint, hosts);

    for (guint i = 0; i < 2 * count; i++) {
        const guint *ends = meetings[i / 2].hosts, host = ends[i % 2];

        g_assert_true(ns_scan_is_present(sim->scan, host));
        g_assert_cmpuint(appearances[host]++, ==, 0);
        crossings[leaf_of(sim, host)] += sim->shared && leaf_of(sim, ends[0]) != leaf_of(sim, ends[1]);
    }
    for (guint i = 0; i < count; i++) {
        NsMeeting meeting = meetings[i];
        const guint a = meeting.hosts[0], b = meeting.hosts[1];

        meeting.round = sim->scan->rounds;
        meeting.bandwidth[0] = noisy(sim, SIM_BANDWIDTH * share_of(sim, a, b, crossings));
        meeting.bandwidth[1] = noisy(sim, SIM_BANDWIDTH * share_of(sim, b, a, crossings));
        meeting.latency = noisy(sim, SIM_LATENCY * MAX(sim->nodes[a].delay, sim->nodes[b].delay));
        meeting.fault = meeting.bandwidth[0] > 0 && meeting.bandwidth[1] > 0 ? NULL : g_intern_string("hung");
        g_array_append_val(sim->scan->meetings, meeting);
    }
    sim->scan->rounds++;
}

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

void sim_run_stage(Sim *sim, NsScanStage stage)
{
    const double start = cpu_seconds();
    g_autoptr(GArray) plan = ns_scan_plan(sim->scan, stage);
    const NsMeeting *meetings = (const NsMeeting *)(void *)plan->data;

    sim->seconds += cpu_seconds() - start;
    for (guint first = 0, stop = 0; first < plan->len; first = stop) {
        while (stop < plan->len && meetings[stop].round == meetings[first].round)
            stop++;
        measure_round(sim, meetings + first, stop - first);
    }
    sim->scan->launches += plan->len > 0;
}

NsRun *sim_run(Sim *sim)
{
    NsRun *run = ns_run_new();

    for (NsScanStage stage = 0; stage < NS_SCAN_STAGES; stage++)
        sim_run_stage(sim, stage);
    sim->scan->finished = TRUE;

    const double start = cpu_seconds();
    ns_scan_name_suspects(sim->scan, run);
    sim->seconds += cpu_seconds() - start;
    return run;
}

NsRun *sim_judge(const Sim *sim, const NsLimit *limit)
{
    const char *name = g_intern_string("scan");
    g_autoptr(GPtrArray) all = ns_evidence_of(sim->scan);
    NsRun *run = ns_run_new();
    NsResult *result = ns_result_new();
    NsAttempt *attempt = ns_attempt_new();

    result->spec = (NsCase){.id = g_strdup(name),
                            .test = name,
                            .kind = NS_KIND_BUILTIN,
                            .benchmark = name,
                            .size = NS_NO_SIZE,
                            .limits = g_array_new(FALSE, FALSE, sizeof(NsLimit))};
    g_array_append_vals(result->spec.limits, limit, limit != NULL);
    result->finished = TRUE;
    attempt->argv = g_strsplit("netsuite-runner scan", " ", -1);
    attempt->hosts = ns_hostlist_copy(sim->scan->hosts);
    attempt->details = json_array();
    ns_scan_to_details(sim->scan, attempt->details);
    ns_scan_add_metrics(sim->scan, all, attempt->metrics);
    g_ptr_array_add(result->attempts, attempt);
    g_ptr_array_add(run->results, result);
    ns_judge_run(run);
    return run;
}

char *sim_list_suspects(const NsRun *run)
{
    GString *text = g_string_new(NULL);

    NS_EACH (const NsSuspect, suspect, run->suspects) {
        g_autofree char *hosts = ns_hostlist_format(suspect->hosts);

        g_string_append_printf(text, "%s%s %s%s%s%s%s", text->len ? "; " : "",
                               ns_suspect_kind_names[suspect->kind], suspect->name ? suspect->name : "",
                               suspect->name ? " " : "", hosts, suspect->direction ? " " : "",
                               suspect->direction ? suspect->direction : "");
    }
    return g_string_free(text, FALSE);
}
