#include "progress.h"

#include "options.h"
#include "util/text.h"
#include "util/units.h"

#include <math.h>

static struct {
    guint total, done;
    guint launched;     /* of the done ones: the others took no time */
    gint64 began, last; /* when the first case started and the latest ended */
    const char *current;
    guint ticker;
    gboolean live; /* a transient line is on the screen */
} state;

static void clear_live_line(void)
{
    if (state.live)
        fputs("\r\033[K", stderr);
    state.live = FALSE;
}

static void show_live_line(const char *line)
{
    const guint columns = ns_style_for(stderr).columns;

    if (columns == 0)
        return;

    g_autofree char *printable = g_strdelimit(ns_text_printable(line, -1), "\n\t", ' ');
    g_autofree char *fitted =
        g_utf8_substring(printable, 0, MIN(g_utf8_strlen(printable, -1), (glong)columns - 1));
    fprintf(stderr, "\r%s\033[K", fitted);
    state.live = TRUE;
}

static NsShortText whole_seconds(gint64 microseconds)
{
    return ns_duration_text(floor((double)microseconds / G_USEC_PER_SEC));
}

static gboolean show_status(gpointer data G_GNUC_UNUSED)
{
    const gint64 now = g_get_monotonic_time();
    g_autoptr(GString) line = g_string_new(NULL);

    g_string_printf(line, "[%u/%u] %s", state.done, state.total, whole_seconds(now - state.began).text);
    if (state.launched) {
        const gint64 left =
            (state.last - state.began) / state.launched * (state.total - state.done) - (now - state.last);

        g_string_append_printf(line, ", about %s left", whole_seconds(MAX(left, G_USEC_PER_SEC)).text);
    }
    g_string_append_printf(line, "  %s", state.current ? state.current : "");
    show_live_line(line->str);
    return G_SOURCE_CONTINUE;
}

static void say(const char *line, gboolean transient, void *data G_GNUC_UNUSED)
{
    if (transient) {
        show_live_line(line);
        return;
    }

    g_autofree char *printable = ns_text_printable(line, -1);
    clear_live_line();
    fprintf(stderr, "%s\n", printable);
}

static void begin(guint cases, void *data G_GNUC_UNUSED)
{
    state.total = cases;
    state.began = g_get_monotonic_time();
    if (ns_style_for(stderr).columns)
        state.ticker = g_timeout_add_seconds(1, show_status, NULL);
}

static void started(const NsResult *result, void *data G_GNUC_UNUSED)
{
    state.current = result->spec.id;
    if (state.ticker)
        show_status(NULL);
}

static void finished(const NsResult *result, void *data G_GNUC_UNUSED)
{
    const NsReportStyle style = ns_style_for(stderr);
    const NsAttempt *last = ns_result_last(result);
    g_autofree char *line = ns_report_case_line(result, &style);
    const int digits = g_snprintf(NULL, 0, "%u", state.total);

    state.done++;
    state.launched += last && last->argv;
    state.last = g_get_monotonic_time();
    clear_live_line();
    fprintf(stderr, "[%*u/%u] %s\n", digits, state.done, state.total, line);
}

const NsObserver ns_progress = {.say = say, .begin = begin, .started = started, .finished = finished};

void ns_progress_end(void)
{
    g_clear_handle_id(&state.ticker, g_source_remove);
    clear_live_line();
}
