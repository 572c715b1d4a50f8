/* JSON Schemas (draft 7) whose keys, benchmarks, builtins and options are the parser's own. They describe the
 * usual spelling of each keyword, where the parser also takes other letter cases. */
#include "describe.h"
#include "keys.h"
#include "launch/launcher.h"
#include "suite/suite.h"
#include "util/array.h"
#include "util/json.h"
#include "util/words.h"

#include <string.h>

/* Every function here returns a new reference, and takes over those that it is given. */
static json_t *ref(const char *name)
{
    return json_pack("{s s+}", "$ref", "#/definitions/", name);
}

static json_t *either(json_t *a, json_t *b)
{
    return json_pack("{s[oo]}", "anyOf", a, b);
}

static json_t *one_or_list(json_t *item)
{
    json_t *list = json_pack("{ss sO}", "type", "array", "items", item);

    return either(item, list);
}

/* A var may stand for any value. */
static json_t *or_var(json_t *schema)
{
    return either(schema, ref("var"));
}

static json_t *choice(const char *const *words)
{
    return or_var(json_pack("{so}", "enum", ns_json_words(words)));
}

static json_t *described(json_t *schema, const char *help)
{
    return json_pack("{ss* s[o]}", "description", help, "allOf", schema);
}

static json_t *closed_map(json_t *properties)
{
    return json_pack("{ss so sb}", "type", "object", "properties", properties, "additionalProperties", FALSE);
}

static json_t *map_of(json_t *values)
{
    return or_var(json_pack("{ss so}", "type", "object", "additionalProperties", values));
}

static json_t *map_with_keys(const char *map, const char *const *keys)
{
    json_t *properties = json_object();

    for (; *keys; keys++) {
        const NsKeyHelp *row = ns_key_help(map, *keys);
        g_autofree char *shape = row ? g_strndup(row->shape, strcspn(row->shape, "+")) : NULL;

        json_object_set_new(
            properties, *keys,
            row ? described(strchr(row->shape, '+') ? one_or_list(ref(shape)) : ref(shape), row->help)
                : json_object());
    }
    return closed_map(properties);
}

static json_t *requiring(json_t *map, const char *key)
{
    json_object_set_new(map, "required", json_pack("[s]", key));
    return map;
}

static json_t *map_of_keys(const char *const *keys, json_t *value)
{
    json_t *properties = json_object();

    for (; *keys; keys++)
        json_object_set(properties, *keys, value);
    json_decref(value);
    return closed_map(properties);
}

static json_t *benchmark_names(NsKind kind)
{
    g_auto(GStrv) known = ns_benchmark_names(kind);
    GPtrArray *words = ns_words_new();

    ns_words_extend(words, NS_WORDS(known));
    NS_EACH (const NsBenchmark, benchmark, kind == NS_KIND_OSU ? ns_benchmarks(kind) : NULL)
        ns_words_addf(words, "osu_%s", benchmark->name);

    g_auto(GStrv) names = ns_words_end(words);
    return choice(NS_WORDS(names));
}

static json_t *option_schema(const NsrOptionSpec *option)
{
    g_auto(GStrv) choices = option->choices ? g_strsplit(option->choices, "|", 0) : NULL;
    json_t *value =
        choices ? choice(NS_WORDS(choices)) : ref(option->type == NSR_OPTION_FLAG ? "flag" : "text");

    if (option->type == NSR_OPTION_WORDS || option->type == NSR_OPTION_HOSTS)
        value = one_or_list(value);
    return described(either(value, ref("empty")), option->help);
}

/* Each builtin has its own keys under `with`. */
static json_t *with_rules(void)
{
    json_t *rules = json_array();

    NS_EACH (const NsBenchmark, benchmark, ns_benchmarks(NS_KIND_BUILTIN)) {
        json_t *options = json_object();

        for (const NsrOptionSpec *option = benchmark->builtin->options; option && option->name; option++)
            json_object_set_new(options, option->name, option_schema(option));
        json_array_append_new(rules, json_pack("{s{s[s] s{s{ss}}} s{s{so}}}", "if", "required", "builtin",
                                               "properties", "builtin", "const", benchmark->name, "then",
                                               "properties", "with", or_var(closed_map(options))));
    }
    return rules;
}

static json_t *test_with_keys(const char *const *keys)
{
    json_t *test = map_with_keys("test", keys);
    json_t *rules = json_pack("[o]", ref("with"));

    for (int a = 0; ns_kind_names[a]; a++)
        for (int b = 0; b < a; b++)
            json_array_append_new(
                rules, json_pack("{s{s[ss]}}", "not", "required", ns_kind_names[a], ns_kind_names[b]));
    json_object_set_new(test, "allOf", rules);
    return or_var(test);
}

static json_t *pattern(const char *regex)
{
    return json_pack("{ss ss}", "type", "string", "pattern", regex);
}

static void define(json_t *definitions, const char *name, json_t *schema)
{
    json_object_set_new(definitions, name, schema);
}

static json_t *plain_definitions(void)
{
    json_t *all = json_object();

    define(all, "var", pattern("\\$\\{?[A-Za-z_]"));
    define(all, "text", json_pack("{s[ssss]}", "type", "string", "number", "boolean", "null"));
    define(all, "object", map_of(json_true()));
    return all;
}

static void define_values(json_t *all)
{
    define(all, "anything", json_true());
    define(all, "empty", json_pack("{s[sn]}", "enum", ""));
    define(all, "flag",
           or_var(either(json_pack("{s[bbii]}", "enum", TRUE, FALSE, 0, 1),
                         pattern("^(true|false|yes|no|on|off)$"))));
    define(all, "count",
           or_var(either(json_pack("{ss si}", "type", "integer", "minimum", 0), pattern("^[0-9]"))));
    define(all, "quantity", or_var(either(json_pack("{ss}", "type", "number"), pattern("^[-+.0-9]"))));
    define(all, "bound", either(ref("quantity"), json_pack("{ss}", "const", "none")));
    define(all, "end", either(ref("count"), choice((const char *[]){"max", "all", NULL})));
    define(all, "sweep", either(ref("end"), requiring(map_of_keys(ns_count_range_keys, ref("end")), "to")));
    define(all, "sizes",
           either(either(ref("quantity"), json_pack("{ss}", "const", "all")),
                  requiring(map_of_keys(ns_size_range_keys, ref("quantity")), "to")));
}

static void define_choices(json_t *all)
{
    define(all, "osu", benchmark_names(NS_KIND_OSU));
    define(all, "builtin", benchmark_names(NS_KIND_BUILTIN));
    define(all, "variant", choice(ns_variant_names));
    define(all, "shipped", choice(ns_shipped_recipes));
    define(all, "each", choice(ns_each_names));
    define(all, "bind", choice(ns_bind_names));
    define(all, "pick", choice(ns_pick_names));
    define(all, "severity", choice(ns_severity_names));
    define(all, "better", choice(ns_better_names + 1));
    define(all, "baseline", choice(ns_limit_kind_names + 1));
}

static void define_maps(json_t *all)
{
    define(all, "with", json_pack("{so}", "allOf", with_rules()));
    define(all, "test", test_with_keys(ns_test_keys));
    define(all, "defaults", test_with_keys(ns_test_keys + 1));
    define(all, "limit", or_var(requiring(map_with_keys("limit", ns_expect_keys), "metric")));
    define(all, "where", or_var(map_with_keys("where", ns_where_keys)));
    define(all, "metrics",
           map_of(either(ref("text"), requiring(map_with_keys("metric", ns_pattern_keys), "regex"))));
    define(all, "fixtures", map_of(either(or_var(map_with_keys("fixture", ns_recipe_keys)), ref("empty"))));
    define(all, "method", or_var(map_with_keys("fixture", ns_recipe_keys + NS_RECIPE_ONLY_KEYS)));
    define(all, "variants", or_var(map_of_keys(ns_variant_names, ref("method"))));
}

static void put_schema(FILE *out, const char *title, json_t *root, json_t *definitions)
{
    g_autoptr(json_t) schema =
        json_pack("{ss ss}", "$schema", "http://json-schema.org/draft-07/schema#", "title", title);

    json_object_update(schema, root);
    json_decref(root);
    json_object_set_new(schema, "definitions", definitions);
    json_dumpf(schema, out, JSON_INDENT(1));
    fputc('\n', out);
}

void ns_write_suite_schema(FILE *out, const void *unused G_GNUC_UNUSED)
{
    json_t *definitions = plain_definitions();

    define_values(definitions);
    define_choices(definitions);
    define_maps(definitions);
    put_schema(out, "A netsuite suite", requiring(map_with_keys("suite", ns_suite_keys), "tests"),
               definitions);
}

void ns_write_site_schema(FILE *out, const void *unused G_GNUC_UNUSED)
{
    json_t *definitions = plain_definitions();

    define(definitions, "launcher", choice(ns_launcher_names()));
    put_schema(out, "A netsuite site file", map_with_keys("site", ns_site_keys), definitions);
}
