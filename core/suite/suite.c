#include "suite/suite.h"

#include "suite/vars.h"
#include "util/array.h"
#include "util/error.h"
#include "util/file.h"
#include "util/resource.h"
#include "util/text.h"
#include "util/words.h"

#include <string.h>

enum { MAX_FIXTURES = 1000 };

const char *const ns_suite_keys[] = {"name",    "description", "vars",   "fixtures", "defaults",
                                     "anchors", "whole_set",   "limits", "tests",    NULL};

static const NsRecipe *add_recipe(NsSuite *suite, const char *name, const NsNode *node, GError **error)
{
    NsRecipe *recipe = ns_recipe_parse(name, node, suite->folder, error);

    if (recipe)
        g_ptr_array_add(suite->recipes, recipe);
    return recipe;
}

static const NsRecipe *find_recipe(const char *name, void *data, GError **error)
{
    NsSuite *suite = data;
    GPtrArray *words = ns_words_new();

    NS_EACH (const NsRecipe, recipe, suite->recipes)
        ns_words_add(words, ns_recipe_name(recipe));

    g_auto(GStrv) names = ns_words_end(words);
    if (g_strv_contains(ns_shipped_recipes, name) && ns_keyword_index(name, NS_WORDS(names)) < 0)
        return add_recipe(suite, name, NULL, error);

    const int index = ns_keyword_choose(name, NS_WORDS(names), "fixture", error);
    return index < 0 ? NULL : suite->recipes->pdata[index];
}

static gboolean read_fixtures(NsSuite *suite, const NsNode *fixtures, GError **error)
{
    if (fixtures && !ns_node_check_map(fixtures, "'fixtures'", NULL, error))
        return FALSE;
    if (fixtures && fixtures->count > MAX_FIXTURES)
        return ns_node_fail(fixtures, error, "a suite can have at most %d fixtures", MAX_FIXTURES);
    for (guint i = 0; fixtures && i < fixtures->count; i++) {
        const char *name = fixtures->keys[i]->text;

        if (!add_recipe(suite, ns_keyword_equal(name, "osu") ? "osu" : name, fixtures->values[i], error))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_tests(NsSuite *suite, const NsNode *root, GError **error)
{
    const NsNode *tests = ns_node_get(root, "tests");
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);

    suite->defaults = ns_node_get(root, "defaults");
    if (suite->defaults && !ns_node_check_map(suite->defaults, "'defaults'", ns_test_keys + 1, error))
        return FALSE;
    if (ns_node_items(tests) == 0)
        return ns_node_fail(tests ? tests : root, error,
                            "the suite has no tests; list some, like tests: [{osu: latency}]");
    for (guint i = 0; i < ns_node_items(tests); i++) {
        NsTest *test = ns_test_parse(ns_node_item(tests, i), suite->defaults, find_recipe, suite, error);

        if (!test)
            return FALSE;
        g_ptr_array_add(suite->tests, test);

        const NsTest *namesake = g_hash_table_lookup(by_name, test->name);
        if (namesake)
            return ns_node_fail(test->node, error,
                                "the test in line %u is also called '%s'; give each a name of its own",
                                namesake->node->line, test->name);
        g_hash_table_insert(by_name, (gpointer)(guintptr)test->name, test);
    }
    return TRUE;
}

/* Returns what `where` may call a benchmark in this suite. */
static char **benchmark_names(const NsSuite *suite)
{
    g_auto(GStrv) osu = ns_benchmark_names(NS_KIND_OSU), builtins = ns_benchmark_names(NS_KIND_BUILTIN);
    GPtrArray *names = ns_words_new();

    ns_words_extend(names, NS_WORDS(osu));
    ns_words_extend(names, NS_WORDS(builtins));
    NS_EACH (const NsTest, test, suite->tests)
        if (test->kind == NS_KIND_COMMAND)
            ns_words_add(names, ns_bare_benchmark(ns_test_benchmark_name(test, &ns_command_benchmark)));
    return ns_words_end(names);
}

/* A misspelt name beside a right one would leave its cases without their limit. */
static gboolean check_benchmark_names(const NsSuite *suite, GError **error)
{
    g_auto(GStrv) known = benchmark_names(suite);

    NS_EACH (const NsTest, test, suite->tests)
        NS_EACH_VALUE (const NsExpect, expect, test->expects)
            for (char **name = expect->benchmarks; name && *name; name++)
                if (ns_keyword_choose(*name, NS_WORDS(known), "benchmark", error) < 0)
                    return ns_node_blame(ns_node_get(ns_node_get(expect->node, "where"), "benchmark"), error);
    return TRUE;
}

static gboolean read_limits(NsSuite *suite, const NsNode *node, const char *instead, GError **error)
{
    const char *written = NULL;

    if (!instead && ns_node_items(node) && !ns_node_text(node, &written, error))
        return FALSE;
    if (!instead && !written)
        return TRUE;

    g_autofree char *path = instead ? g_strdup(instead) : ns_path_absolute(written, suite->folder);
    suite->limits = ns_document_load(path, error);
    return suite->limits != NULL;
}

static gboolean read_suite(NsSuite *suite, const NsSuiteOptions *options, GError **error)
{
    if (!ns_node_check_map(ns_document_root(suite->document), "a suite", ns_suite_keys, error))
        return FALSE;

    const NsNode *site_vars = options->site ? options->site->vars : NULL;
    const NsNode *root =
        ns_vars_apply(suite->document, site_vars, options->sets, suite->other_documents, error);
    return root && ns_node_text(ns_node_get(root, "name"), &suite->name, error) &&
           ns_node_text(ns_node_get(root, "description"), &suite->description, error) &&
           ns_node_flag(ns_node_get(root, "whole_set"), &suite->whole_set, error) &&
           read_fixtures(suite, ns_node_get(root, "fixtures"), error) && read_tests(suite, root, error) &&
           check_benchmark_names(suite, error) &&
           read_limits(suite, ns_node_get(root, "limits"), options->limits, error);
}

NsSuite *ns_suite_parse(NsDocument *document, const NsSuiteOptions *options, GError **error)
{
    g_autoptr(NsSuite) suite = g_new(NsSuite, 1);

    *suite = (NsSuite){.name = ns_document_keep_text(document, options->name ? options->name : "suite"),
                       .folder = ns_path_absolute(options->folder ? options->folder : ".", NULL),
                       .recipes = g_ptr_array_new_with_free_func((GDestroyNotify)ns_recipe_free),
                       .tests = g_ptr_array_new_with_free_func((GDestroyNotify)ns_test_free),
                       .document = document,
                       .other_documents = g_ptr_array_new_with_free_func((GDestroyNotify)ns_document_free)};
    return read_suite(suite, options, error) ? g_steal_pointer(&suite) : NULL;
}

char **ns_shipped_suites(void)
{
    GPtrArray *names = ns_words_new();

    for (const NsResource *resource = ns_resources; resource->path; resource++) {
        const char *name =
            g_str_has_prefix(resource->path, "suites/") ? strchr(resource->path, '/') + 1 : NULL;

        if (name)
            ns_words_addf(names, "%.*s", (int)strcspn(name, "."), name);
    }
    return ns_words_end(names);
}

static NsDocument *load_shipped(const char *name, GError **error)
{
    g_auto(GStrv) names = ns_shipped_suites();
    const int index = ns_keyword_index(name, NS_WORDS(names));

    if (index < 0) {
        g_autofree char *hint = ns_suggest(name, NS_WORDS(names));

        ns_fail(error, NS_ERROR_INPUT, "'%s' is neither a file nor a shipped suite; %s", name, hint);
        return NULL;
    }

    g_autofree char *path = g_strdup_printf("suites/%s.yaml", names[index]);
    return ns_document_load_resource(path, error);
}

NsSuite *ns_suite_load(const char *source, const NsSuiteOptions *options, GError **error)
{
    const gboolean is_file = strpbrk(source, "/.") || (g_file_test(source, G_FILE_TEST_EXISTS) &&
                                                       !g_file_test(source, G_FILE_TEST_IS_DIR));
    NsDocument *document = is_file ? ns_document_load(source, error) : load_shipped(source, error);
    /* A pipe, as from <(...), has no folder to speak of. */
    g_autofree char *folder = g_file_test(source, G_FILE_TEST_IS_REGULAR) ? g_path_get_dirname(source) : NULL;
    g_autofree char *name = g_path_get_basename(source);
    char *extension = strrchr(name + 1, '.');
    NsSuiteOptions filled = *options;

    if (extension)
        *extension = '\0';
    filled.folder = options->folder ? options->folder : folder;
    filled.name = options->name ? options->name : name;

    NsSuite *suite = document ? ns_suite_parse(document, &filled, error) : NULL;
    if (suite && folder)
        suite->path = ns_path_absolute(source, NULL);
    return suite;
}

void ns_suite_free(NsSuite *suite)
{
    if (!suite)
        return;
    g_free(suite->path);
    g_free(suite->folder);
    g_ptr_array_unref(suite->tests);
    g_ptr_array_unref(suite->recipes);
    ns_document_free(suite->document);
    ns_document_free(suite->limits);
    g_ptr_array_unref(suite->other_documents);
    g_free(suite);
}
