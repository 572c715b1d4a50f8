#include "suite/document.h"
#include "suite/recipe.h"
#include "util/error.h"

#include <string.h>

#define SUM "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

static NsDocument *document;
static NsRecipe *recipe;

/* The recipe lasts until the next call. */
static NsRecipe *parse(const char *name, const char *yaml, GError **error)
{
    g_clear_pointer(&recipe, ns_recipe_free);
    g_clear_pointer(&document, ns_document_free);
    document = yaml ? ns_document_parse("suite.yaml", yaml, strlen(yaml), NULL) : NULL;
    g_assert_true(document || !yaml);
    recipe = ns_recipe_parse(name, document ? ns_document_root(document) : NULL, "/suites", error);
    return recipe;
}

static const NsMethod *method(const char *name, const char *yaml, const char *variant)
{
    g_autoptr(GError) error = NULL;

    parse(name, yaml, &error);
    g_assert_no_error(error);
    return ns_recipe_method(recipe, variant);
}

static void test_osu_defaults_to_the_newest_release(void)
{
    static const char *const entries[] = {NULL, "{}", "{version: '', archive: '', sha256: '', prefix: ''}"};

    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++) {
        const NsMethod *osu = method("osu", entries[i], "cpu");

        g_assert_cmpstr(osu->version, ==, "7.5.2");
        g_assert_true(g_str_has_suffix(osu->archive, "/osu-micro-benchmarks-7.5.2.tar.gz"));
        g_assert_cmpstr(osu->sha256, ==, "618de3d0b1122f73a9229177d2da1e5cd62e431190580cb915f2605849cbbbdc");
        g_assert_cmpstr(ns_recipe_variants(recipe)[0], ==, "cpu");
        g_assert_null(ns_recipe_variants(recipe)[1]);
        g_assert_null(ns_recipe_binaries(recipe));
    }
}

static void test_every_release_has_its_own_checksum(void)
{
    g_auto(GStrv) versions =
        g_strsplit("5.9 6.0 6.1 6.2 7.0 7.0.1 7.1 7.1-1 7.2 7.3 7.4 7.5 7.5.1 7.5.2", " ", 0);
    g_autoptr(GHashTable) sums = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (char **version = versions; *version; version++) {
        g_autofree char *yaml = g_strconcat("version: ", *version, NULL);
        g_autofree char *ending = g_strconcat("-", *version, ".tar.gz", NULL);
        const NsMethod *osu = method("osu", yaml, "openacc");

        g_assert_true(g_str_has_suffix(osu->archive, ending));
        g_assert_true(g_hash_table_add(sums, g_strdup(osu->sha256)));
    }
}

static void test_a_users_source_replaces_the_shipped_one(void)
{
    const NsMethod *osu = method("osu", "archive: osu.tgz", "openacc");

    g_assert_cmpstr(osu->archive, ==, "/suites/osu.tgz");
    g_assert_null(osu->sha256);
    g_assert_null(osu->version);
    g_assert_nonnull(osu->build);

    osu = method("osu", "{archive: 'file:///a%20b.tgz', sha256: " SUM "}", "cpu");
    g_assert_cmpstr(osu->archive, ==, "/a b.tgz");
    g_assert_cmpstr(osu->sha256, ==, SUM);

    osu = method("osu", "{version: 8.0, sha256: " SUM "}", "cpu");
    g_assert_true(g_str_has_suffix(osu->archive, "-8.0.tar.gz"));
    g_assert_cmpstr(osu->sha256, ==, SUM);
}

static void test_variants_override_keys(void)
{
    const char *yaml = "{prefix: cpu, env: {A: 1, B: 1}, variant: [CUDA, cpu, cuda],"
                       " variants: {cuda: {prefix: /gpu, env: {B: 2}}}}";

    g_assert_cmpstr(method("osu", yaml, "cpu")->prefix, ==, "/suites/cpu");

    const NsMethod *cuda = method("osu", yaml, "cuda");
    g_autofree char *env = g_strjoinv(" ", cuda->env);
    g_assert_cmpstr(cuda->prefix, ==, "/gpu");
    g_assert_true(g_str_has_suffix(env, "A=1 B=1 B=2"));
    g_assert_cmpstr(ns_recipe_variants(recipe)[0], ==, "cuda");
    g_assert_cmpstr(ns_recipe_variants(recipe)[1], ==, "cpu");
    g_assert_null(ns_recipe_variants(recipe)[2]);
}

static void test_a_second_osu_extends_the_shipped_one(void)
{
    const NsMethod *old = method("old", "{extends: osu, version: 5.9}", "cpu");

    g_assert_cmpstr(old->name, ==, "old");
    g_assert_true(g_str_has_suffix(old->archive, "-5.9.tar.gz"));
}

static void test_one_runner_serves_all_variants(void)
{
    g_assert_cmpstr(method("runner", NULL, "rocm")->variant, ==, "cpu");
    g_assert_cmpstr(ns_recipe_binaries(recipe)[0], ==, "netsuite-runner");
}

static void test_mistakes_have_a_place_and_a_remedy(void)
{
    static const struct {
        const char *name, *yaml, *message;
    } cases[] = {
        {"osu", "version: 7.9", "suite.yaml:1:10: osu 7.9 is not a known release"},
        {"osu", "verison: 7.5", "did you mean 'version'?"},
        {"osu", "variant: gpu", "'gpu'"},
        {"osu", "variants: {cuda: {variant: cpu}}", "'variant'"},
        {"osu", "archive: http://127.0.0.1/a.tgz", "add 'sha256'"},
        {"osu", "{archive: 'gopher://127.0.0.1/a', sha256: " SUM "}", "an archive is a path"},
        {"osu", "{archive: a.tgz, sha256: abc}", "64 hexadecimal digits"},
        {"osu", "{archive: a.tgz, prefix: b}", "only one of"},
        {"osu", "{prefix: b, sha256: " SUM "}", "'sha256' checks an 'archive'"},
        {"mine", "binaries: a", "needs an 'archive', a 'source' or a 'prefix'"},
        {"mine", "source: src", "needs 'binaries'"},
        {"mine", "{source: [], binaries: a}", "needs a file or folder"},
        {"mine", "{source: src, binaries: ../a}", "file name alone"},
        {"mine", "{archive: a-$VERSION.tgz, binaries: a}", "$VERSION needs"},
        {"mine", "{archive: a.tgz, releases: [1], binaries: a}", "maps each version"},
        {"mine", "{source: src, binaries: a, version_regex: v1}", "in parentheses"},
        {"../mine", "{source: src, binaries: a}", "a fixture's name"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;

        g_assert_null(parse(cases[i].name, cases[i].yaml, &error));
        g_assert_error(error, NS_ERROR, NS_ERROR_INPUT);
        if (!strstr(error->message, cases[i].message))
            g_error("%s gave: %s", cases[i].yaml, error->message);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/recipe/default", test_osu_defaults_to_the_newest_release);
    g_test_add_func("/recipe/releases", test_every_release_has_its_own_checksum);
    g_test_add_func("/recipe/users-source", test_a_users_source_replaces_the_shipped_one);
    g_test_add_func("/recipe/variants", test_variants_override_keys);
    g_test_add_func("/recipe/extends", test_a_second_osu_extends_the_shipped_one);
    g_test_add_func("/recipe/runner", test_one_runner_serves_all_variants);
    g_test_add_func("/recipe/mistakes", test_mistakes_have_a_place_and_a_remedy);
    return g_test_run();
}
