/* options.h: the options that several subcommands share, and what follows from them. */
#pragma once
#include "report/report.h"
#include "suite/site_file.h"

extern const GOptionEntry ns_site_options[];    /* --site */
extern const GOptionEntry ns_results_options[]; /* --results */
extern const GOptionEntry ns_cache_options[];   /* --cache */
extern const GOptionEntry ns_format_options[];  /* --format text|json, for what is no run */
extern const GOptionEntry ns_report_options[];  /* --format and --output, for a run */

/* Returns the site of --site or NETSUITE_SITE, or an empty one. It lives until netsuite exits. */
const NsSiteFile *ns_option_site(GError **error);

/* Absolute, from the option, the environment, the site or the default, in that order. The caller frees them.
 */
char *ns_option_results(const NsSiteFile *site);
char *ns_option_cache(const NsSiteFile *site);

/* For ns_format_options: tells whether JSON was asked for. */
gboolean ns_option_json(gboolean *json, GError **error);

/* Colour only on a terminal, and not under NO_COLOR. */
NsReportStyle ns_style_for(FILE *stream);

/* For ns_report_options. Check before the work, so that a mistake costs nothing; write after it. */
gboolean ns_reports_check(gboolean plan, GError **error);
gboolean ns_reports_want_trends(void);
gboolean ns_reports_write(const NsRun *run, gboolean plan, GError **error);

/* For a command with a text of its own: whether stdout is to carry this format, and the --output files alone.
 */
gboolean ns_reports_show(const char *format);
gboolean ns_reports_write_files(const NsRun *run, GError **error);
