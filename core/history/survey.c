#include "history/survey.h"

#include "history/accept.h"
#include "history/trends.h"
#include "store/store.h"
#include "util/array.h"
#include "util/words.h"

#include <string.h>

static void survey_clear(gpointer data)
{
    NsSurvey *survey = data;

    g_array_unref(survey->runs);
    g_array_unref(survey->trends);
}

static NsSurveyedRun survey_run(NsIndex *index, NsIndexed *run, GPtrArray *notes)
{
    g_autofree char *folder = ns_index_folder(index, run);
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) accepted = ns_accepted_read(folder, &error);
    const NsAccepted *last = accepted ? ns_value_at(accepted, accepted->len - 1, sizeof *last) : NULL;

    if (!accepted)
        ns_words_add(notes, error->message);
    return (NsSurveyedRun){g_intern_string(ns_indexed_id(run)), *ns_index_summary(index, run),
                           last ? last->user : NULL, last ? last->reason : NULL};
}

/* Returns the latest runs of a series that is in the scope, and names it in survey; otherwise NULL. */
static GPtrArray *window_in_scope(NsIndex *index, const GPtrArray *series, const NsSurveyScope *scope,
                                  NsSurvey *survey)
{
    g_autofree char *folder = ns_index_folder(index, series->pdata[0]);
    g_autoptr(NsRun) header = ns_store_peek(folder, NULL);

    if (!header || (scope->suite && strcmp(scope->suite, header->suite) != 0))
        return NULL;
    survey->suite = g_intern_string(header->suite);
    survey->site = g_intern_string(header->site);

    g_autoptr(GPtrArray) window = ns_trends_window(index, series, NULL, scope->runs);
    return window->len ? g_steal_pointer(&window) : NULL;
}

GArray *ns_survey(const char *results, const NsSurveyScope *scope, GPtrArray *notes)
{
    g_autoptr(NsIndex) index = ns_index_open(results, NULL);
    GArray *surveys = g_array_new(FALSE, FALSE, sizeof(NsSurvey));

    g_array_set_clear_func(surveys, survey_clear);
    NS_EACH (const GPtrArray, series, ns_index_all_series(index)) {
        NsSurvey survey = {.stored = series->len};
        g_autoptr(GPtrArray) window = window_in_scope(index, series, scope, &survey);

        if (!window)
            continue;
        survey.runs = g_array_sized_new(FALSE, FALSE, sizeof(NsSurveyedRun), window->len);
        for (guint i = window->len; i-- > 0;) {
            const NsSurveyedRun run = survey_run(index, window->pdata[i], notes);

            g_array_append_val(survey.runs, run);
        }
        survey.trends = ns_trends_of(index, window, scope->patterns);
        g_array_append_val(surveys, survey);
    }
    ns_index_name_damage(index, notes);
    return surveys;
}

GPtrArray *ns_survey_latest(const char *results, const NsSurveyScope *scope, GPtrArray *notes)
{
    g_autoptr(NsIndex) index = ns_index_open(results, NULL);
    g_autoptr(GPtrArray) window = NULL;
    GPtrArray *folders = ns_words_new();

    NS_EACH (const GPtrArray, series, ns_index_all_series(index))
        if ((window = window_in_scope(index, series, scope, &(NsSurvey){0})))
            break;
    NS_EACH (NsIndexed, run, window) {
        g_ptr_array_add(folders, ns_index_folder(index, run));
        if (survey_run(index, run, notes).accepted_by)
            break;
    }
    ns_index_name_damage(index, notes);
    return folders;
}
