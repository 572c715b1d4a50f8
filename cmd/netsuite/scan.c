#include "command.h"
#include "options.h"
#include "run_options.h"
#include "util/error.h"
#include "util/json.h"

#include <string.h>

static gboolean full;
static char *transport, *devices, *tolerance, *min_bandwidth, *max_latency, *timeout, **with;

static const GOptionEntry options[] = {
    {"full", 0, 0, G_OPTION_ARG_NONE, &full, "Test all pairs, which alone finds every fault of a single pair",
     NULL},
    {"transport", 0, 0, G_OPTION_ARG_FILENAME, &transport, "mpi (the default), or rdma to test each rail",
     "NAME"},
    {"devices", 0, 0, G_OPTION_ARG_FILENAME, &devices, "With rdma, test only these, like mlx5_0,mlx5_1",
     "LIST"},
    {"tolerance", 0, 0, G_OPTION_ARG_FILENAME, &tolerance,
     "How far below the peers' median is slow (default: 10%)", "PERCENT"},
    {"min-bandwidth", 0, 0, G_OPTION_ARG_FILENAME, &min_bandwidth, "What every link must carry, like 180Gb/s",
     "RATE"},
    {"max-latency", 0, 0, G_OPTION_ARG_FILENAME, &max_latency, "What no link may exceed, like 2.5us", "TIME"},
    {"timeout", 0, 0, G_OPTION_ARG_FILENAME, &timeout, "For the whole scan (default: 10m, or 1h with --full)",
     "TIME"},
    {"with", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &with,
     "Set another of the builtin's options; may be repeated", "KEY=VALUE"},
    {0},
};

/* A JSON string is a YAML one, so whatever the user typed stays one value. */
static void append_quoted(GString *text, const char *value)
{
    g_autoptr(json_t) string = ns_json_text(value);

    ns_json_append(text, string);
}

static void append_setting(GString *text, const char *key, const char *value)
{
    if (!value)
        return;
    g_string_append(text, key);
    append_quoted(text, value);
    g_string_append_c(text, '\n');
}

static gboolean append_with(GString *text, GError **error)
{
    g_string_append(text, full ? "  with:\n    full: true\n" : "  with:\n    full: false\n");
    append_setting(text, "    transport: ", devices && !transport ? "rdma" : transport);
    append_setting(text, "    only_devices: ", devices);
    append_setting(text, "    tolerance: ", tolerance);
    for (char **setting = with; setting && *setting; setting++) {
        const char *equals = strchr(*setting, '=');

        if (!equals)
            return ns_fail(error, NS_ERROR_INPUT, "--with takes KEY=VALUE, not '%s'", *setting);

        g_autofree char *key = g_strndup(*setting, equals - *setting);
        append_quoted(g_string_append(text, "    "), key);
        append_setting(text, ": ", equals + 1);
    }
    return TRUE;
}

/* The options become a suite, which the run keeps for `resume` and `report`. */
static NsSuite *make_suite(const NsSiteFile *site, GError **error)
{
    g_autoptr(GString) text =
        g_string_new("name: scan\nwhole_set: true\ntests:\n- name: scan\n  builtin: scan\n");
    const NsSuiteOptions settings = ns_option_suite(site);

    append_setting(text, "  timeout: ", timeout ? timeout : full ? "1h" : "10m");
    if (!append_with(text, error))
        return NULL;
    g_string_append(text, min_bandwidth || max_latency ? "  expect:\n" : "");
    append_setting(text, "  - metric: bandwidth\n    min: ", min_bandwidth);
    append_setting(text, "  - metric: latency\n    max: ", max_latency);

    NsDocument *document = ns_document_parse("scan options", text->str, text->len, error);
    return document ? ns_suite_parse(document, &settings, error) : NULL;
}

static int run(char **arguments G_GNUC_UNUSED, GError **error)
{
    const NsSiteFile *site = ns_option_site(error);
    g_autoptr(NsSuite) suite = site ? make_suite(site, error) : NULL;

    return suite ? ns_run_and_report(suite, site, error) : NS_EXIT_USAGE;
}

const NsCommand ns_command_scan = {
    .name = "scan",
    .summary = "Name the slow node, device, pair or switch",
    .description =
        "Measures bandwidth in both directions and latency between pairs of nodes, in a few rounds whatever\n"
        "their number, and follows up on what looks slow. Outside a job, name the nodes with --nodes or\n"
        "--hosts. The exit status is 1 if there is a suspect.",
    .example = "netsuite scan --nodes all --partition batch\nnetsuite scan --hosts 'gpu[01-32]' --transport "
               "rdma --min-bandwidth 180Gb/s",
    .options = (const GOptionEntry *const[]){options, ns_nodes_options, ns_coverage_options,
                                             ns_scheduler_options, ns_report_options, ns_results_options,
                                             ns_cache_options, ns_site_options, NULL},
    .run = run,
};
