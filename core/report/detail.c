#include "report/detail.h"

#include "util/array.h"
#include "util/text.h"
#include "util/words.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { GIST_ROWS = 3, ATTEMPT_ROWS = 4 };

static void field_clear(gpointer data)
{
    g_free(((NsField *)data)->text);
}

GArray *ns_fields_new(void)
{
    GArray *fields = g_array_new(FALSE, FALSE, sizeof(NsField));

    g_array_set_clear_func(fields, field_clear);
    return fields;
}

void ns_fields_take(GArray *fields, const char *label, char *text)
{
    const NsField field = {label, text};

    if (text && *text)
        g_array_append_val(fields, field);
    else
        g_free(text);
}

gboolean ns_field_alarming(const NsField *field)
{
    return strcmp(field->label, "warning") == 0 || strcmp(field->label, "untested") == 0;
}

NsTone ns_status_tone(NsStatus status)
{
    static const NsTone tones[NS_STATUSES] = {NS_TONE_GOOD, NS_TONE_BAD, NS_TONE_WARN, NS_TONE_FAINT};

    return tones[status];
}

static void append_figure(GString *text, const NsRow *row, gboolean named)
{
    const NsMetric *metric = &row->metric;
    g_autofree char *label = ns_metric_label(metric);
    g_autofree char *bounds = ns_bounds_text(row->min, row->max, metric->unit);

    if (named)
        g_string_append_printf(text, "%s ", metric->name);
    g_string_append(text, ns_quantity_text(metric->value, metric->unit).text);
    g_string_append(text, label + strlen(metric->name));
    if (*bounds)
        g_string_append_printf(text, " (%s%s)", row->state == NS_ROW_WARNED ? "warning: " : "", bounds);
}

/* Returns the last row of the first row's metric and device: the other end of a sweep, if there is one. */
static const NsRow *end_of_sweep(const GArray *rows)
{
    const NsRow *first = &g_array_index(rows, NsRow, 0), *last = NULL;

    NS_EACH_VALUE (const NsRow, row, rows)
        if (row != first && row->metric.name == first->metric.name &&
            row->metric.device == first->metric.device)
            last = row;
    return last;
}

char *ns_case_gist(const NsResult *result, const GArray *rows)
{
    if (result->status != NS_PASS || rows->len == 0)
        return g_strdup(result->message ? result->message : "");

    const NsRow *end = rows->len > GIST_ROWS ? end_of_sweep(rows) : NULL;
    const guint shown = end ? 1 : MIN(rows->len, GIST_ROWS);
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < shown; i++)
        append_figure(g_string_append(text, i ? ", " : ""), &g_array_index(rows, NsRow, i), TRUE);
    if (end)
        append_figure(g_string_append(text, " to "), end, FALSE);
    else if (shown < rows->len)
        g_string_append_printf(text, " and %u more", rows->len - shown);
    return g_string_free(text, FALSE);
}

static gboolean misses(const NsMetric *metric, const NsRow *row)
{
    return metric && (metric->value < row->min || metric->value > row->max);
}

static gboolean ever_missed(const NsResult *result, const NsRow *row, guint index)
{
    NS_EACH (const NsAttempt, attempt, result->attempts)
        if (attempt->status == NS_PASS &&
            misses(ns_metrics_find_like(attempt->metrics, &row->metric, index), row))
            return TRUE;
    return FALSE;
}

gboolean ns_case_ever_missed(const NsResult *result)
{
    g_autoptr(GArray) rows = ns_rows_of(result);

    NS_EACH_VALUE (const NsRow, row, rows)
        if (ever_missed(result, row, row_index))
            return TRUE;
    return FALSE;
}

/* "latency at 8 B: 19.2 us (miss), 12.1 us, 12 us" */
static char *describe_attempts(const NsResult *result, const NsRow *row, guint index)
{
    g_autofree char *label = ns_metric_label(&row->metric);
    GString *text = g_string_new(label);

    NS_EACH (const NsAttempt, attempt, result->attempts) {
        const NsMetric *metric =
            attempt->status == NS_PASS ? ns_metrics_find_like(attempt->metrics, &row->metric, index) : NULL;

        g_string_append(text, attempt_index ? ", " : ": ");
        g_string_append(text, metric ? ns_quantity_text(metric->value, metric->unit).text : "none");
        if (misses(metric, row))
            g_string_append(text, attempt->shared ? " (miss, beside other cases)" : " (miss)");
    }
    return g_string_free(text, FALSE);
}

void ns_case_add_attempts(GArray *fields, const NsResult *result, const GArray *rows)
{
    guint shown = 0;

    if (result->attempts->len < 2)
        return;
    NS_EACH_VALUE (const NsRow, row, rows)
        if (ever_missed(result, row, row_index) && shown++ < ATTEMPT_ROWS)
            ns_fields_take(fields, "attempts", describe_attempts(result, row, row_index));
    if (shown > ATTEMPT_ROWS)
        ns_fields_take(fields, "attempts", g_strdup_printf("and %u more with a miss", shown - ATTEMPT_ROWS));
    if (shown == 0 && rows->len > 0)
        ns_fields_take(fields, "attempts", describe_attempts(result, &g_array_index(rows, NsRow, 0), 0));
    NS_EACH (const NsAttempt, attempt, result->attempts)
        if (attempt->cause != NS_CAUSE_NONE)
            ns_fields_take(fields, "attempts",
                           g_strdup_printf("%u of %u, %s: %s", attempt_index + 1, result->attempts->len,
                                           ns_cause_names[attempt->cause],
                                           attempt->message ? attempt->message : ""));
}

void ns_case_add_evidence(GArray *fields, const NsRun *run, const NsResult *result, const GArray *rows)
{
    const NsAttempt *last = ns_result_last(result);

    ns_case_add_attempts(fields, result, rows);
    for (guint stream = 0; stream < 2; stream++)
        ns_fields_take(fields, "log", ns_attempt_log(run, last, stream));
    ns_fields_take(fields, "repeat", ns_attempt_command(last));
}

static gboolean warned(const NsResult *result)
{
    NS_EACH_VALUE (const NsCheck, check, result->checks)
        if (check->warn && !check->ok)
            return TRUE;
    return FALSE;
}

void ns_case_add_warnings(GArray *fields, const NsResult *result)
{
    if (result->status == NS_PASS && warned(result))
        ns_fields_take(fields, "warning", g_strdup(result->message));
    NS_EACH_VALUE (const NsCheck, check, result->checks) {
        g_autofree char *text = check->warn && !check->ok ? ns_check_describe(check) : NULL;

        if (text && !(result->message && strstr(result->message, text)))
            ns_fields_take(fields, "warning", g_steal_pointer(&text));
    }
}

void ns_case_add_notes(GArray *fields, const NsResult *result)
{
    const NsAttempt *last = ns_result_last(result);

    if (result->status == NS_PASS && !warned(result))
        ns_fields_take(fields, "note", g_strdup(result->message));
    for (size_t i = 0; last && i < json_array_size(last->details); i++) {
        const json_t *record = json_array_get(last->details, i);

        if (ns_record_is(record, "note"))
            ns_fields_take(fields, "note", g_strdup(ns_json_get_text(record, "text")));
    }
}

/* Returns the end of a regular file as printable text, starting at a line's start where it can; or NULL. */
static char *read_end(const char *path, gsize bytes)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    g_autofree char *block = g_malloc(bytes);
    struct stat file;
    ssize_t got = -1;

    if (fd < 0)
        return NULL;
    if (fstat(fd, &file) == 0 && S_ISREG(file.st_mode))
        got = pread(fd, block, bytes, MAX(0, file.st_size - (off_t)bytes));
    close(fd);
    if (got <= 0)
        return NULL;

    /* A program on a pseudo-terminal ends its lines in CR LF. */
    for (char *at = block; (at = memmem(at, block + got - at, "\r\n", 2));)
        *at = ' ';

    const char *cut = file.st_size > got ? memchr(block, '\n', got - 1) : NULL;
    const char *start = cut ? cut + 1 : block;
    g_autofree char *printable = ns_text_printable(start, block + got - start);
    return g_strchomp(ns_text_redact(printable));
}

static char *last_lines(const char *text, guint lines)
{
    const char *start = text + strlen(text);

    for (; start > text; start--)
        if (start[-1] == '\n' && --lines == 0)
            break;
    return g_strdup(start);
}

/* What the runner's records say is in the case's message and figures already. Consumes text. */
static char *without_records(char *text)
{
    g_autofree char *whole = text;
    g_auto(GStrv) lines = g_strsplit(whole, "\n", 0);
    GString *rest = g_string_new(NULL);

    for (char **line = lines; *line; line++)
        if (!g_str_has_suffix(g_strchomp(*line), "}"))
            g_string_append_printf(rest, "%s\n", *line);
    return g_strchomp(g_string_free(rest, FALSE));
}

void ns_case_add_log_ends(GArray *fields, const NsRun *run, const NsResult *result, guint lines, gsize bytes)
{
    for (guint stream = 0; stream < 2; stream++) {
        g_autofree char *path = ns_attempt_log(run, ns_result_last(result), stream);
        g_autofree char *end = path ? read_end(path, bytes) : NULL;

        if (end && stream == 0 && result->spec.kind == NS_KIND_BUILTIN)
            end = without_records(end);
        if (end && *end)
            ns_fields_take(fields, stream ? "stderr" : "stdout", last_lines(end, lines));
    }
}

char *ns_attempt_command(const NsAttempt *attempt)
{
    if (!attempt || !attempt->argv)
        return NULL;
    if (attempt->repeat)
        return g_strdup(attempt->repeat);

    g_autofree char *folder =
        attempt->folder ? ns_words_quote((const char *[]){attempt->folder, NULL}) : NULL;
    g_autofree char *env = ns_words_quote(NS_WORDS(attempt->env));
    g_autofree char *argv = ns_words_quote(NS_WORDS(attempt->argv));
    g_autofree char *command = *env ? g_strconcat("env ", env, " ", argv, NULL) : g_steal_pointer(&argv);

    return folder ? g_strconcat("(cd ", folder, " && ", command, ")", NULL) : g_steal_pointer(&command);
}

char *ns_attempt_log(const NsRun *run, const NsAttempt *attempt, guint stream)
{
    const char *log = attempt ? attempt->logs[stream] : NULL;

    return log && run->folder ? g_build_filename(run->folder, log, NULL) : NULL;
}

double ns_case_seconds(const NsResult *result)
{
    double seconds = 0;

    NS_EACH (const NsAttempt, attempt, result->attempts)
        seconds += attempt->seconds;
    return seconds;
}

gboolean ns_case_shared_memory(const NsResult *result)
{
    const NsCase *spec = &result->spec;
    const guint hosts = ns_hostlist_count(ns_result_hosts(result));
    const gboolean verbs =
        spec->kind == NS_KIND_BUILTIN && spec->benchmark && g_str_has_prefix(spec->benchmark, "rdma-");

    return (result->status == NS_PASS || result->status == NS_FAIL) && spec->tasks > 1 &&
           (hosts ? hosts : spec->nodes) == 1 && !verbs;
}
