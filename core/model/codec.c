#include "model/codec.h"

#include "util/array.h"
#include "util/text.h"
#include "util/words.h"

#include <math.h>
#include <string.h>

static void set_text(json_t *object, const char *key, const char *text)
{
    ns_json_set(object, key, ns_json_text(text));
}

static void set_number(json_t *object, const char *key, double value)
{
    ns_json_set(object, key, ns_json_number(value));
}

static void set_size(json_t *object, gint64 size)
{
    ns_json_set(object, "size", size == NS_NO_SIZE ? NULL : json_integer(size));
}

/* Leaves out the names that are empty. */
static void set_name(json_t *object, const char *key, const char *const *names, int value)
{
    set_text(object, key, *names[value] ? names[value] : NULL);
}

static json_t *new_row(const char *key, const char *name, gint64 size, const char *device)
{
    json_t *object = json_object();

    set_text(object, key, name);
    set_size(object, size);
    set_text(object, "device", device);
    return object;
}

static const char *get_interned(const json_t *object, const char *key, const char *fallback)
{
    const char *text = ns_json_get_text(object, key);

    return g_intern_string(text ? text : fallback);
}

/* Returns -1 for a name that is not in the list; a missing member is the empty name. */
static int get_name(const json_t *object, const char *key, const char *const *names)
{
    const char *text = ns_json_get_text(object, key);

    return ns_keyword_index(text ? text : "", names);
}

static guint get_count(const json_t *object, const char *key)
{
    const gint64 value = ns_json_get_integer(object, key, 0);

    return (guint)CLAMP(value, 0, G_MAXINT);
}

static gint64 get_size(const json_t *object)
{
    const gint64 size = ns_json_get_integer(object, "size", NS_NO_SIZE);

    return MAX(size, NS_NO_SIZE);
}

static gboolean only_warns(const json_t *object)
{
    return g_strcmp0(ns_json_get_text(object, "severity"), "warn") == 0;
}

json_t *ns_metric_encode(const NsMetric *metric)
{
    json_t *object = new_row("name", metric->name, metric->size, metric->device);

    set_number(object, "value", metric->value);
    set_text(object, "unit", metric->unit);
    set_name(object, "better", ns_better_names, metric->better);
    return object;
}

gboolean ns_metric_decode(const json_t *json, NsMetric *metric)
{
    const int better = get_name(json, "better", ns_better_names);

    *metric = (NsMetric){.name = ns_json_get_interned(json, "name"),
                         .size = get_size(json),
                         .device = ns_json_get_interned(json, "device"),
                         .value = ns_json_get_number(json, "value", NAN),
                         .unit = get_interned(json, "unit", ""),
                         .better = MAX(better, 0)};
    return metric->name && isfinite(metric->value) && better >= 0;
}

json_t *ns_limit_encode(const NsLimit *limit)
{
    json_t *object = new_row("metric", limit->metric, limit->size, limit->device);

    set_number(object, "min", limit->min);
    set_number(object, "max", limit->max);
    set_text(object, "unit", limit->unit);
    if (limit->kind != NS_LIMIT_FIXED) {
        set_name(object, "baseline", ns_limit_kind_names, limit->kind);
        set_number(object, "tolerance", limit->tolerance);
    }
    set_text(object, "severity", limit->warn ? "warn" : NULL);
    return object;
}

static gboolean limit_decode(const json_t *json, NsLimit *limit)
{
    const int kind = json_object_get(json, "baseline") ? get_name(json, "baseline", ns_limit_kind_names) : 0;

    *limit = (NsLimit){.metric = ns_json_get_interned(json, "metric"),
                       .size = get_size(json),
                       .device = ns_json_get_interned(json, "device"),
                       .unit = get_interned(json, "unit", ""),
                       .kind = MAX(kind, 0),
                       .min = ns_json_get_number(json, "min", NAN),
                       .max = ns_json_get_number(json, "max", NAN),
                       .tolerance = ns_json_get_number(json, "tolerance", NAN),
                       .warn = only_warns(json)};
    return limit->metric && kind >= 0 && (kind != NS_LIMIT_FIXED || !isnan(limit->min) || !isnan(limit->max));
}

static json_t *baseline_encode(const NsBaseline *baseline)
{
    json_t *object = new_row("metric", baseline->metric, baseline->size, baseline->device);

    set_name(object, "baseline", ns_limit_kind_names, baseline->kind);
    set_name(object, "state", ns_baseline_state_names, baseline->state);
    set_number(object, "centre", baseline->centre);
    set_number(object, "min", baseline->min);
    set_number(object, "max", baseline->max);
    set_number(object, "samples", baseline->samples);
    set_text(object, "note", baseline->note);
    set_text(object, "severity", baseline->warn ? "warn" : NULL);
    return object;
}

static gboolean baseline_decode(const json_t *json, NsBaseline *baseline)
{
    const int kind = get_name(json, "baseline", ns_limit_kind_names);
    const int state = get_name(json, "state", ns_baseline_state_names);

    *baseline = (NsBaseline){.metric = ns_json_get_interned(json, "metric"),
                             .size = get_size(json),
                             .device = ns_json_get_interned(json, "device"),
                             .kind = MAX(kind, 0),
                             .state = MAX(state, 0),
                             .centre = ns_json_get_number(json, "centre", NAN),
                             .min = ns_json_get_number(json, "min", NAN),
                             .max = ns_json_get_number(json, "max", NAN),
                             .samples = get_count(json, "samples"),
                             .note = ns_json_get_interned(json, "note"),
                             .warn = only_warns(json)};
    return baseline->metric && kind >= 0 && state >= 0;
}

/* Defines the encoder and the decoder of a GArray from those of its elements. */
#define ARRAY_CODEC(Type, encode, decode, encode_array, decode_array)                                        \
    json_t *encode_array(const GArray *values)                                                               \
    {                                                                                                        \
        json_t *array = json_array();                                                                        \
        NS_EACH_VALUE (const Type, value, values)                                                            \
            json_array_append_new(array, encode(value));                                                     \
        return array;                                                                                        \
    }                                                                                                        \
    GArray *decode_array(const json_t *json)                                                                 \
    {                                                                                                        \
        g_autoptr(GArray) values = g_array_sized_new(FALSE, FALSE, sizeof(Type), json_array_size(json));     \
        for (size_t i = 0; i < json_array_size(json); i++) {                                                 \
            Type value;                                                                                      \
            if (!decode(json_array_get(json, i), &value))                                                    \
                return NULL;                                                                                 \
            g_array_append_val(values, value);                                                               \
        }                                                                                                    \
        return json && !json_is_array(json) ? NULL : g_steal_pointer(&values);                               \
    }

static GArray *metrics_decode(const json_t *json);
static GArray *limits_decode(const json_t *json);
ARRAY_CODEC(NsMetric, ns_metric_encode, ns_metric_decode, ns_metrics_encode, metrics_decode)
ARRAY_CODEC(NsLimit, ns_limit_encode, limit_decode, ns_limits_encode, limits_decode)
ARRAY_CODEC(NsBaseline, baseline_encode, baseline_decode, ns_baselines_encode, ns_baselines_decode)

static void set_hosts(json_t *object, const NsHostlist *hosts)
{
    g_autofree char *text = hosts ? ns_hostlist_format(hosts) : NULL;

    set_text(object, "hosts", text);
}

static gboolean get_hosts(const json_t *object, NsHostlist **hosts)
{
    const char *text = ns_json_get_text(object, "hosts");

    *hosts = text ? ns_hostlist_parse(text, NULL) : NULL;
    return !text || *hosts;
}

json_t *ns_case_encode(const NsCase *spec)
{
    json_t *object = json_object();

    set_text(object, "id", spec->id);
    set_text(object, "test", spec->test);
    set_name(object, "kind", ns_kind_names, spec->kind);
    set_text(object, "benchmark", spec->benchmark);
    set_text(object, "variant", spec->variant);
    set_number(object, "tasks", spec->tasks);
    set_number(object, "nodes", spec->nodes);
    set_size(object, spec->size);
    set_hosts(object, spec->hosts);
    set_text(object, "group", spec->group);
    ns_json_set(object, "limits", spec->limits ? ns_limits_encode(spec->limits) : NULL);
    return object;
}

NsResult *ns_case_decode(const json_t *json)
{
    g_autoptr(NsResult) result = ns_result_new();
    const int kind = get_name(json, "kind", ns_kind_names);
    NsCase *spec = &result->spec;

    *spec = (NsCase){.id = g_strdup(ns_json_get_text(json, "id")),
                     .test = ns_json_get_interned(json, "test"),
                     .kind = MAX(kind, 0),
                     .benchmark = ns_json_get_interned(json, "benchmark"),
                     .variant = get_interned(json, "variant", "cpu"),
                     .tasks = get_count(json, "tasks"),
                     .nodes = get_count(json, "nodes"),
                     .size = get_size(json),
                     .group = ns_json_get_interned(json, "group"),
                     .limits = limits_decode(json_object_get(json, "limits"))};

    const gboolean whole = spec->id && spec->test && kind >= 0 && spec->benchmark && spec->limits;
    return whole && get_hosts(json, &spec->hosts) ? g_steal_pointer(&result) : NULL;
}

static const char *const stream_keys[] = {"stdout", "stderr"};

json_t *ns_attempt_encode(const NsAttempt *attempt)
{
    json_t *object = json_object();

    set_name(object, "status", ns_status_names, attempt->status);
    set_name(object, "cause", ns_cause_names, attempt->cause);
    set_text(object, "message", attempt->message);
    set_hosts(object, attempt->hosts);
    ns_json_set(object, "switches", attempt->switches ? json_integer(attempt->switches) : NULL);
    ns_json_set(object, "argv", attempt->argv ? ns_json_words(NS_WORDS(attempt->argv)) : NULL);
    ns_json_set(object, "env", attempt->env ? ns_json_words(NS_WORDS(attempt->env)) : NULL);
    set_text(object, "folder", attempt->folder);
    set_text(object, "repeat", attempt->repeat);
    for (size_t i = 0; i < G_N_ELEMENTS(stream_keys); i++)
        set_text(object, stream_keys[i], attempt->logs[i]);
    set_number(object, "seconds", attempt->seconds);
    ns_json_set(object, "shared", attempt->shared ? json_true() : NULL);
    ns_json_set(object, "metrics", ns_metrics_encode(attempt->metrics));
    ns_json_set(object, "details", json_incref(attempt->details));
    return object;
}

static char **get_words(const json_t *object, const char *key)
{
    return json_object_get(object, key) ? ns_json_get_words(object, key) : NULL;
}

NsAttempt *ns_attempt_decode(const json_t *json)
{
    g_autoptr(NsAttempt) attempt = ns_attempt_new();
    g_autoptr(GArray) metrics = metrics_decode(json_object_get(json, "metrics"));
    json_t *details = json_object_get(json, "details");
    const int status = get_name(json, "status", ns_status_names);
    const int cause = get_name(json, "cause", ns_cause_names);

    if (!metrics || status < 0 || cause < 0 || !get_hosts(json, &attempt->hosts))
        return NULL;
    attempt->status = status;
    attempt->cause = cause;
    attempt->message = g_strdup(ns_json_get_text(json, "message"));
    attempt->switches = get_count(json, "switches");
    attempt->argv = get_words(json, "argv");
    attempt->env = get_words(json, "env");
    attempt->folder = g_strdup(ns_json_get_text(json, "folder"));
    attempt->repeat = g_strdup(ns_json_get_text(json, "repeat"));
    for (size_t i = 0; i < G_N_ELEMENTS(stream_keys); i++) {
        const char *log = ns_json_get_text(json, stream_keys[i]);

        /* Reports quote logs, so a run folder from elsewhere must not point outside itself. */
        if (log && (g_path_is_absolute(log) || strstr(log, "..")))
            return NULL;
        attempt->logs[i] = g_strdup(log);
    }
    attempt->seconds = ns_json_get_number(json, "seconds", 0);
    attempt->shared = ns_json_get_flag(json, "shared");
    g_array_append_vals(attempt->metrics, metrics->data, metrics->len);
    attempt->details = json_is_array(details) ? json_incref(details) : NULL;
    return g_steal_pointer(&attempt);
}
