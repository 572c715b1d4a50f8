/* The runner's JSON lines; docs/runner.md describes them. */
#include "extract/reading.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

#define RECORD_START "{\"netsuite\":"

typedef struct {
    guint starts, ends;
} Counts;

static void read_start(NsReading *reading, const json_t *record)
{
    const NsEvidence *evidence = reading->evidence;
    const gint64 ranks = ns_json_get_integer(record, "ranks", 0);
    const size_t hosts = json_array_size(json_object_get(record, "hosts"));

    if (ranks != evidence->tasks)
        ns_reading_mislaunched(reading, ranks > 0 ? evidence->tasks / (guint)MIN(ranks, G_MAXINT) : 0);
    else if (hosts < evidence->nodes)
        ns_reading_fault(
            reading, NS_FAULT_MISLAUNCHED, NS_CAUSE_RESOURCES,
            "the tasks landed on %zu host%s and not on %u, so this did not measure the network between them",
            hosts, ns_plural(hosts), evidence->nodes);
}

static void read_metric(NsReading *reading, const json_t *record)
{
    const char *name = ns_json_get_text(record, "name");
    const NsMetric *known =
        name ? ns_metrics_find(reading->evidence->planned->benchmark->metrics, name, NS_NO_SIZE, NULL) : NULL;
    const gint64 size = ns_json_get_integer(record, "size", NS_NO_SIZE);

    if (!known) {
        ns_reading_fault(reading, NS_FAULT_INCOMPLETE, NS_CAUSE_OUTPUT,
                         "the runner gave the unknown metric '%.100s'", name ? name : "");
        return;
    }

    NsMetric row = *known;
    char value[G_ASCII_DTOSTR_BUF_SIZE];
    row.size = MAX(size, NS_NO_SIZE);
    row.device = ns_json_get_interned(record, "device");
    ns_reading_add_text(reading, row,
                        g_ascii_dtostr(value, sizeof value, ns_json_get_number(record, "value", NAN)));
}

static void read_error(NsReading *reading, const json_t *record)
{
    static const struct {
        const char *name;
        NsFaultWeight weight;
        NsCause cause;
    } causes[] = {
        {"validation", NS_FAULT_CORRUPT, NS_CAUSE_VALIDATION},
        {"absent", NS_FAULT_ABSENT, NS_CAUSE_RESOURCES},
        {"resources", NS_FAULT_REPORTED, NS_CAUSE_RESOURCES},
        {"timeout", NS_FAULT_REPORTED, NS_CAUSE_TIMEOUT},
        {NULL, NS_FAULT_REPORTED, NS_CAUSE_CRASH},
    };
    const char *host = ns_json_get_text(record, "host"), *text = ns_json_get_text(record, "text");
    size_t i = 0;

    while (causes[i].name && g_strcmp0(causes[i].name, ns_json_get_text(record, "cause")) != 0)
        i++;
    /* Skips that read alike are reported once, with all of their hosts. */
    if (causes[i].weight == NS_FAULT_ABSENT && reading->evidence->planned->test->optional)
        host = NULL;
    ns_reading_fault(reading, causes[i].weight, causes[i].cause, "%s%s%s", host ? host : "", host ? ": " : "",
                     text ? text : "the runner failed");
}

static void keep_detail(NsReading *reading, json_t *record)
{
    if (!reading->attempt->details)
        reading->attempt->details = json_array();
    json_object_del(record, "netsuite");
    json_array_append(reading->attempt->details, record);
}

static void read_record(NsReading *reading, json_t *record, Counts *counts)
{
    const char *type = ns_json_get_text(record, "type");

    if (!type || ns_json_get_integer(record, "netsuite", 0) != NSR_PROTOCOL) {
        ns_reading_fault(reading, NS_FAULT_INCOMPLETE, NS_CAUSE_OUTPUT,
                         "a line of the runner's output is damaged, or is from another release");
    } else if (strcmp(type, "start") == 0) {
        counts->starts++;
        read_start(reading, record);
    } else if (strcmp(type, "metric") == 0) {
        read_metric(reading, record);
    } else if (strcmp(type, "end") == 0) {
        counts->ends++;
    } else {
        if (strcmp(type, "error") == 0)
            read_error(reading, record);
        keep_detail(reading, record);
    }
}

void ns_read_records(NsReading *reading)
{
    Counts counts = {0};

    for (const char *at = reading->out; (at = strstr(at, RECORD_START));) {
        const size_t length = strcspn(at, "\n");
        g_autoptr(json_t) record = json_loadb(at, length, 0, NULL);

        read_record(reading, record, &counts);
        at += length;
    }
    if (counts.starts > 1)
        ns_reading_mislaunched(reading, counts.starts);
    else if (counts.starts != 1 || counts.ends != 1)
        ns_reading_fault(reading, NS_FAULT_INCOMPLETE, NS_CAUSE_OUTPUT,
                         "the runner's output has no %s record", counts.starts ? "end" : "start");
}
