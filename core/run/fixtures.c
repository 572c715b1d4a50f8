#include "run/fixtures.h"

#include "util/array.h"
#include "util/file.h"
#include "util/words.h"

#include <string.h>

typedef struct {
    const NsMethod *method;
    NsFixture *fixture;
    GPtrArray *wanted; /* binaries */
    GError *failure;
} Build;

static void build_free(gpointer data)
{
    Build *build = data;

    ns_fixture_free(build->fixture);
    g_ptr_array_unref(build->wanted);
    g_clear_error(&build->failure);
    g_free(build);
}

static Build *build_of(NsSession *session, const NsPlanned *planned)
{
    const NsRecipe *recipe = planned->test->recipe;

    if (!recipe || (planned->test->kind == NS_KIND_BUILTIN && session->request.runner))
        return NULL;
    if (!session->fixtures)
        session->fixtures = g_hash_table_new_full(NULL, NULL, NULL, build_free);

    const NsMethod *method = ns_recipe_method(recipe, planned->result->spec.variant);
    Build *build = g_hash_table_lookup(session->fixtures, method);
    if (!build) {
        build = g_new(Build, 1);
        *build = (Build){method, ns_fixture_open(recipe, method->variant, &session->workshop), ns_words_new(),
                         NULL};
        g_hash_table_insert(session->fixtures, (gpointer)(guintptr)method, build);
    }
    return build;
}

static void make(NsSession *session, Build *build)
{
    g_auto(GStrv) binaries = ns_words_end(build->wanted);
    g_autofree char *fact = g_strdup_printf("fixture %s/%s", build->method->name, build->method->variant);

    build->wanted = ns_words_new();
    if (!ns_fixture_build(build->fixture, NS_WORDS(binaries), &build->failure))
        return;

    const char *version = ns_fixture_version(build->fixture);
    g_autofree char *described = g_strjoin(" ", version ? version : ns_fixture_hash(build->fixture),
                                           version ? ns_fixture_hash(build->fixture) : NULL, NULL);
    ns_json_set(session->run->facts, fact, ns_json_text(described));
}

void ns_fixtures_build(NsSession *session)
{
    g_autoptr(GPtrArray) builds = g_ptr_array_new();

    NS_EACH_VALUE (const NsPlanned, planned, session->plan) {
        Build *build = planned->obstacle || planned->result->finished ? NULL : build_of(session, planned);

        if (!build || build->failure)
            continue;

        g_autofree char *binary = ns_test_binary(planned->test, planned->benchmark);
        if (build->wanted->len == 0)
            g_ptr_array_add(builds, build);
        if (!g_ptr_array_find_with_equal_func(build->wanted, binary, g_str_equal, NULL))
            g_ptr_array_add(build->wanted, g_steal_pointer(&binary));
    }
    NS_EACH (Build, build, builds)
        make(session, build);
}

const NsFixture *ns_fixtures_of(NsSession *session, const NsPlanned *planned)
{
    const Build *build = build_of(session, planned);

    return build ? build->fixture : NULL;
}

const GError *ns_fixtures_failure(NsSession *session, const NsPlanned *planned)
{
    const Build *build = build_of(session, planned);

    return build ? build->failure : NULL;
}

char *ns_fixtures_program(NsSession *session, const NsPlanned *planned)
{
    const NsFixture *fixture = ns_fixtures_of(session, planned);
    g_autofree char *binary = ns_test_binary(planned->test, planned->benchmark);

    if (fixture)
        return ns_fixture_path(fixture, binary);
    if (planned->test->kind == NS_KIND_BUILTIN)
        return g_strdup(session->request.runner);
    return strchr(binary, '/') ? ns_path_absolute(binary, session->suite->folder) : g_steal_pointer(&binary);
}
