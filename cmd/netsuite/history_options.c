#include "history_options.h"

#include "judge/judge.h"
#include "options.h"
#include "store/store.h"
#include "util/array.h"
#include "util/error.h"
#include "util/text.h"
#include "util/units.h"
#include "util/words.h"

#include <math.h>

static char *suite, **patterns, *tolerance_text;
static int runs = 20;

const GOptionEntry ns_scope_options[] = {
    {"suite", 0, 0, G_OPTION_ARG_FILENAME, &suite, "Only runs of the suite with this name", "NAME"},
    {"only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &patterns, "Only the cases that match; may be repeated",
     "PATTERN"},
    {"runs", 0, 0, G_OPTION_ARG_INT, &runs, "How many of the latest runs (default: 20)", "N"},
    {0},
};

const GOptionEntry ns_tolerance_options[] = {
    {"tolerance", 0, 0, G_OPTION_ARG_FILENAME, &tolerance_text,
     "The least change that counts (default: 6%, or more for a noisy figure)", "PERCENT"},
    {0},
};

gboolean ns_option_scope(NsSurveyScope *scope, GError **error)
{
    *scope = (NsSurveyScope){suite, NS_WORDS(patterns), runs};
    return runs > 0 || ns_fail(error, NS_ERROR_INPUT, "--runs %d: give a number of 1 or more", runs);
}

gboolean ns_option_tolerance(double *tolerance, GError **error)
{
    double percent = NAN;

    /* A bare 0.1 could be meant as a fraction or as a percentage. */
    if (tolerance_text && (!g_str_has_suffix(tolerance_text, "%") ||
                           !ns_quantity_parse(tolerance_text, "%", &percent, NULL) || percent < 0))
        return ns_fail(error, NS_ERROR_INPUT, "--tolerance %s: give a percentage, such as 10%%",
                       tolerance_text);
    *tolerance = percent / 100;
    return TRUE;
}

char *ns_history_command_start(gboolean *json, GError **error)
{
    const NsSiteFile *site = ns_option_json(json, error) ? ns_option_site(error) : NULL;

    return site ? ns_option_results(site) : NULL;
}

NsRun *ns_history_command_load(const char *results, const char *argument, GError **error)
{
    g_autofree char *folder = ns_store_find(results, argument, error);
    NsRun *run = folder ? ns_store_load(folder, error) : NULL;

    if (run)
        ns_judge_run(run);
    return run;
}

gboolean ns_history_command_no_runs(const char *results, const NsSurveyScope *scope, GError **error)
{
    if (scope->suite)
        return ns_fail(error, NS_ERROR_INPUT,
                       "%s holds no run of a suite named '%s'; `netsuite history` shows which it has",
                       results, scope->suite);
    return ns_fail(error, NS_ERROR_INPUT, "%s holds no whole run; name another results folder with --results",
                   results);
}

void ns_history_command_warn(const GPtrArray *notes)
{
    fflush(stdout);
    NS_EACH (const char, note, notes) {
        g_autofree char *text = ns_text_printable(note, -1);

        fprintf(stderr, "netsuite: %s\n", text);
    }
}
