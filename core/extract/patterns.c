/* A test's `metrics` and `require`. They search stdout and, if that has no match, stderr. */
#include "extract/reading.h"
#include "util/array.h"
#include "util/units.h"

#include <string.h>

enum { STEPS_BETWEEN_CLOCKS = 64, HEAP_KIB = 16 * 1024, MAX_GROUP = 100 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(pcre2_match_data, pcre2_match_data_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(pcre2_match_context, pcre2_match_context_free)

typedef struct {
    NsReading *reading;
    pcre2_match_context *context;
    gint64 deadline; /* for all of a case's regexes together */
    guint steps;
} Search;

/* One row's matches so far. */
typedef struct {
    NsMetric row;
    guint count;
} Tally;

/* PCRE2's own limit counts afresh from each starting point, so it does not bound a search of long output. */
static int check_clock(pcre2_callout_block *block G_GNUC_UNUSED, void *data)
{
    Search *search = data;

    return ++search->steps % STEPS_BETWEEN_CLOCKS == 0 && g_get_monotonic_time() > search->deadline
               ? PCRE2_ERROR_CALLOUT
               : 0;
}

/* Finds the next match from *offset, and moves that past it. */
static gboolean find_next(Search *search, const NsPattern *pattern, const char *text, size_t length,
                          size_t *offset, pcre2_match_data *match)
{
    const int found = *offset > length ? PCRE2_ERROR_NOMATCH
                                       : pcre2_match(pattern->code, (PCRE2_SPTR)text, length, *offset, 0,
                                                     match, search->context);

    if (found < 0 && found != PCRE2_ERROR_NOMATCH)
        ns_reading_fault(
            search->reading, NS_FAULT_INCOMPLETE, NS_CAUSE_OUTPUT,
            "the regex '%.200s' passed the limit of work (%d s); anchor it with ^, and do not nest repeats",
            pattern->regex, NS_REGEX_SECONDS);
    if (found < 0)
        return FALSE;

    /* A match of no length, as of a lookahead, must not be found again. */
    const PCRE2_SIZE *span = pcre2_get_ovector_pointer(match);
    *offset = MAX(span[1] + (span[1] == span[0]), *offset + 1);
    return TRUE;
}

/* The caller frees it. */
static char *group_text(const char *text, pcre2_match_data *match, int group)
{
    const PCRE2_SIZE *span = pcre2_get_ovector_pointer(match) + 2 * (size_t)group;

    return span[0] == PCRE2_UNSET || span[1] < span[0]
               ? g_strdup("")
               : g_strstrip(g_strndup(text + span[0], MIN(span[1] - span[0], MAX_GROUP)));
}

static void tally_value(Tally *tally, NsPick pick, double value)
{
    double *kept = &tally->row.value;

    if (tally->count++ == 0 || pick == NS_PICK_LAST)
        *kept = value;
    else if (pick == NS_PICK_MIN)
        *kept = MIN(*kept, value);
    else if (pick == NS_PICK_MAX)
        *kept = MAX(*kept, value);
    else if (pick == NS_PICK_MEAN)
        *kept += value / tally->count - *kept / tally->count;
}

static gboolean take_match(NsReading *reading, const NsPattern *pattern, const char *text,
                           pcre2_match_data *match, GArray *tallies)
{
    g_autofree char *value = group_text(text, match, pattern->value_group);
    g_autofree char *size = pattern->size_group >= 0 ? group_text(text, match, pattern->size_group) : NULL;
    g_autoptr(GError) error = NULL;
    NsMetric row = pattern->metric;
    Tally *tally = NULL;

    row.size = reading->evidence->planned->result->spec.size;
    if (size && !ns_size_parse(size, &row.size, &error)) {
        ns_reading_fault(reading, NS_FAULT_INCOMPLETE, NS_CAUSE_OUTPUT, "the size of %s: %s", row.name,
                         error->message);
        return FALSE;
    }
    if (!ns_reading_parse_value(reading, &row, value))
        return FALSE;
    NS_EACH_VALUE (Tally, earlier, tallies)
        if (earlier->row.size == row.size)
            tally = earlier;
    if (!tally) {
        const Tally fresh = {row, 0};

        g_array_append_val(tallies, fresh);
        tally = &g_array_index(tallies, Tally, tallies->len - 1);
    }
    tally_value(tally, pattern->pick, row.value);
    return tallies->len <= NS_MAX_ROWS;
}

static void read_metric(Search *search, const NsPattern *pattern)
{
    NsReading *reading = search->reading;
    g_autoptr(pcre2_match_data) match = pcre2_match_data_create_from_pattern(pattern->code, NULL);
    g_autoptr(GArray) tallies = g_array_new(FALSE, FALSE, sizeof(Tally));
    const char *const streams[] = {reading->out, reading->err};

    for (size_t i = 0; i < G_N_ELEMENTS(streams) && tallies->len == 0; i++) {
        const size_t length = strlen(streams[i]);

        for (size_t offset = 0; find_next(search, pattern, streams[i], length, &offset, match);)
            if (!take_match(reading, pattern, streams[i], match, tallies))
                break;
    }
    if (tallies->len == 0)
        ns_reading_fault(reading, NS_FAULT_INCOMPLETE, NS_CAUSE_OUTPUT,
                         "the output gives no %s: nothing matches '%.200s'", pattern->metric.name,
                         pattern->regex);
    NS_EACH_VALUE (const Tally, tally, tallies) {
        const gboolean one_each = tally->count == reading->evidence->tasks;

        if (tally->count > 1 && pattern->pick == NS_PICK_ONLY)
            ns_reading_fault(reading, NS_FAULT_INCOMPLETE, NS_CAUSE_OUTPUT,
                             "%s matches %u times; choose with 'pick': first, last, min, max or mean%s%s",
                             pattern->metric.name, tally->count,
                             one_each ? ". If only one task should print it, " : "",
                             one_each ? reading->evidence->launch_advice : "");
        else
            ns_reading_add(reading, &tally->row);
    }
}

static void check_required(Search *search, const NsPattern *pattern)
{
    NsReading *reading = search->reading;
    g_autoptr(pcre2_match_data) match = pcre2_match_data_create_from_pattern(pattern->code, NULL);

    if (!find_next(search, pattern, reading->out, strlen(reading->out), &(size_t){0}, match) &&
        !find_next(search, pattern, reading->err, strlen(reading->err), &(size_t){0}, match))
        ns_reading_fault(reading, NS_FAULT_INCOMPLETE, NS_CAUSE_OUTPUT,
                         "the output does not match the required '%.200s'", pattern->regex);
}

void ns_read_patterns(NsReading *reading)
{
    const NsTest *test = reading->evidence->planned->test;
    g_autoptr(pcre2_match_context) context = pcre2_match_context_create(NULL);
    Search search = {reading, context, g_get_monotonic_time() + NS_REGEX_SECONDS * G_USEC_PER_SEC, 0};

    pcre2_set_callout(context, check_clock, &search);
    pcre2_set_heap_limit(context, HEAP_KIB);
    NS_EACH_VALUE (const NsPattern, pattern, test->required)
        check_required(&search, pattern);
    NS_EACH_VALUE (const NsPattern, pattern, test->patterns)
        read_metric(&search, pattern);
}
