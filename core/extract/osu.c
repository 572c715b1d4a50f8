/* OSU's tables, read by their headers. */
#include "extract/reading.h"
#include "util/array.h"
#include "util/text.h"
#include "util/units.h"
#include "util/words.h"

#include <string.h>

enum { MAX_COLUMNS = 32 };

typedef struct {
    const NsMetric *metric; /* NULL for a column that is not kept */
    double factor;          /* from the header's unit to the metric's */
} Column;

typedef struct {
    Column columns[MAX_COLUMNS];
    guint count;
    int size, validation; /* their columns, or -1 */
    guint banners;
} Table;

/* Headers have single spaces inside, and are parted by more, or by the end of a unit. */
static GPtrArray *split_header(const char *line)
{
    GPtrArray *headers = ns_words_new();
    g_autoptr(GString) header = g_string_new(NULL);

    for (const char *at = line + strspn(line, "# \t"); headers->len < MAX_COLUMNS; at++) {
        const gboolean gap =
            *at == '\t' || (*at == ' ' && (at[1] == ' ' || g_str_has_suffix(header->str, "/s")));

        if (*at && !g_ascii_isspace(*at))
            g_string_append_c(header, *at);
        if (header->len && (!*at || gap || *at == ')' || ns_keyword_equal(header->str, "size"))) {
            ns_words_add(headers, header->str);
            g_string_truncate(header, 0);
        }
        if (!*at)
            break;
    }
    return headers;
}

static gboolean equal_without_spaces(const char *compact, const char *spaced)
{
    for (; *spaced; spaced++)
        if (*spaced != ' ' && g_ascii_tolower(*spaced) != g_ascii_tolower(*compact++))
            return FALSE;
    return *compact == '\0';
}

static Column match_column(const char *header)
{
    g_auto(GStrv) parts = g_strsplit_set(header, "()", 3);

    NS_EACH_VALUE (const NsColumn, known, ns_osu_columns()) {
        for (char **name = known->headers; *name; name++) {
            Column column = {&known->metric, 1};

            if (equal_without_spaces(parts[0], *name) &&
                (!parts[1] || ns_quantity_convert(1, parts[1], known->metric.unit, &column.factor, NULL)))
                return column;
        }
    }
    return (Column){0};
}

/* Leaves the table as it is unless the line names a column that is known. */
static void try_header(Table *table, const char *line)
{
    g_autoptr(GPtrArray) headers = split_header(line);
    Table found = {.count = headers->len, .size = -1, .validation = -1, .banners = table->banners};
    gboolean known = FALSE;

    NS_EACH (const char, header, headers) {
        found.columns[header_index] = match_column(header);
        known |= found.columns[header_index].metric != NULL;
        if (ns_keyword_equal(header, "size"))
            found.size = (int)header_index;
        if (ns_keyword_equal(header, "validation"))
            found.validation = (int)header_index;
    }
    if (known)
        *table = found;
}

static GPtrArray *split_row(const char *line)
{
    GPtrArray *cells = ns_words_new();

    while (*line && cells->len <= MAX_COLUMNS) {
        const size_t length = strcspn(line, " \t");

        g_ptr_array_add(cells, g_strndup(line, length));
        line += length + strspn(line + length, " \t");
    }
    return cells;
}

static gboolean is_number_like(const char *cell)
{
    static const char *const words[] = {"nan", "-nan", "inf", "-inf", NULL};
    double value = 0;

    return ns_number_parse(cell, &value) || ns_keyword_index(cell, words) >= 0;
}

/* verdict is NULL if the row has none. */
static void check_validation(NsReading *reading, const char *verdict, gint64 size)
{
    g_autofree char *label = ns_metric_label(&(NsMetric){.name = "the data", .size = size});

    if (verdict && g_ascii_strncasecmp(verdict, "fail", 4) == 0)
        ns_reading_fault(reading, NS_FAULT_CORRUPT, NS_CAUSE_VALIDATION,
                         "%s arrived corrupted, by OSU's own check", label);
    else if (reading->evidence->validated && (!verdict || g_ascii_strncasecmp(verdict, "pass", 4) != 0))
        ns_reading_fault(reading, NS_FAULT_INCOMPLETE, NS_CAUSE_OUTPUT,
                         "OSU was asked to check %s and did not; set 'validate: false' to do without", label);
}

static void read_row(NsReading *reading, const Table *table, const GPtrArray *cells, const char *line)
{
    const NsPlanned *planned = reading->evidence->planned;
    const gboolean lacks_verdict = table->validation >= 0 && cells->len + 1 == table->count;
    gint64 size = NS_NO_SIZE;

    if ((cells->len != table->count && !lacks_verdict) ||
        (table->size >= 0 &&
         !ns_size_parse(ns_pointer_at(cells, table->size) ? cells->pdata[table->size] : "", &size, NULL))) {
        ns_reading_fault(reading, NS_FAULT_INCOMPLETE, NS_CAUSE_OUTPUT,
                         "the row '%.100s' does not fit the table's %u columns", line, table->count);
        return;
    }
    /* The atomics have one row, whose size differs from release to release. */
    if (planned->sizes.from == NS_NO_SIZE)
        size = NS_NO_SIZE;
    check_validation(reading,
                     table->validation >= 0 && !lacks_verdict ? cells->pdata[table->validation] : NULL, size);

    for (guint i = 0; i < table->count; i++) {
        const Column *column = &table->columns[i];
        const guint cell = i - (lacks_verdict && (int)i > table->validation);

        if (!column->metric)
            continue;

        NsMetric row = *column->metric;
        row.size = size;
        if (ns_metrics_find(reading->attempt->metrics, row.name, size, NULL)) {
            ns_reading_fault(reading, NS_FAULT_INCOMPLETE, NS_CAUSE_OUTPUT,
                             "the row '%.100s' repeats an earlier one", line);
        } else if (ns_reading_parse_value(reading, &row, cells->pdata[cell])) {
            row.value = ns_number_tidy(row.value * column->factor);
            ns_reading_add(reading, &row);
        }
    }
}

/* A device build names the device in its banner, like "# OSU MPI-CUDA Latency Test". */
static void check_banner(NsReading *reading, const char *line)
{
    const NsPlanned *planned = reading->evidence->planned;
    const char *variant = planned->result->spec.variant;
    g_autofree char *lower = g_ascii_strdown(line, -1);

    if (strcmp(variant, "cpu") != 0 && planned->benchmark->buffers != NS_BUFFERS_NONE &&
        !strstr(lower, variant))
        ns_reading_fault(reading, NS_FAULT_INCOMPLETE, NS_CAUSE_OUTPUT,
                         "the banner '%.100s' does not name %s, so these figures are for host memory", line,
                         variant);
}

static void check_summaries(NsReading *reading)
{
    static const char *const signs[] = {"FAILED:", "DATA VALIDATION ERROR"};

    for (size_t i = 0; i < 2 * G_N_ELEMENTS(signs); i++) {
        g_autofree char *line = ns_text_line_with(i % 2 ? reading->err : reading->out, signs[i / 2]);

        if (line && g_str_has_prefix(line, signs[i / 2]))
            ns_reading_fault(reading, NS_FAULT_CORRUPT, NS_CAUSE_VALIDATION,
                             "OSU's check of the data failed: %s", line);
    }
}

/* Each world of one rank complains of its size or, in multi_lat, prints a banner and hangs. */
static void check_worlds(NsReading *reading, guint banners)
{
    guint complaints = 0;

    for (const char *at = reading->err; (at = strstr(at, "This test requires")); at++)
        complaints++;
    if (banners > 1 || (complaints && ns_benchmark_accepts_tasks(reading->evidence->planned->benchmark,
                                                                 reading->evidence->tasks)))
        ns_reading_mislaunched(reading, MAX(banners, complaints));
}

void ns_read_osu(NsReading *reading)
{
    Table table = {0};
    const char *text = reading->out;

    for (char *next = NULL; reading->attempt->metrics->len < NS_MAX_ROWS && (next = ns_next_line(&text));) {
        g_autofree char *line = next;
        g_autoptr(GPtrArray) cells = split_row(line);

        if (g_str_has_prefix(line, "# OSU")) {
            table.banners++;
            check_banner(reading, line);
        } else if (table.count && cells->len && is_number_like(cells->pdata[0])) {
            read_row(reading, &table, cells, line);
        } else if (strchr(line, '(') || strchr(line, '/')) {
            try_header(&table, line);
        }
    }
    if (!table.banners)
        check_banner(reading, "");
    check_summaries(reading);
    check_worlds(reading, table.banners);
    if (reading->attempt->metrics->len && !g_str_has_suffix(reading->out, "\n"))
        ns_reading_fault(reading, NS_FAULT_INCOMPLETE, NS_CAUSE_OUTPUT,
                         "the table is cut off in its last line");
}
