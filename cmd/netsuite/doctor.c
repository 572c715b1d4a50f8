#include "doctor/doctor.h"
#include "command.h"
#include "options.h"
#include "progress.h"
#include "report/table.h"
#include "run_options.h"
#include "util/array.h"

static const char *const health_names[] = {
    [NS_HEALTH_OK] = "ok", [NS_HEALTH_ABSENT] = "absent", [NS_HEALTH_BROKEN] = "broken"};

static void print_text(const GArray *findings)
{
    static const NsTone tones[] = {
        [NS_HEALTH_OK] = NS_TONE_GOOD, [NS_HEALTH_ABSENT] = NS_TONE_FAINT, [NS_HEALTH_BROKEN] = NS_TONE_BAD};
    const NsReportStyle style = ns_style_for(stdout);
    g_autoptr(NsTable) table = ns_table_new(NULL, "", "", "", NULL);

    NS_EACH_VALUE (const NsFinding, finding, findings) {
        ns_table_add(table, health_names[finding->health]);
        ns_table_tone(table, tones[finding->health]);
        ns_table_add(table, finding->topic);
        ns_table_addf(table, "%s%s%s", finding->detail, finding->remedy ? "; " : "",
                      finding->remedy ? finding->remedy : "");
    }
    ns_table_print(stdout, table, 0, &style);
}

static void print_json(const GArray *findings)
{
    json_t *list = json_array();
    g_autoptr(json_t) whole = json_pack("{si so}", "schema", 1, "findings", list);

    NS_EACH_VALUE (const NsFinding, finding, findings)
        json_array_append_new(list, json_pack("{ss ss so ss*}", "topic", finding->topic, "status",
                                              health_names[finding->health], "detail",
                                              ns_json_text(finding->detail), "remedy", finding->remedy));
    ns_json_print(stdout, whole);
    putchar('\n');
}

static int doctor(char **arguments G_GNUC_UNUSED, GError **error)
{
    const NsSiteFile *site = ns_option_site(error);
    gboolean as_json = FALSE;

    if (!site || !ns_option_json(&as_json, error))
        return NS_EXIT_USAGE;

    const NsRequest request = ns_option_request(site);
    g_autoptr(GArray) findings =
        ns_doctor_examine(site, &request, &(NsObserver){.say = ns_progress.say}, error);
    ns_progress_end();
    if (!findings)
        return NS_EXIT_USAGE;
    (as_json ? print_json : print_text)(findings);
    NS_EACH_VALUE (const NsFinding, finding, findings)
        if (finding->health == NS_HEALTH_BROKEN)
            return NS_EXIT_ERROR;
    return NS_EXIT_PASS;
}

const NsCommand ns_command_doctor = {
    .name = "doctor",
    .summary = "Show what was detected, what is missing, and the remedy",
    .description =
        "Inside a job, or with --nodes or --hosts, it also proves with a two-node MPI job that the launcher\n"
        "fits the MPI library. The exit status is 3 if something that ordinary runs need is broken.",
    .example = "netsuite doctor\nsalloc --nodes 2 netsuite doctor",
    .options = (const GOptionEntry *const[]){ns_nodes_options, ns_scheduler_options, ns_format_options,
                                             ns_results_options, ns_cache_options, ns_site_options, NULL},
    .run = doctor,
};
