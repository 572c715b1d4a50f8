#include "util/json.h"

#include "util/array.h"
#include "util/text.h"
#include "util/words.h"

#include <math.h>

json_t *ns_json_text(const char *text)
{
    json_t *value = json_string(text);

    if (value || !text)
        return value;

    g_autofree char *printable = ns_text_printable(text, -1);
    return json_string(printable);
}

json_t *ns_json_number(double value)
{
    return fabs(value) < 1e15 && value == floor(value) ? json_integer((json_int_t)value) : json_real(value);
}

json_t *ns_json_words(const char *const *words)
{
    json_t *array = json_array();

    for (; words && *words; words++)
        json_array_append_new(array, ns_json_text(*words));
    return array;
}

json_t *ns_json_texts(const GPtrArray *texts)
{
    json_t *array = json_array();

    NS_EACH (const char, text, texts)
        json_array_append_new(array, ns_json_text(text));
    return array;
}

json_t *ns_json_hosts(const NsHostlist *hosts)
{
    json_t *array = json_array();

    for (guint i = 0; i < ns_hostlist_count(hosts); i++)
        json_array_append_new(array, ns_json_text(ns_hostlist_get(hosts, i)));
    return array;
}

void ns_json_set(json_t *object, const char *key, json_t *value)
{
    if (value)
        json_object_set_new(object, key, value);
}

const char *ns_json_get_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

const char *ns_json_get_interned(const json_t *object, const char *key)
{
    return g_intern_string(ns_json_get_text(object, key));
}

double ns_json_get_number(const json_t *object, const char *key, double fallback)
{
    const json_t *value = json_object_get(object, key);

    return json_is_number(value) ? json_number_value(value) : fallback;
}

gint64 ns_json_get_integer(const json_t *object, const char *key, gint64 fallback)
{
    const json_t *value = json_object_get(object, key);

    return json_is_integer(value) ? json_integer_value(value) : fallback;
}

gboolean ns_json_get_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

char **ns_json_get_words(const json_t *object, const char *key)
{
    const json_t *array = json_object_get(object, key);
    GPtrArray *words = ns_words_new();

    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            ns_words_add(words, json_string_value(json_array_get(array, i)));
    return ns_words_end(words);
}

NsHostlist *ns_json_get_hosts(const json_t *object, const char *key)
{
    g_auto(GStrv) names = ns_json_get_words(object, key);
    NsHostlist *hosts = ns_hostlist_new();

    for (char **name = names; *name; name++)
        ns_hostlist_add(hosts, *name);
    return hosts;
}

gboolean ns_record_is(const json_t *record, const char *type)
{
    return g_strcmp0(ns_json_get_text(record, "type"), type) == 0;
}

static int append_chunk(const char *chunk, size_t length, void *out)
{
    g_string_append_len(out, chunk, (gssize)length);
    return 0;
}

void ns_json_append(GString *out, const json_t *value)
{
    json_dump_callback(value, append_chunk, out, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

void ns_json_print(FILE *out, const json_t *value)
{
    g_autoptr(GString) text = g_string_sized_new(1024);

    ns_json_append(text, value);
    fwrite(text->str, 1, text->len, out);
}
