#include "run/request.h"

#include "store/store.h"
#include "util/array.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"
#include "util/words.h"

#include <string.h>

typedef enum { TEXT, NUMBER, FLAG } Type;

static const struct {
    const char *key;
    Type type;
    size_t offset;
} members[] = {
    {"launcher", TEXT, offsetof(NsRequest, launcher)},
    {"nodes", TEXT, offsetof(NsRequest, nodes)},
    {"hosts", TEXT, offsetof(NsRequest, hosts)},
    {"slots", NUMBER, offsetof(NsRequest, slots)},
    {"jobs", NUMBER, offsetof(NsRequest, jobs)},
    {"single_node", FLAG, offsetof(NsRequest, single_node)},
    {"disruptive", FLAG, offsetof(NsRequest, disruptive)},
    {"learn", FLAG, offsetof(NsRequest, learn)},
    {"partition", TEXT, offsetof(NsRequest, scheduler.partition)},
    {"account", TEXT, offsetof(NsRequest, scheduler.account)},
    {"qos", TEXT, offsetof(NsRequest, scheduler.qos)},
    {"reservation", TEXT, offsetof(NsRequest, scheduler.reservation)},
    {"exclude", TEXT, offsetof(NsRequest, scheduler.exclude)},
    {"time", TEXT, offsetof(NsRequest, scheduler.time)},
    {"cache", TEXT, offsetof(NsRequest, cache)},
};

json_t *ns_request_encode(const NsRequest *request, const NsSuite *suite, const NsSiteFile *site)
{
    g_auto(GStrv) sets = ns_words_redact(request->sets);
    json_t *json = json_object();

    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        const void *member = (const char *)request + members[i].offset;

        if (members[i].type == TEXT)
            ns_json_set(json, members[i].key, ns_json_text(*(const char *const *)member));
        else if (*(const int *)member)
            ns_json_set(json, members[i].key,
                        members[i].type == FLAG ? json_true() : json_integer(*(const int *)member));
    }
    ns_json_set(json, "set", ns_json_words(NS_WORDS(sets)));
    ns_json_set(json, "only", ns_json_words(request->only));
    ns_json_set(json, "suite", ns_json_text(suite->name));
    ns_json_set(json, "folder", ns_json_text(suite->folder));
    ns_json_set(json, "suite_file", ns_json_text(suite->path));
    ns_json_set(json, "site_file", ns_json_text(site->path));
    return json;
}

static void add_option(GPtrArray *words, const char *name, const char *value)
{
    if (value)
        ns_words_addf(words, "--%s=%s", name, value);
}

char *ns_request_command(const NsRequest *request, const NsSuite *suite, const NsSiteFile *site,
                         const char *folder)
{
    g_autofree char *suite_copy = g_build_filename(folder, NS_SUITE_FILE, NULL);
    g_autofree char *limits_copy = g_build_filename(folder, NS_LIMITS_FILE, NULL);
    GPtrArray *words = ns_words_new();

    ns_words_extend(words, (const char *[]){"netsuite", "run", suite->path ? suite->path : suite_copy, NULL});
    for (const char *const *pattern = request->only; pattern && *pattern; pattern++)
        add_option(words, "only", *pattern);
    for (const char *const *set = request->sets; set && *set; set++)
        add_option(words, "set", *set);
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        const void *member = (const char *)request + members[i].offset;
        g_autofree char *name = g_strdelimit(g_strdup(members[i].key), "_", '-');

        if (members[i].type == TEXT)
            add_option(words, name, *(const char *const *)member);
        else if (members[i].type == FLAG && *(const int *)member)
            ns_words_addf(words, "--%s", name);
        else if (*(const int *)member)
            ns_words_addf(words, "--%s=%d", name, *(const int *)member);
    }
    add_option(words, "limits", suite->limits ? limits_copy : NULL);
    add_option(words, "site", site->path);
    add_option(words, "results", request->results);

    g_auto(GStrv) argv = ns_words_end(words);
    g_auto(GStrv) redacted = ns_words_redact(NS_WORDS(argv));
    return ns_words_quote(NS_WORDS(redacted));
}

static void decode(NsStoredRequest *stored, const char *const *sets)
{
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        void *member = (char *)&stored->request + members[i].offset;

        if (members[i].type == TEXT)
            *(const char **)member = ns_json_get_text(stored->json, members[i].key);
        else if (members[i].type == FLAG)
            *(int *)member = ns_json_get_flag(stored->json, members[i].key);
        else
            *(int *)member = (int)(ns_json_get_integer(stored->json, members[i].key, 0) & G_MAXINT);
    }
    stored->sets = ns_environment_merge(ns_json_get_words(stored->json, "set"), sets);
    stored->only = ns_json_get_words(stored->json, "only");
    stored->request.sets = NS_WORDS(stored->sets);
    stored->request.only = *stored->only ? NS_WORDS(stored->only) : NULL;
}

/* The run's copy lacks the credentials in URLs, so the original serves as long as it is unchanged.
 * Returns NULL if the run has no such file. */
static char *choose_file(const char *folder, const char *name, const char *original)
{
    g_autofree char *copy = g_build_filename(folder, name, NULL);
    g_autoptr(GString) kept = ns_file_read(copy, 4 * (gsize)NS_MAX_FILE_SIZE, NULL);
    const gboolean readable = kept && original && g_file_test(original, G_FILE_TEST_IS_REGULAR);
    g_autoptr(NsDocument) document = readable ? ns_document_load(original, NULL) : NULL;
    g_autofree char *present = document ? ns_document_redacted(document) : NULL;

    if (!kept)
        return NULL;
    return g_strdup(g_strcmp0(present, kept->str) == 0 ? original : copy);
}

static gboolean check_intact(char *const *words, GError **error)
{
    for (; words && *words; words++)
        if (strstr(*words, "://") && strstr(*words, "***"))
            return ns_fail(error, NS_ERROR_INPUT,
                           "the run does not store all of %s; give its --set again, or put the suite and "
                           "site files back as they were",
                           *words);
    return TRUE;
}

static gboolean check_all_intact(const NsStoredRequest *stored, GError **error)
{
    NS_EACH (const NsTest, test, stored->suite->tests)
        if (!check_intact(test->words, error) || !check_intact(test->env, error))
            return FALSE;
    return check_intact(stored->site->env, error);
}

NsStoredRequest *ns_request_restore(json_t *json, const char *folder, const char *const *sets, GError **error)
{
    g_autoptr(NsStoredRequest) stored = g_new0(NsStoredRequest, 1);
    const char *original_site = ns_json_get_text(json, "site_file");
    g_autofree char *site = choose_file(folder, NS_SITE_FILE, original_site);
    g_autofree char *suite = choose_file(folder, NS_SUITE_FILE, ns_json_get_text(json, "suite_file"));
    g_autofree char *limits = choose_file(folder, NS_LIMITS_FILE, NULL);

    stored->json = json_incref(json);
    decode(stored, sets);
    if (!suite || !stored->request.cache || !site != !original_site) {
        ns_fail(error, NS_ERROR_SYSTEM, "the run is damaged: %s lacks its suite, its site or its options",
                folder);
        return NULL;
    }
    stored->site = ns_site_file_load_copy(site, original_site, error);

    const NsSuiteOptions options = {.site = stored->site,
                                    .sets = stored->request.sets,
                                    .limits = limits,
                                    .folder = ns_json_get_text(json, "folder"),
                                    .name = ns_json_get_text(json, "suite")};
    stored->suite = stored->site ? ns_suite_load(suite, &options, error) : NULL;
    return stored->suite && check_all_intact(stored, error) ? g_steal_pointer(&stored) : NULL;
}

void ns_stored_request_free(NsStoredRequest *stored)
{
    if (!stored)
        return;
    ns_suite_free(stored->suite);
    ns_site_file_free(stored->site);
    json_decref(stored->json);
    g_strfreev(stored->sets);
    g_strfreev(stored->only);
    g_free(stored);
}

void ns_scheduler_options_fill(NsSchedulerOptions *options, const NsSchedulerOptions *fallback)
{
    options->partition = options->partition ? options->partition : fallback->partition;
    options->account = options->account ? options->account : fallback->account;
    options->qos = options->qos ? options->qos : fallback->qos;
    options->reservation = options->reservation ? options->reservation : fallback->reservation;
    options->exclude = options->exclude ? options->exclude : fallback->exclude;
    options->time = options->time ? options->time : fallback->time;
}
