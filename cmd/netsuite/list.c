#include "command.h"
#include "options.h"
#include "report/table.h"
#include "suite/suite.h"
#include "util/array.h"
#include "util/text.h"
#include "util/words.h"

static json_t *describe_suites(GError **error)
{
    g_auto(GStrv) names = ns_shipped_suites();
    g_autoptr(json_t) suites = json_array();

    for (char **name = names; *name; name++) {
        g_autofree char *path = g_strdup_printf("suites/%s.yaml", *name);
        g_autoptr(NsDocument) document = ns_document_load_resource(path, error);
        const NsNode *description = document ? ns_node_get(ns_document_root(document), "description") : NULL;

        if (!document)
            return NULL;
        json_array_append_new(
            suites, json_pack("{ss ss}", "name", *name, "description", description ? description->text : ""));
    }
    return g_steal_pointer(&suites);
}

static json_t *describe_options(const NsrBuiltin *builtin)
{
    json_t *options = json_array();

    for (const NsrOptionSpec *option = builtin->options; option && option->name; option++)
        json_array_append_new(options,
                              json_pack("{ss ss* ss* ss*}", "name", option->name, "default", option->fallback,
                                        "choices", option->choices, "description", option->help));
    return options;
}

static json_t *describe_benchmarks(NsKind kind)
{
    json_t *list = json_array();

    NS_EACH (const NsBenchmark, benchmark, ns_benchmarks(kind)) {
        g_autofree char *tasks = ns_benchmark_describe_tasks(benchmark);
        json_t *metrics = json_array();

        NS_EACH_VALUE (const NsMetric, metric, benchmark->metrics)
            json_array_append_new(metrics, json_pack("{ss ss}", "name", metric->name, "unit", metric->unit));
        json_array_append_new(
            list, json_pack("{ss ss* ss* ss so so*}", "name", benchmark->name, "group", benchmark->group,
                            "description", benchmark->builtin ? benchmark->builtin->summary : NULL, "tasks",
                            tasks, "metrics", metrics, "options",
                            benchmark->builtin ? describe_options(benchmark->builtin) : NULL));
    }
    return list;
}

/* A list is shown by its items' names. The caller frees the result. */
static char *cell_text(const json_t *value)
{
    GString *text = g_string_new(json_string_value(value));

    for (size_t i = 0; i < json_array_size(value); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "",
                               ns_json_get_text(json_array_get(value, i), "name"));
    return g_string_free(text, FALSE);
}

static void print_section(const char *title, const json_t *rows, const char *const *keys)
{
    const NsReportStyle style = ns_style_for(stdout);
    g_autoptr(NsTable) table = ns_table_new(title, NULL);

    for (const char *const *key = keys; *key; key++)
        ns_table_add_column(table, *key);
    for (size_t row = 0; row < json_array_size(rows); row++) {
        for (const char *const *key = keys; *key; key++) {
            g_autofree char *cell = cell_text(json_object_get(json_array_get(rows, row), *key));

            ns_table_add(table, cell);
        }
    }
    ns_table_print(stdout, table, 0, &style);
    putchar('\n');
}

static int show_builtin(const json_t *builtins, const char *name, gboolean as_json, GError **error)
{
    g_auto(GStrv) names = ns_benchmark_names(NS_KIND_BUILTIN);
    const int index = ns_keyword_choose(name, NS_WORDS(names), "builtin", error);

    if (index < 0)
        return NS_EXIT_USAGE;

    const json_t *builtin = json_array_get(builtins, index);
    if (as_json) {
        ns_json_print(stdout, builtin);
        putchar('\n');
        return NS_EXIT_PASS;
    }
    printf("%s: %s (%s)\n\n", names[index], ns_json_get_text(builtin, "description"),
           ns_json_get_text(builtin, "tasks"));
    print_section("Options (with)", json_object_get(builtin, "options"),
                  (const char *[]){"name", "default", "choices", "description", NULL});
    print_section("Metrics", json_object_get(builtin, "metrics"), (const char *[]){"name", "unit", NULL});
    return NS_EXIT_PASS;
}

static int list(char **arguments, GError **error)
{
    gboolean as_json = FALSE;
    json_t *suites = ns_option_json(&as_json, error) ? describe_suites(error) : NULL;

    if (!suites)
        return NS_EXIT_USAGE;

    g_autoptr(json_t) all =
        json_pack("{si so so so}", "schema", 1, "suites", suites, "osu", describe_benchmarks(NS_KIND_OSU),
                  "builtins", describe_benchmarks(NS_KIND_BUILTIN));
    if (arguments[0])
        return show_builtin(json_object_get(all, "builtins"), arguments[0], as_json, error);
    if (as_json) {
        ns_json_print(stdout, all);
        putchar('\n');
        return NS_EXIT_PASS;
    }
    print_section("Shipped suites", suites, (const char *[]){"name", "description", NULL});
    print_section("OSU benchmarks", json_object_get(all, "osu"),
                  (const char *[]){"name", "group", "tasks", "metrics", NULL});
    print_section("Builtins", json_object_get(all, "builtins"),
                  (const char *[]){"name", "description", NULL});
    puts("`netsuite list BUILTIN` shows a builtin's options and metrics.");
    return NS_EXIT_PASS;
}

const NsCommand ns_command_list = {
    .name = "list",
    .arguments = "[BUILTIN]",
    .max_arguments = 1,
    .summary = "Show the shipped suites, OSU's benchmarks and the builtins",
    .description = "With a builtin's name, it shows that builtin's options and metrics.",
    .example = "netsuite list\nnetsuite list rdma-bandwidth",
    .options = (const GOptionEntry *const[]){ns_format_options, NULL},
    .run = list,
};
