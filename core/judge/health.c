#include "judge/health.h"

#include "judge/details.h"
#include "judge/floors.h"
#include "judge/judge.h"
#include "judge/placement.h"
#include "util/array.h"
#include "util/text.h"
#include "util/units.h"

#include <math.h>
#include <string.h>

typedef struct {
    const NsResult *result;
    const json_t *node;
    GArray *faults; /* NsHealthFault */
    GArray *checks; /* NsCheck; NULL if they are not wanted */
} Exam;

char *ns_health_line(const char *code, const char *text)
{
    g_autofree char *printable = g_strdelimit(ns_text_printable(text, -1), "\n\t", ' ');

    return g_strdup_printf("%s. FaultCode: %s", printable, code);
}

static NsCause cause_of(const char *code)
{
    if (strcmp(code, NS_NHC_CANNOT_RUN) == 0)
        return NS_CAUSE_RESOURCES;
    return strcmp(code, NS_NHC_WRONG_DATA) == 0 ? NS_CAUSE_VALIDATION : NS_CAUSE_THRESHOLD;
}

/* The line starts with the device, if there is one. */
G_GNUC_PRINTF(4, 5)
static NsHealthFault *add_fault(const Exam *exam, const char *code, const char *device, const char *format,
                                ...)
{
    g_autoptr(GString) text = g_string_new(device);
    va_list arguments;

    g_string_append(text, device ? ": " : "");
    va_start(arguments, format);
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);

    const NsHealthFault fault = {code, cause_of(code), g_intern_string(device),
                                 ns_health_line(code, text->str)};
    g_array_append_val(exam->faults, fault);
    return &g_array_index(exam->faults, NsHealthFault, exam->faults->len - 1);
}

static const char *text_of(const json_t *record, const char *key)
{
    const char *text = ns_json_get_text(record, key);

    return text ? text : "unknown";
}

static const json_t *detail(const Exam *exam, const char *type, const char *device)
{
    return ns_result_detail(exam->result, type, device, NULL);
}

static const NsMetric *row(const Exam *exam, const char *name, const char *device)
{
    NS_EACH_VALUE (const NsMetric, metric, exam->result->metrics)
        if (strcmp(metric->name, name) == 0 && g_strcmp0(metric->device, device) == 0)
            return metric;
    return NULL;
}

/* A row that is not there misses nothing. */
static gboolean misses(const Exam *exam, const NsMetric *metric, double min, double max)
{
    if (!metric)
        return FALSE;

    const NsCheck check = {.metric = *metric,
                           .kind = NS_LIMIT_FIXED,
                           .min = min,
                           .max = max,
                           .centre = NAN,
                           .ok = !(metric->value < min) && !(metric->value > max)};
    if (exam->checks)
        g_array_append_val(exam->checks, check);
    return !check.ok;
}

static void examine_hcas(const Exam *exam)
{
    const NsMetric *devices = row(exam, "devices", NULL);
    const double expected = ns_json_get_number(exam->node, "devices", 0);
    g_auto(GStrv) missing = ns_json_get_words(exam->node, "missing");

    for (char **name = missing; *name; name++)
        add_fault(exam, NS_NHC_HCA_MISSING, *name, "the HCA is missing");
    if (misses(exam, devices, MAX(expected, 1), NAN) && !missing[0]) {
        g_autoptr(GString) found = g_string_new(NULL);

        NS_EACH_VALUE (const NsMetric, metric, exam->result->metrics)
            if (strcmp(metric->name, "active") == 0 && metric->device)
                g_string_append_printf(found, "%s%s", found->len ? ", " : " (", metric->device);
        add_fault(exam, NS_NHC_HCA_MISSING, NULL, "found %.0f of %.0f HCAs%s%s", devices->value,
                  MAX(expected, 1), found->str, found->len ? ")" : "");
    }
}

static void examine_gpus(const Exam *exam)
{
    const NsMetric *gpus = row(exam, "gpus", NULL);
    const json_t *count = detail(exam, "gpus", NULL);
    const double wanted = MAX(ns_json_get_number(count, "expected", 0), 1);

    if (ns_json_get_flag(count, "withheld"))
        add_fault(exam, NS_NHC_CANNOT_RUN, NULL,
                  "this job sees none of the node's GPUs (%s); ask for them, or set memory to host",
                  text_of(count, "text"));
    else if (misses(exam, gpus, wanted, NAN))
        add_fault(exam, NS_NHC_GPU_MISSING, NULL, "found %.0f of %.0f GPUs (%s)", gpus->value, wanted,
                  text_of(count, "text"));
}

static gboolean same_model(const json_t *port, const json_t *other)
{
    return json_equal(json_object_get(port, "model"), json_object_get(other, "model")) &&
           json_equal(json_object_get(port, "link_layer"), json_object_get(other, "link_layer"));
}

/* Returns what the user stated for the node's HCAs, or 0. It is not meant for an InfiniBand node's other
 * NICs. */
static double stated_for(const Exam *exam, const json_t *port, const char *key)
{
    const gboolean aside =
        ns_json_get_flag(exam->node, "infiniband") && strcmp(text_of(port, "link_layer"), "Ethernet") == 0;

    return aside ? 0 : ns_json_get_number(exam->node, key, 0);
}

/* A degraded link must not lower its own floor. */
static double healthy_rate(const Exam *exam, const json_t *port)
{
    const double stated = stated_for(exam, port, "link_rate");
    double fastest = 0;

    if (stated > 0)
        return stated;
    NS_EACH_VALUE (const NsMetric, metric, exam->result->metrics)
        if (strcmp(metric->name, "link_rate") == 0 && metric->value > fastest &&
            same_model(port, detail(exam, "port", metric->device)))
            fastest = metric->value;
    return fastest;
}

static void examine_links(const Exam *exam, const char *device, const json_t *port)
{
    const NsMetric *rate = row(exam, "link_rate", device);
    const NsMetric *speed = row(exam, "pcie_speed", device), *width = row(exam, "pcie_width", device);
    const double healthy = healthy_rate(exam, port);
    const double best_speed = ns_json_get_number(port, "pcie_speed", 0);
    const double best_width = ns_json_get_number(port, "pcie_width", 0);

    if (misses(exam, rate, healthy, NAN))
        add_fault(exam, NS_NHC_SLOW, device, "the link runs at %g Gb/s in place of %g", rate->value, healthy);
    if (!speed || !width)
        return;

    const gboolean slow = misses(exam, speed, best_speed, NAN), narrow = misses(exam, width, best_width, NAN);
    if (slow || narrow)
        add_fault(exam, NS_NHC_SLOW, device, "its PCIe link runs at %g GT/s x%g in place of %g GT/s x%g",
                  speed->value, width->value, best_speed, best_width);
}

static void examine_counters(const Exam *exam, const char *device)
{
    const json_t *counters = json_object_get(detail(exam, "rise", device), "counters");
    gboolean flapped = FALSE;

    /* A link that was lost or retrained is no noise, so once is enough. */
    for (size_t i = 0; i < json_array_size(counters); i++)
        flapped |= g_str_has_prefix(text_of(json_array_get(counters, i), "name"), "link_");
    if (!misses(exam, row(exam, "errors", device), NAN, 0) && !flapped)
        return;

    g_autoptr(GString) text = g_string_new("error counters rose during the test");
    for (size_t i = 0; i < json_array_size(counters); i++) {
        const json_t *counter = json_array_get(counters, i);

        g_string_append_printf(text, "%s %s +%.0f (%s)", i ? "," : ":", text_of(counter, "name"),
                               ns_json_get_number(counter, "rise", 0), text_of(counter, "meaning"));
    }
    add_fault(exam, NS_NHC_LINK_ERRORS, device, "%s", text->str);
}

static double floor_of(const Exam *exam, const json_t *port, const json_t *rail)
{
    const double stated = stated_for(exam, port, "min");
    const NsFloorCase link = {
        .link_rate = healthy_rate(exam, port),
        .ethernet = strcmp(text_of(port, "link_layer"), "Ethernet") == 0,
        .gpu_memory = json_object_get(rail, "gpu") != NULL,
        .gpu_chip = ns_json_get_text(rail, "gpu_chip"),
    };

    return stated > 0 ? stated : ns_floor_for(&link);
}

static void blame_bandwidth(const Exam *exam, const NsMetric *bandwidth, double least)
{
    const char *device = bandwidth->device, *placement = ns_placement_of(exam->result, device);
    const json_t *trouble = detail(exam, "trouble", device);
    g_autofree char *miss = g_strdup_printf("loopback bandwidth %s from %s memory is below the floor of %s",
                                            ns_quantity_text(bandwidth->value, "Gb/s").text,
                                            text_of(detail(exam, "rail", device), "memory"),
                                            ns_quantity_text(least, "Gb/s").text);

    if (bandwidth->value == 0 && trouble)
        add_fault(exam, NS_NHC_SLOW, device, "the loopback did not finish: %s", text_of(trouble, "text"));
    else if (placement)
        add_fault(exam, NS_NHC_CANNOT_RUN, device, "bad placement rather than a bad link: %s, so %s",
                  placement, miss);
    else
        add_fault(exam, NS_NHC_SLOW, device, "%s", miss);
}

static void examine_loopback(const Exam *exam, const char *device, const json_t *port)
{
    const NsMetric *bandwidth = row(exam, "bandwidth", device), *gpus = row(exam, "gpus", NULL);
    const json_t *corruption = detail(exam, "corruption", device);
    const double least = floor_of(exam, port, detail(exam, "rail", device));

    /* Wrong data is no noise, so once is enough. */
    if (corruption)
        add_fault(exam, NS_NHC_WRONG_DATA, device, "%s", text_of(corruption, "text"));
    else if (!bandwidth && !(gpus && gpus->value == 0))
        add_fault(exam, NS_NHC_CANNOT_RUN, device, "no bandwidth was measured: %s",
                  text_of(detail(exam, "trouble", device), "text"));
    else if (bandwidth && least <= 0)
        add_fault(exam, NS_NHC_CANNOT_RUN, device,
                  "its link rate is unknown, so state the rate or the floor");
    else if (misses(exam, bandwidth, least, NAN))
        blame_bandwidth(exam, bandwidth, least);
}

static void examine_port(const Exam *exam, const NsMetric *active)
{
    const char *device = active->device;
    const json_t *port = detail(exam, "port", device), *down = detail(exam, "down", device);

    if (misses(exam, active, 1, NAN)) {
        add_fault(exam, NS_NHC_PORT_DOWN, device, "the port is down (%s, %s): %s", text_of(down, "state"),
                  text_of(down, "physical_state"), text_of(down, "text"));
        return;
    }
    examine_links(exam, device, port);
    examine_counters(exam, device);
    if (!ns_json_get_flag(exam->node, "passive"))
        examine_loopback(exam, device, port);
}

static const NsAttempt *broken_attempt(const NsResult *result)
{
    g_autoptr(GPtrArray) attempts = ns_judge_counted_attempts(result);

    NS_EACH (const NsAttempt, attempt, attempts)
        if (attempt->status != NS_PASS)
            return attempt;
    return NULL;
}

static void clear_fault(gpointer fault)
{
    g_free(((NsHealthFault *)fault)->line);
}

static gboolean was_measured(const NsHealthFault *fault)
{
    return fault->cause == NS_CAUSE_THRESHOLD || fault->cause == NS_CAUSE_VALIDATION;
}

static int compare_gravity(gconstpointer a, gconstpointer b)
{
    return was_measured(b) - was_measured(a);
}

static GArray *examine(const NsResult *result, GArray *checks)
{
    const Exam exam = {result, ns_result_detail(result, "node", NULL, NULL),
                       g_array_new(FALSE, FALSE, sizeof(NsHealthFault)), checks};
    const NsAttempt *broken = broken_attempt(result);

    g_array_set_clear_func(exam.faults, clear_fault);
    if (broken) {
        const gboolean no_hca =
            broken->cause == NS_CAUSE_RESOURCES && ns_json_get_integer(exam.node, "found", 1) == 0;

        add_fault(&exam, no_hca ? NS_NHC_HCA_MISSING : NS_NHC_CANNOT_RUN, NULL, "%s",
                  broken->message ? broken->message : ns_cause_names[broken->cause])
            ->cause = broken->cause;
        return exam.faults;
    }
    examine_hcas(&exam);
    examine_gpus(&exam);
    NS_EACH_VALUE (const NsMetric, metric, result->metrics)
        if (strcmp(metric->name, "active") == 0 && metric->device)
            examine_port(&exam, metric);
    g_array_sort(exam.faults, compare_gravity);
    return exam.faults;
}

GArray *ns_health_faults(const NsResult *result)
{
    const Exam exam = {.faults = examine(result, NULL)};

    if (exam.faults->len == 0 && result->status != NS_PASS)
        add_fault(&exam, NS_NHC_CANNOT_RUN, NULL, "%s", result->message ? result->message : "no verdict");
    return exam.faults;
}

static void assess(NsResult *result)
{
    if (result->status == NS_SKIP)
        return;

    g_autoptr(GArray) faults = examine(result, result->checks);
    if (faults->len == 0)
        return;

    /* The suite's own limits may have failed it already. */
    const gboolean failed = result->status == NS_FAIL && !broken_attempt(result);
    g_autoptr(GString) text = g_string_new(failed ? result->message : NULL);
    NS_EACH_VALUE (const NsHealthFault, fault, faults)
        g_string_append_printf(text, "%s%s", text->len ? "; " : "", fault->line);
    ns_result_blame(result, failed ? result->cause : g_array_index(faults, NsHealthFault, 0).cause, "%s",
                    text->str);
}

static void name_suspects(const NsResult *result, NsRun *run)
{
    const NsHostlist *hosts = ns_result_hosts(result);

    if (result->status != NS_FAIL || !hosts)
        return;

    /* One suspect for each device, with its first fault, and one for the node. */
    g_autoptr(GArray) faults = examine(result, NULL);
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    NS_EACH_VALUE (const NsHealthFault, fault, faults)
        if (was_measured(fault) && g_hash_table_add(named, (gpointer)(guintptr)fault->device))
            ns_run_add_suspect(run, fault->device ? NS_SUSPECT_DEVICE : NS_SUSPECT_NODE, hosts, "%s",
                               fault->line)
                ->name = fault->device;
}

const NsAssessor ns_node_check_assessor = {"node-check", assess, name_suspects};
