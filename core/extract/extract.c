#include "extract/reading.h"
#include "util/array.h"
#include "util/text.h"
#include "util/units.h"

#include <string.h>

enum { MAX_LINE = 1 << 20 };

void ns_reading_fault(NsReading *reading, NsFaultWeight weight, NsCause cause, const char *format, ...)
{
    va_list args;

    if (weight <= reading->weight)
        return;
    g_free(reading->message);
    va_start(args, format);
    reading->message = g_strdup_vprintf(format, args);
    va_end(args);
    reading->weight = weight;
    reading->cause = cause;
}

static gboolean may_be_negative(const NsMetric *row)
{
    NsUnit unit;

    return !ns_unit_parse(row->unit, &unit, NULL) || unit.kind == NS_UNIT_NONE ||
           unit.kind == NS_UNIT_PERCENT || unit.kind == NS_UNIT_OTHER;
}

gboolean ns_reading_parse_value(NsReading *reading, NsMetric *row, const char *text)
{
    if (ns_number_parse(text, &row->value) && (row->value >= 0 || may_be_negative(row)))
        return TRUE;

    g_autofree char *label = ns_metric_label(row);
    ns_reading_fault(reading, NS_FAULT_INCOMPLETE, NS_CAUSE_OUTPUT,
                     "%s reads '%.40s', which is no measurement", label, text);
    return FALSE;
}

void ns_reading_add(NsReading *reading, const NsMetric *row)
{
    GArray *metrics = reading->attempt->metrics;

    if (metrics->len < NS_MAX_ROWS)
        g_array_append_val(metrics, *row);
    else
        ns_reading_fault(reading, NS_FAULT_INCOMPLETE, NS_CAUSE_OUTPUT, "the output has more than %d rows",
                         NS_MAX_ROWS);
}

void ns_reading_add_text(NsReading *reading, NsMetric row, const char *text)
{
    if (ns_reading_parse_value(reading, &row, text))
        ns_reading_add(reading, &row);
}

void ns_reading_mislaunched(NsReading *reading, guint worlds)
{
    const NsEvidence *evidence = reading->evidence;

    ns_reading_fault(reading, NS_FAULT_MISLAUNCHED, NS_CAUSE_LAUNCH,
                     "the %u tasks started as %s programs and not as one MPI job, so the launcher does not "
                     "fit the MPI library; %s",
                     evidence->tasks, worlds == evidence->tasks ? "that many separate" : "separate",
                     evidence->launch_advice);
}

char *ns_next_line(const char **text)
{
    const size_t length = strcspn(*text, "\n");
    char *line = **text ? g_strstrip(g_strndup(*text, MIN(length, MAX_LINE))) : NULL;

    *text += length + ((*text)[length] == '\n');
    return line;
}

static gboolean has_row(const GArray *metrics, const char *name, gint64 size)
{
    NS_EACH_VALUE (const NsMetric, metric, metrics)
        if (metric->name == name && (size == NS_NO_SIZE || metric->size == size))
            return TRUE;
    return FALSE;
}

/* The main metric is due at every size that was asked for. */
static void check_complete(NsReading *reading)
{
    const NsPlanned *planned = reading->evidence->planned;
    NsMetric wanted = {.name = planned->benchmark->main_metric, .size = planned->sizes.from};

    while (wanted.name) {
        if (!has_row(reading->attempt->metrics, wanted.name, wanted.size)) {
            g_autofree char *label = ns_metric_label(&wanted);

            ns_reading_fault(reading, NS_FAULT_INCOMPLETE, NS_CAUSE_OUTPUT, "the output gives no %s", label);
            return;
        }
        wanted.size = ns_size_range_next(&planned->sizes, wanted.size);
        if (wanted.size == NS_NO_SIZE)
            return;
    }
}

static void check_tasks_done(NsReading *reading)
{
    guint done = 0;

    for (const char *at = reading->err; (at = strstr(at, NS_TASK_DONE)); at++)
        done++;
    if (done < reading->evidence->tasks)
        ns_reading_fault(reading, NS_FAULT_ENDED, NS_CAUSE_CRASH,
                         "the launcher ended with status 0, but only %u of %u tasks finished", done,
                         reading->evidence->tasks);
}

/* Returns NULL if the stream can be read as it is, and otherwise a copy with spaces for its NULs. */
static char *without_nuls(const GString *stream)
{
    if (!memchr(stream->str, '\0', stream->len))
        return NULL;

    char *copy = g_malloc(stream->len + 1);
    for (gsize i = 0; i < stream->len; i++)
        copy[i] = stream->str[i] ? stream->str[i] : ' ';
    copy[stream->len] = '\0';
    return copy;
}

static void read_output(NsReading *reading)
{
    const NsEvidence *evidence = reading->evidence;
    const NsKind kind = evidence->planned->test->kind;

    if (kind == NS_KIND_OSU)
        ns_read_osu(reading);
    else if (kind == NS_KIND_BUILTIN)
        ns_read_records(reading);
    if (!evidence->partial) {
        check_complete(reading);
        ns_read_patterns(reading);
    }
}

void ns_extract(const NsEvidence *evidence, NsAttempt *attempt)
{
    const NsOutcome *outcome = evidence->outcome;
    g_autofree char *out = outcome->end == NS_END_FLOODED ? NULL : without_nuls(outcome->output[NS_STDOUT]);
    g_autofree char *err = outcome->end == NS_END_FLOODED ? NULL : without_nuls(outcome->output[NS_STDERR]);
    NsReading reading = {.evidence = evidence,
                         .out = out ? out : outcome->output[NS_STDOUT]->str,
                         .err = err ? err : outcome->output[NS_STDERR]->str,
                         .attempt = attempt};

    if (outcome->end != NS_END_FLOODED)
        read_output(&reading);
    if (!ns_outcome_ok(outcome))
        ns_read_ending(&reading);
    else if (evidence->counts_tasks)
        check_tasks_done(&reading);

    g_autofree char *message = reading.message;
    if (!message)
        return;

    g_autofree char *redacted = ns_text_redact(message);
    g_autofree char *printable = ns_text_printable(redacted, -1);
    ns_attempt_blame(attempt, reading.cause, "%s", printable);
    if (reading.weight == NS_FAULT_ABSENT && evidence->planned->test->optional)
        attempt->status = NS_SKIP;
}
