#include "options.h"

#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static char *site_path, *results_path, *cache_path, *format_name, **outputs;

const GOptionEntry ns_site_options[] = {
    {"site", 0, 0, G_OPTION_ARG_FILENAME, &site_path, "The site file (default: $NETSUITE_SITE)", "FILE"},
    {0},
};

const GOptionEntry ns_results_options[] = {
    {"results", 0, 0, G_OPTION_ARG_FILENAME, &results_path,
     "The folder of runs (default: ./netsuite-results)", "DIR"},
    {0},
};

const GOptionEntry ns_cache_options[] = {
    {"cache", 0, 0, G_OPTION_ARG_FILENAME, &cache_path, "The folder of fixtures (default: ~/.cache/netsuite)",
     "DIR"},
    {0},
};

const GOptionEntry ns_format_options[] = {
    {"format", 0, 0, G_OPTION_ARG_FILENAME, &format_name, "What stdout carries: text or json", "FORMAT"},
    {0},
};

const GOptionEntry ns_report_options[] = {
    {"format", 0, 0, G_OPTION_ARG_FILENAME, &format_name, "What stdout carries: " NS_REPORT_FORMAT_LIST,
     "FORMAT"},
    {"output", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &outputs, "Also write a report to a file; may be repeated",
     "FORMAT=FILE"},
    {0},
};

static const char *from_environment(const char *name)
{
    const char *value = g_getenv(name);

    return value && *value ? value : NULL;
}

const NsSiteFile *ns_option_site(GError **error)
{
    static NsSiteFile *site;

    if (!site)
        site = ns_site_file_load(site_path ? site_path : from_environment("NETSUITE_SITE"), error);
    return site;
}

static char *choose_folder(const char *option, const char *variable, const char *of_site,
                           const char *fallback)
{
    const char *given = option ? option : from_environment(variable);

    if (!given)
        given = of_site ? of_site : fallback;
    return ns_path_absolute(given, NULL);
}

char *ns_option_results(const NsSiteFile *site)
{
    return choose_folder(results_path, "NETSUITE_RESULTS", site->results, "netsuite-results");
}

char *ns_option_cache(const NsSiteFile *site)
{
    g_autofree char *fallback = g_build_filename(g_get_user_cache_dir(), "netsuite", NULL);

    return choose_folder(cache_path, "NETSUITE_CACHE", site->cache, fallback);
}

gboolean ns_option_json(gboolean *json, GError **error)
{
    *json = format_name && ns_keyword_equal(format_name, "json");
    return *json || !format_name || ns_keyword_equal(format_name, "text") ||
           ns_fail(error, NS_ERROR_INPUT, "--format %s: this command writes text or json", format_name);
}

NsReportStyle ns_style_for(FILE *stream)
{
    struct winsize window = {0};

    if (!isatty(fileno(stream)) || g_strcmp0(g_getenv("TERM"), "dumb") == 0)
        return (NsReportStyle){0};
    ioctl(fileno(stream), TIOCGWINSZ, &window);
    return (NsReportStyle){.colour = !from_environment("NO_COLOR"),
                           .columns = window.ws_col ? window.ws_col : 80};
}

typedef struct {
    const NsReportFormat *format;
    const char *path; /* NULL for stdout */
    const NsRun *run;
    gboolean plan;
} Report;

/* Report 0 goes to stdout, and the others to the --output files. */
static guint report_count(void)
{
    return 1 + (outputs ? g_strv_length(outputs) : 0);
}

static gboolean report_at(guint index, Report *report, GError **error)
{
    const char *given = index ? outputs[index - 1] : format_name ? format_name : "text";
    const char *equals = index ? strchr(given, '=') : NULL;
    g_autofree char *name = equals ? g_strndup(given, equals - given) : g_strdup(given);

    if (index && (!equals || !equals[1]))
        return ns_fail(error, NS_ERROR_INPUT, "--output %s: write FORMAT=FILE, such as junit=results.xml",
                       given);
    report->path = equals ? equals + 1 : NULL;
    report->format = ns_report_format_find(name, error);
    return report->format != NULL;
}

static gboolean check_writable(const char *path, GError **error)
{
    g_autofree char *absolute = ns_path_absolute(path, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute);

    if (g_file_test(absolute, G_FILE_TEST_IS_DIR))
        return ns_fail(error, NS_ERROR_INPUT, "--output: %s is a folder; name a file in it", path);
    if (ns_path_is_stream(absolute))
        return TRUE;
    return (ns_folder_make(folder, NULL) && access(folder, W_OK) == 0) ||
           ns_fail(error, NS_ERROR_INPUT, "--output: cannot write in the folder %s; name another", folder);
}

gboolean ns_reports_check(gboolean plan, GError **error)
{
    for (guint i = 0; i < report_count(); i++) {
        Report report = {0};

        if (!report_at(i, &report, error) || (report.path && !check_writable(report.path, error)))
            return FALSE;
        if (plan && !report.format->write_plan)
            return ns_fail(error, NS_ERROR_INPUT, "a plan has no %s form; use text or json",
                           report.format->name);
    }
    return TRUE;
}

gboolean ns_reports_want_trends(void)
{
    for (guint i = 0; i < report_count(); i++) {
        Report report = {0};

        if (report_at(i, &report, NULL) && report.format->shows_trends)
            return TRUE;
    }
    return FALSE;
}

static void fill_report(FILE *out, const void *data)
{
    const Report *report = data;
    const NsReportStyle style = ns_style_for(out);

    (report->plan ? report->format->write_plan : report->format->write_run)(out, report->run, &style);
}

static gboolean write_reports_from(guint first, const NsRun *run, gboolean plan, GError **error)
{
    gboolean ok = TRUE;

    /* Files come first: a reader of stdout that goes away must not cost them. */
    for (guint i = report_count(); i-- > first;) {
        Report report = {.run = run, .plan = plan};

        if (!report_at(i, &report, ok ? error : NULL))
            return FALSE;
        if (report.path) {
            g_autofree char *path = ns_path_absolute(report.path, NULL);

            ok &= ns_file_replace(path, fill_report, &report, ok ? error : NULL);
        } else {
            fill_report(stdout, &report);
        }
    }
    return ok;
}

gboolean ns_reports_write(const NsRun *run, gboolean plan, GError **error)
{
    return write_reports_from(0, run, plan, error);
}

gboolean ns_reports_show(const char *format)
{
    Report report = {0};

    return report_at(0, &report, NULL) && strcmp(report.format->name, format) == 0;
}

gboolean ns_reports_write_files(const NsRun *run, GError **error)
{
    return write_reports_from(1, run, FALSE, error);
}
