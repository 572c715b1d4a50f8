#include "report/health.h"

#include "judge/details.h"
#include "judge/health.h"
#include "util/array.h"
#include "util/text.h"
#include "util/units.h"
#include "util/words.h"

#include <math.h>
#include <string.h>

static void append_bandwidth(GString *line, const NsResult *result)
{
    const char *memory = ns_json_get_text(ns_result_detail(result, "rail", NULL, NULL), "memory");
    double least = NAN, most = NAN;

    NS_EACH_VALUE (const NsMetric, metric, result->metrics) {
        if (strcmp(metric->name, "bandwidth") == 0) {
            least = fmin(least, metric->value);
            most = fmax(most, metric->value);
        }
    }
    if (!memory) {
        g_string_append(line, "passive checks only");
        return;
    }
    g_string_append_printf(line, "loopback %s", ns_quantity_text(least, "Gb/s").text);
    if (most > least)
        g_string_append_printf(line, " to %s", ns_quantity_text(most, "Gb/s").text);
    g_string_append_printf(line, " from %s memory", memory);
}

static void append_pkeys(GString *line, const NsResult *result)
{
    g_autoptr(GPtrArray) seen = ns_words_new();

    NS_EACH_VALUE (const NsMetric, metric, result->metrics) {
        g_auto(GStrv) pkeys =
            ns_json_get_words(ns_result_detail(result, "port", metric->device, NULL), "pkeys");

        for (char **pkey = pkeys; *pkey; pkey++) {
            if (g_ptr_array_find_with_equal_func(seen, *pkey, g_str_equal, NULL))
                continue;
            g_string_append_printf(line, "%s %s", seen->len ? "," : "; pkeys", *pkey);
            ns_words_add(seen, *pkey);
        }
    }
}

static void append_unread(GString *line, const NsResult *result, const char *name, const char *what)
{
    NS_EACH_VALUE (const NsMetric, metric, result->metrics)
        if (strcmp(metric->name, name) == 0)
            return;
    g_string_append_printf(line, "; sysfs shows no %s", what);
}

static void write_line(FILE *out, const char *heading, const char *text)
{
    g_autofree char *printable = ns_text_printable(text, -1);

    fprintf(out, "%s: %s\n", heading, printable);
}

void ns_health_write(FILE *out, const NsResult *result)
{
    g_autoptr(GArray) faults = ns_health_faults(result);

    NS_EACH_VALUE (const NsHealthFault, fault, faults)
        fprintf(out, "%s\n", fault->line);
    if (faults->len > 0)
        return;

    const guint devices =
        (guint)ns_json_get_integer(ns_result_detail(result, "node", NULL, NULL), "found", 0);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%u HCA%s; ", devices, ns_plural(devices));
    append_bandwidth(line, result);
    append_pkeys(line, result);
    append_unread(line, result, "pcie_speed", "PCIe link");
    append_unread(line, result, "errors", "error counters");
    if (result->attempts->len > 1)
        g_string_append(line, "; a first miss was not confirmed");
    write_line(out, "pass", line->str);
}

void ns_health_write_notes(FILE *out, const NsRun *run, const NsResult *result)
{
    const NsAttempt *last = ns_result_last(result);

    for (size_t i = 0; last && i < json_array_size(last->details); i++) {
        const json_t *record = json_array_get(last->details, i);
        const char *text = ns_json_get_text(record, "text");

        if (text && ns_record_is(record, "note"))
            write_line(out, "note", text);
    }
    NS_EACH (const char, note, run->notes)
        write_line(out, "note", note);
}
