#include "suite/subject.h"

#include "suite/with.h"
#include "util/array.h"
#include "util/text.h"
#include "util/words.h"

#include <string.h>

const NsNode *ns_test_get(const NsTest *test, const char *key)
{
    const NsNode *own = ns_node_get(test->node, key);

    return own ? own : ns_node_get(test->defaults, key);
}

/* Returns how many of osu, command and builtin the map has, and sets kind to one of them. */
static guint count_kinds(const NsNode *map, NsKind *kind)
{
    guint count = 0;

    for (guint i = 0; ns_kind_names[i]; i++) {
        if (ns_node_get(map, ns_kind_names[i])) {
            *kind = i;
            count++;
        }
    }
    return count;
}

static void add_once(GPtrArray *array, gconstpointer item)
{
    if (!g_ptr_array_find(array, item, NULL))
        g_ptr_array_add(array, (gpointer)(guintptr)item);
}

static gboolean add_benchmarks(NsTest *test, const NsNode *node, GError **error)
{
    const char *name = NULL;
    gboolean found = FALSE;

    if (!ns_node_text(node, &name, error))
        return FALSE;
    if (test->kind == NS_KIND_OSU)
        name = ns_bare_benchmark(name);
    NS_EACH (const NsBenchmark, benchmark, ns_benchmarks(test->kind)) {
        if (ns_keyword_equal(name, benchmark->name) ||
            (benchmark->group && ns_keyword_equal(name, benchmark->group))) {
            add_once(test->benchmarks, benchmark);
            found = TRUE;
        }
    }
    if (!test->name)
        test->name = name;
    if (found)
        return TRUE;

    g_auto(GStrv) known = ns_benchmark_names(test->kind);
    ns_keyword_choose(name, NS_WORDS(known), test->kind == NS_KIND_OSU ? "benchmark" : "builtin", error);
    return ns_node_blame(node, error);
}

/* These would make a case measure something other than what it reports. */
static gboolean check_osu_args(const NsTest *test, GError **error)
{
    static const struct {
        const char *word, *key;
    } owned[] = {
        {"-m", "sizes"}, {"--message-size", "sizes"}, {"-d", "variant"}, {"--accelerator", "variant"}};
    const NsNode *args = ns_test_get(test, "args");

    for (guint i = 0; i < ns_node_items(args); i++) {
        const NsNode *arg = ns_node_item(args, i);

        for (size_t k = 0; k < G_N_ELEMENTS(owned); k++)
            if (g_str_has_prefix(arg->text, owned[k].word))
                return ns_node_fail(arg, error, "netsuite sets %s itself; use '%s'", owned[k].word,
                                    owned[k].key);
        if (strcmp(arg->text, "D") == 0 && g_ptr_array_find(test->variants, g_intern_string("cpu"), NULL))
            return ns_node_fail(arg, error,
                                "a cpu build ignores D and measures host memory; use 'variant: cuda'");
    }
    return TRUE;
}

static gboolean read_osu(NsTest *test, const NsNode *node, GError **error)
{
    for (guint i = 0; i < ns_node_items(node); i++)
        if (!add_benchmarks(test, ns_node_item(node, i), error))
            return FALSE;
    if (test->benchmarks->len == 0)
        return ns_node_fail(node, error, "name a benchmark or a group; `netsuite list` shows them");
    return ns_node_words(ns_test_get(test, "args"), &test->words, error);
}

/* The defaults' `with` is not for a builtin that has no options. */
static gboolean read_builtin(NsTest *test, const NsNode *node, GError **error)
{
    if (!add_benchmarks(test, node, error))
        return FALSE;

    const NsBenchmark *benchmark = test->benchmarks->pdata[0];
    const NsNode *with =
        benchmark->builtin->options ? ns_test_get(test, "with") : ns_node_get(test->node, "with");
    test->words = ns_with_parse(with, benchmark->builtin, error);
    return test->words != NULL;
}

static gboolean read_command(NsTest *test, const NsNode *node, GError **error)
{
    add_once(test->benchmarks, &ns_command_benchmark);
    if (!ns_node_words(node, &test->words, error))
        return FALSE;
    if (!test->words[0] || !*test->words[0])
        return ns_node_fail(node, error, "name a program, like [./my_bench, --fast]");
    if (node->kind == NS_NODE_SCALAR && strpbrk(node->text, " \t\n"))
        return ns_node_fail(node, error,
                            "a command is a list of words, and no shell reads it: write [program, argument], "
                            "or [sh, -c, '...']");

    const char *slash = strrchr(test->words[0], '/');
    test->name = slash && slash[1] ? slash + 1 : test->words[0];
    return TRUE;
}

static gboolean read_recipe(NsTest *test, NsRecipeFunc find_recipe, void *data, GError **error)
{
    static const char *const shipped[] = {
        [NS_KIND_OSU] = "osu", [NS_KIND_COMMAND] = NULL, [NS_KIND_BUILTIN] = "runner"};
    const NsNode *node = test->kind == NS_KIND_BUILTIN ? NULL : ns_test_get(test, "fixture");
    const char *name = shipped[test->kind];

    if (!ns_node_text(node, &name, error))
        return FALSE;
    test->recipe = name ? find_recipe(name, data, error) : NULL;
    if (name && !test->recipe)
        return node && ns_node_blame(node, error);

    const char *const *binaries = test->recipe ? ns_recipe_binaries(test->recipe) : NULL;
    if (test->kind != NS_KIND_COMMAND || !binaries || g_strv_contains(binaries, test->words[0]))
        return TRUE;

    g_autofree char *hint = ns_suggest(test->words[0], binaries);
    return ns_node_fail(ns_node_item(ns_test_get(test, "command"), 0), error,
                        "the fixture '%s' has no binary '%s'; %s", name, test->words[0], hint);
}

static gboolean read_variants(NsTest *test, GError **error)
{
    const NsrBuiltin *builtin = ((const NsBenchmark *)test->benchmarks->pdata[0])->builtin;
    const gboolean applies = builtin ? builtin->takes_variant : test->recipe != NULL;
    const NsNode *node = applies ? ns_test_get(test, "variant") : ns_node_get(test->node, "variant");

    for (guint i = 0; i < ns_node_items(node); i++) {
        const NsNode *item = ns_node_item(node, i);
        int index = 0;

        if (!ns_node_choice(item, "variant", ns_variant_names, &index, error))
            return FALSE;
        if (builtin && index > 0 && !builtin->takes_variant)
            return ns_node_fail(item, error, "%s has no %s variant", builtin->name, ns_variant_names[index]);
        if (builtin && strcmp(ns_variant_names[index], "openacc") == 0)
            return ns_node_fail(item, error, "only OSU has an openacc variant; use cuda or rocm");
        add_once(test->variants, g_intern_static_string(ns_variant_names[index]));
    }
    if (test->variants->len == 0 && applies)
        for (const char *const *name = ns_recipe_variants(test->recipe); *name; name++)
            add_once(test->variants, g_intern_string(*name));
    if (test->variants->len == 0)
        add_once(test->variants, g_intern_static_string("cpu"));
    return TRUE;
}

gboolean ns_test_read_subject(NsTest *test, NsRecipeFunc find_recipe, void *data, GError **error)
{
    static gboolean (*const readers[])(NsTest *, const NsNode *, GError **) = {
        [NS_KIND_OSU] = read_osu, [NS_KIND_COMMAND] = read_command, [NS_KIND_BUILTIN] = read_builtin};
    guint kinds = count_kinds(test->node, &test->kind);

    if (kinds == 0)
        kinds = count_kinds(test->defaults, &test->kind);
    if (kinds != 1)
        return ns_node_fail(test->node, error, "a test needs exactly one of 'osu', 'command' and 'builtin'");
    return readers[test->kind](test, ns_test_get(test, ns_kind_names[test->kind]), error) &&
           read_recipe(test, find_recipe, data, error) && read_variants(test, error) &&
           (test->kind != NS_KIND_OSU || check_osu_args(test, error));
}
