#include "run/fixtures.h"

#include "util/array.h"
#include "util/file.h"

#include <string.h>

/* Returns NULL for a case that needs no fixture. */
static NsNeed *need_of(NsSession *session, const NsPlanned *planned)
{
    const NsTest *test = planned->test;

    if (!test->recipe || (test->kind == NS_KIND_BUILTIN && session->request.runner))
        return NULL;
    return ns_needs_find(session->needs, test, planned->result->spec.variant, &session->workshop);
}

static void add_fact(const NsNeed *need, json_t *facts)
{
    const char *version = ns_fixture_version(need->fixture), *hash = ns_fixture_hash(need->fixture);
    g_autofree char *name = g_strdup_printf("fixture %s/%s", need->method->name, need->method->variant);
    g_autofree char *text = version ? g_strjoin(" ", version, hash, NULL) : g_strdup(hash);

    ns_json_set(facts, name, ns_json_text(text));
}

void ns_fixtures_build(NsSession *session)
{
    NS_EACH_VALUE (const NsPlanned, planned, session->plan) {
        NsNeed *need = planned->obstacle || planned->result->finished ? NULL : need_of(session, planned);

        if (need)
            ns_need_want(need, planned->test, planned->benchmark);
    }
    NS_EACH (NsNeed, need, session->needs)
        if (ns_need_build(need))
            add_fact(need, session->run->facts);
}

const NsFixture *ns_fixtures_of(NsSession *session, const NsPlanned *planned)
{
    const NsNeed *need = need_of(session, planned);

    return need ? need->fixture : NULL;
}

const GError *ns_fixtures_failure(NsSession *session, const NsPlanned *planned)
{
    const NsNeed *need = need_of(session, planned);

    return need ? need->failure : NULL;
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
