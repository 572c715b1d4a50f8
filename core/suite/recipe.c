#include "suite/recipe.h"

#include "suite/document.h"
#include "util/file.h"
#include "util/text.h"
#include "util/words.h"

#include <string.h>

enum { VARIANTS = 4, SHA256_DIGITS = 64, DEFAULT_TIMEOUT = 1800 };

const char *const ns_variant_names[VARIANTS + 1] = {"cpu", "cuda", "rocm", "openacc", NULL};
const char *const ns_shipped_recipes[] = {"osu", "runner", NULL};
const char *const ns_recipe_keys[] = {"extends",       "variant", "variants", "one_build", "releases",
                                      "version",       "archive", "sha256",   "source",    "prefix",
                                      "configure",     "build",   "env",      "binaries",  "marker",
                                      "version_regex", "mpi",     "timeout",  NULL};

struct NsRecipe {
    char *name;
    NsDocument *shipped;
    const char *variants[VARIANTS + 1];
    gboolean one_build;
    NsMethod methods[VARIANTS];
};

/* The maps that speak of one variant, strongest first. Any of them may be NULL. */
enum { USER_VARIANT, USER, SHIPPED_VARIANT, SHIPPED, LAYERS };
typedef struct {
    const NsNode *maps[LAYERS];
    const char *folder;
} Layers;

/* An empty value counts as absent, so that a suite can fill a key from a var that is empty by default. */
static const NsNode *stated(const NsNode *map, const char *key)
{
    const NsNode *node = ns_node_get(map, key);

    return ns_node_is_blank(node) ? NULL : node;
}

static const NsNode *lookup_within(const Layers *layers, int end, const char *key)
{
    const NsNode *node = NULL;

    for (int i = 0; !node && i < end; i++)
        node = stated(layers->maps[i], key);
    return node;
}

static const NsNode *lookup(const Layers *layers, const char *key)
{
    return lookup_within(layers, LAYERS, key);
}

/* Returns the end of the layers from one file: the user's, or also the shipped one. */
static int end_of_file(int layer)
{
    return layer <= USER ? USER + 1 : LAYERS;
}

/* Where a fault of the recipe as a whole is shown. */
static const NsNode *entry(const Layers *layers)
{
    return layers->maps[USER] ? layers->maps[USER] : layers->maps[SHIPPED];
}

static gboolean is_file_name(const char *name, const char *also)
{
    for (const char *at = name; *at; at++)
        if (!g_ascii_isalnum(*at) && !strchr("_-+.", *at) && !strchr(also, *at))
            return FALSE;
    return *name && !strchr("-.", *name) && strlen(name) <= 100;
}

static gboolean read_sha256(const NsNode *node, NsMethod *method, GError **error)
{
    const char *text = NULL;

    if (!ns_node_text(node, &text, error))
        return FALSE;
    if (text && (strlen(text) != SHA256_DIGITS || strspn(text, "0123456789abcdefABCDEF") != SHA256_DIGITS))
        return ns_node_fail(node, error, "a sha256 is 64 hexadecimal digits, as sha256sum prints them");
    method->sha256 = text ? g_ascii_strdown(text, -1) : NULL;
    return TRUE;
}

/* Sets *sha256 to the checksum of the release, which settles its version whatever a binary says. */
static gboolean choose_release(const Layers *layers, const NsNode *releases, NsMethod *method,
                               const NsNode **sha256, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);

    for (guint i = 0; i < releases->count; i++) {
        if (strcmp(releases->keys[i]->text, method->version) == 0) {
            *sha256 = releases->values[i];
            g_clear_pointer(&method->version_text, g_regex_unref);
            return TRUE;
        }
        g_string_append_printf(known, "%s%s", i ? ", " : "", releases->keys[i]->text);
    }
    return ns_node_fail(lookup(layers, "version"), error,
                        "%s %s is not a known release; add its 'sha256', or use one of: %s", method->name,
                        method->version, known->str);
}

static gboolean locate_archive(const NsNode *node, const char *folder, NsMethod *method, GError **error)
{
    static const char *const schemes[] = {"http", "https", "ftp", NULL};
    g_auto(GStrv) parts = g_strsplit(node->text, "$VERSION", -1);

    if (parts[1] && !method->version)
        return ns_node_fail(node, error, "$VERSION needs a 'version' or 'releases' beside it");

    g_autofree char *text = g_strjoinv(method->version, parts);
    g_autofree char *scheme = strstr(text, "://") ? g_uri_parse_scheme(text) : NULL;
    if (!scheme) {
        method->archive = ns_path_absolute(text, folder);
    } else if (ns_keyword_equal(scheme, "file")) {
        method->archive = g_filename_from_uri(text, NULL, NULL);
    } else if (ns_keyword_index(scheme, schemes) >= 0) {
        method->archive = g_steal_pointer(&text);
        if (!method->sha256)
            return ns_node_fail(node, error, "a download needs its checksum; add 'sha256'");
    }
    return method->archive ||
           ns_node_fail(node, error, "an archive is a path, or an http, https, ftp or file URL");
}

/* The releases and checksums of weaker layers describe another archive, so they do not count. The last
 * release is the default. */
static gboolean read_archive(const Layers *layers, int layer, NsMethod *method, GError **error)
{
    const NsNode *archive = stated(layers->maps[layer], "archive");
    const NsNode *releases = lookup_within(layers, end_of_file(layer), "releases");
    const NsNode *sha256 = lookup_within(layers, layer + 1, "sha256");
    const char *text = NULL;

    if (releases && (releases->kind != NS_NODE_MAP || releases->count == 0))
        return ns_node_fail(releases, error, "'releases' maps each version to its archive's sha256");
    if (releases && !method->version)
        method->version = releases->keys[releases->count - 1]->text;
    return ns_node_text(archive, &text, error) &&
           (sha256 || !releases || choose_release(layers, releases, method, &sha256, error)) &&
           read_sha256(sha256, method, error) && locate_archive(archive, layers->folder, method, error);
}

static gboolean read_origin(const Layers *layers, NsMethod *method, GError **error)
{
    for (int i = 0; i < LAYERS; i++) {
        const NsNode *map = layers->maps[i], *sha256 = lookup_within(layers, i + 1, "sha256");
        const NsNode *archive = stated(map, "archive"), *source = stated(map, "source");
        const NsNode *prefix = stated(map, "prefix");
        const char *text = NULL;

        if (!!archive + !!source + !!prefix > 1)
            return ns_node_fail(prefix ? prefix : source, error,
                                "a fixture has only one of 'archive', 'source' and 'prefix'");
        if ((archive || source || prefix) &&
            !ns_node_text(lookup_within(layers, end_of_file(i), "version"), &method->version, error))
            return FALSE;
        if (archive)
            return read_archive(layers, i, method, error);
        if ((source || prefix) && sha256)
            return ns_node_fail(sha256, error, "'sha256' checks an 'archive', and this fixture has none");
        if (source) {
            method->source_base = i < SHIPPED_VARIANT ? ns_path_absolute(".", layers->folder) : NULL;
            return ns_node_words(source, &method->sources, error) &&
                   (*method->sources || ns_node_fail(source, error, "'source' needs a file or folder"));
        }
        if (prefix) {
            method->prefix =
                ns_node_text(prefix, &text, error) ? ns_path_absolute(text, layers->folder) : NULL;
            return method->prefix != NULL;
        }
    }
    return ns_node_fail(entry(layers), error, "fixture '%s' needs an 'archive', a 'source' or a 'prefix'",
                        method->name);
}

static gboolean read_binaries(const Layers *layers, NsMethod *method, GError **error)
{
    const NsNode *node = lookup(layers, "binaries");

    if (ns_node_items(node) == 0)
        return ns_node_fail(node ? node : entry(layers), error,
                            "fixture '%s' needs 'binaries': the file names of its programs", method->name);
    if (!ns_node_words(node, &method->binaries, error))
        return FALSE;
    for (guint i = 0; method->binaries[i]; i++)
        if (!is_file_name(method->binaries[i], "*?"))
            return ns_node_fail(ns_node_item(node, i), error,
                                "give a binary's file name alone; it is found in whichever folder it lies");
    return TRUE;
}

/* Stronger layers come later, so their values win. */
static gboolean read_env(const Layers *layers, NsMethod *method, GError **error)
{
    g_autoptr(GPtrArray) env = ns_words_new();

    for (int i = LAYERS; i-- > 0;) {
        g_auto(GStrv) settings = NULL;

        if (!ns_node_environment(stated(layers->maps[i], "env"), &settings, error))
            return FALSE;
        ns_words_extend(env, NS_WORDS(settings));
    }
    method->env = ns_words_end(g_steal_pointer(&env));
    return TRUE;
}

static gboolean read_version_regex(const NsNode *node, NsMethod *method, GError **error)
{
    g_autoptr(GError) fault = NULL;
    const char *pattern = NULL;

    if (!node)
        return TRUE;
    if (!ns_node_text(node, &pattern, error))
        return FALSE;
    method->version_text = g_regex_new(pattern, G_REGEX_RAW, 0, &fault);
    if (!method->version_text)
        return ns_node_fail(node, error, "%s", fault->message);
    return g_regex_get_capture_count(method->version_text) > 0 ||
           ns_node_fail(node, error, "put the version in parentheses, as in 'version (\\S+)'");
}

static gboolean read_method(const Layers *layers, NsMethod *method, GError **error)
{
    method->mpi = TRUE;
    method->timeout = DEFAULT_TIMEOUT;
    return read_version_regex(lookup(layers, "version_regex"), method, error) &&
           read_origin(layers, method, error) && read_binaries(layers, method, error) &&
           ns_node_words(lookup(layers, "configure"), &method->configure, error) &&
           ns_node_words(lookup(layers, "build"), &method->build, error) && read_env(layers, method, error) &&
           ns_node_words(lookup(layers, "marker"), &method->markers, error) &&
           ns_node_flag(lookup(layers, "mpi"), &method->mpi, error) &&
           ns_node_duration(lookup(layers, "timeout"), &method->timeout, error);
}

static void clear_method(NsMethod *method)
{
    g_free(method->prefix);
    g_free(method->archive);
    g_free(method->sha256);
    g_strfreev(method->sources);
    g_free(method->source_base);
    g_clear_pointer(&method->version_text, g_regex_unref);
    g_strfreev(method->configure);
    g_strfreev(method->build);
    g_strfreev(method->env);
    g_strfreev(method->binaries);
    g_strfreev(method->markers);
}

static gboolean check_keys(const NsNode *map, GError **error)
{
    if (!map)
        return TRUE;
    if (!ns_node_check_map(map, "a fixture", ns_recipe_keys, error))
        return FALSE;

    const NsNode *variants = stated(map, "variants");
    if (variants && !ns_node_check_map(variants, "'variants'", ns_variant_names, error))
        return FALSE;
    for (guint i = 0; variants && i < variants->count; i++)
        if (!ns_node_check_map(variants->values[i], "a variant", ns_recipe_keys + NS_RECIPE_ONLY_KEYS, error))
            return FALSE;
    return TRUE;
}

static gboolean read_default_variants(const NsNode *node, NsRecipe *recipe, GError **error)
{
    guint count = 0;

    for (guint i = 0; i < ns_node_items(node); i++) {
        int index = 0;

        if (!ns_node_choice(ns_node_item(node, i), "variant", ns_variant_names, &index, error))
            return FALSE;
        if (!g_strv_contains(recipe->variants, ns_variant_names[index]))
            recipe->variants[count++] = ns_variant_names[index];
    }
    if (count == 0)
        recipe->variants[0] = ns_variant_names[0];
    return TRUE;
}

static gboolean read_recipe(Layers *layers, NsRecipe *recipe, GError **error)
{
    if (!is_file_name(recipe->name, ""))
        return ns_node_fail(entry(layers), error,
                            "a fixture's name is letters, digits, '_', '-', '+' and '.'");
    if (!read_default_variants(lookup(layers, "variant"), recipe, error) ||
        !ns_node_flag(lookup(layers, "one_build"), &recipe->one_build, error))
        return FALSE;
    for (int i = 0; i < (recipe->one_build ? 1 : VARIANTS); i++) {
        const char *variant = ns_variant_names[i];

        layers->maps[USER_VARIANT] = ns_node_get(stated(layers->maps[USER], "variants"), variant);
        layers->maps[SHIPPED_VARIANT] = ns_node_get(stated(layers->maps[SHIPPED], "variants"), variant);
        recipe->methods[i] = (NsMethod){.name = recipe->name, .variant = variant};
        if (!read_method(layers, &recipe->methods[i], error))
            return FALSE;
    }
    return TRUE;
}

static gboolean load_shipped(Layers *layers, NsRecipe *recipe, GError **error)
{
    const NsNode *node = layers->maps[USER];
    int index = ns_keyword_index(recipe->name, ns_shipped_recipes);

    if (index >= 0 && ns_node_is_blank(node))
        layers->maps[USER] = NULL;
    if (!check_keys(layers->maps[USER], error) ||
        !ns_node_choice(lookup(layers, "extends"), "shipped recipe", ns_shipped_recipes, &index, error))
        return FALSE;
    if (index < 0)
        return TRUE;

    g_autofree char *path = g_strdup_printf("fixtures/%s.yaml", ns_shipped_recipes[index]);
    recipe->shipped = ns_document_load_resource(path, error);
    layers->maps[SHIPPED] = recipe->shipped ? ns_document_root(recipe->shipped) : NULL;
    return recipe->shipped && check_keys(layers->maps[SHIPPED], error);
}

NsRecipe *ns_recipe_parse(const char *name, const NsNode *node, const char *folder, GError **error)
{
    g_autoptr(NsRecipe) recipe = g_new0(NsRecipe, 1);
    Layers layers = {.maps[USER] = node, .folder = folder};

    recipe->name = g_strdup(name);
    return load_shipped(&layers, recipe, error) && read_recipe(&layers, recipe, error)
               ? g_steal_pointer(&recipe)
               : NULL;
}

void ns_recipe_free(NsRecipe *recipe)
{
    if (!recipe)
        return;
    for (int i = 0; i < VARIANTS; i++)
        clear_method(&recipe->methods[i]);
    ns_document_free(recipe->shipped);
    g_free(recipe->name);
    g_free(recipe);
}

const char *ns_recipe_name(const NsRecipe *recipe)
{
    return recipe->name;
}

const char *const *ns_recipe_variants(const NsRecipe *recipe)
{
    return recipe->variants;
}

const char *const *ns_recipe_binaries(const NsRecipe *recipe)
{
    const char *const *binaries = NS_WORDS(ns_recipe_method(recipe, recipe->variants[0])->binaries);

    for (const char *const *name = binaries; *name; name++)
        if (strpbrk(*name, "*?"))
            return NULL;
    return binaries;
}

const NsMethod *ns_recipe_method(const NsRecipe *recipe, const char *variant)
{
    const int index = ns_keyword_index(variant, ns_variant_names);

    g_assert(index >= 0);
    return &recipe->methods[recipe->one_build ? 0 : index];
}
