#include "command.h"
#include "fixture/cache.h"
#include "fixture/need.h"
#include "options.h"
#include "progress.h"
#include "report/table.h"
#include "run_options.h"
#include "site/environment.h"
#include "suite/suite.h"
#include "util/array.h"
#include "util/error.h"
#include "util/process.h"
#include "util/text.h"
#include "util/words.h"

enum { DAY = 24 * 3600 };

static int days = 30;
static gboolean all;

static const GOptionEntry own_options[] = {
    {"days", 0, 0, G_OPTION_ARG_INT, &days,
     "prune: remove what has not been used for this long (default: 30)", "N"},
    {"all", 0, 0, G_OPTION_ARG_NONE, &all, "prune: remove it however lately it was used", NULL},
    {0},
};

static void add_needs(GPtrArray *needs, const NsTest *test, const NsWorkshop *workshop)
{
    NS_EACH (const char, variant, test->variants)
        NS_EACH (const NsBenchmark, benchmark, test->benchmarks)
            ns_need_want(ns_needs_find(needs, test, variant, workshop), test, benchmark);
}

/* Prints what became of it. Returns FALSE if a test that is not optional could not run. */
static gboolean meet_need(NsNeed *need, gboolean build)
{
    if (build ? ns_need_build(need) : ns_fixture_fetch(need->fixture, &need->failure)) {
        g_autofree char *path = ns_fixture_path(need->fixture, need->binaries->pdata[0]);
        g_autofree char *folder = g_path_get_dirname(path);
        const char *fetched = need->method->archive ? "fetched" : "nothing to fetch";

        ns_progress_end();
        printf("%s/%s: %s%s\n", need->method->name, need->method->variant, build ? "ready in " : fetched,
               build ? folder : "");
        return TRUE;
    }

    const gboolean skipped = need->optional && need->failure->code == NS_ERROR_ABSENT;
    g_autofree char *line = g_strconcat(skipped ? "skipped the optional fixture " : "netsuite: fixture ",
                                        need->failure->message, NULL);
    ns_progress.say(line, FALSE, NULL);
    return skipped;
}

static int meet_needs(const GPtrArray *suites, gboolean build, const NsWorkshop *workshop)
{
    g_autoptr(GPtrArray) needs = ns_needs_new();
    int status = NS_EXIT_PASS;

    NS_EACH (const NsSuite, suite, suites)
        NS_EACH (const NsTest, test, suite->tests)
            if (test->recipe)
                add_needs(needs, test, workshop);
    if (needs->len == 0)
        puts("no test uses a fixture");
    NS_EACH (NsNeed, need, needs)
        if (!ns_interrupted() && !meet_need(need, build))
            status = NS_EXIT_ERROR;
    return status;
}

/* Both shipped fixtures go by their names: `osu` is a suite too, and `smoke` uses nothing but the runner. */
static const char *suite_for(const char *argument)
{
    return g_str_equal(argument, "runner") && !g_file_test(argument, G_FILE_TEST_IS_REGULAR) ? "smoke"
                                                                                             : argument;
}

static int prepare(char **sources, gboolean build, const NsSiteFile *site, const char *cache, GError **error)
{
    g_autoptr(GPtrArray) suites = g_ptr_array_new_with_free_func((GDestroyNotify)ns_suite_free);
    const NsSuiteOptions options = ns_option_suite(site);

    if (!*sources)
        return ns_fail(error, NS_ERROR_INPUT, "name a suite, as in `netsuite fixture %s osu`",
                       build ? "build" : "fetch");
    for (; *sources; sources++) {
        NsSuite *suite = ns_suite_load(suite_for(*sources), &options, error);

        if (!suite)
            return NS_EXIT_USAGE;
        g_ptr_array_add(suites, suite);
    }
    ns_process_catch_signals();
    if (!ns_site_activate(site, NULL, error))
        return NS_EXIT_ERROR;

    g_autofree char *results = ns_option_results(site);
    g_autoptr(NsToolchain) toolchain = ns_toolchain_detect(site);
    const NsWorkshop workshop = {.cache = cache,
                                 .results = results,
                                 .site = site,
                                 .toolchain = toolchain,
                                 .progress = ns_progress.say};
    return meet_needs(suites, build, &workshop);
}

/* With no name, every entry is meant. */
static gboolean is_named(const NsEntry *entry, char **names)
{
    const char *name = ns_json_get_text(entry->facts, "name");

    return !*names || (name && ns_keyword_index(name, NS_WORDS(names)) >= 0);
}

static json_t *entry_json(const NsEntry *entry)
{
    json_t *object = json_pack("{ss sb so* so sI sI}", "kind", entry->is_build ? "build" : "download",
                               "complete", entry->complete, "folder", ns_json_text(entry->folder), "binaries",
                               ns_json_words(NS_WORDS(entry->binaries)), "bytes", (json_int_t)entry->bytes,
                               "used", (json_int_t)entry->used);

    json_object_update_missing(object, entry->facts);
    return object;
}

static void add_row(NsTable *table, const NsEntry *entry)
{
    g_autoptr(GDateTime) used = g_date_time_new_from_unix_local(entry->used);
    g_autofree char *day = used ? g_date_time_format(used, "%F") : NULL;
    g_autofree char *folder = g_path_get_basename(entry->folder);
    const guint count = g_strv_length(entry->binaries);

    ns_table_addf(table, "%s/%.*s", entry->is_build ? "builds" : "downloads", entry->is_build ? G_MAXINT : 12,
                  folder);
    if (!entry->complete)
        ns_table_add(table, "unfinished");
    else if (entry->is_build && count > 1)
        ns_table_addf(table, "%u binaries", count);
    else
        ns_table_add(table, entry->is_build ? entry->binaries[0] : ns_json_get_text(entry->facts, "source"));
    ns_table_add(table, ns_json_get_text(entry->facts, "version"));
    ns_table_add(table, ns_json_get_text(entry->facts, "mpi"));
    ns_table_add(table, ns_json_get_text(entry->facts, "compiler"));
    ns_table_addf(table, "%.1f MB", (double)entry->bytes / 1e6);
    ns_table_add(table, day);
}

static int list(char **names, const char *cache, gboolean json)
{
    g_autoptr(GPtrArray) entries = ns_cache_list(cache);
    g_autoptr(json_t) array = json_array();
    g_autoptr(NsTable) table =
        ns_table_new(cache, "entry", "holds", "version", "MPI", "compiler", ">size", "last used", NULL);
    const NsReportStyle style = ns_style_for(stdout);

    NS_EACH (const NsEntry, entry, entries) {
        if (is_named(entry, names)) {
            json_array_append_new(array, entry_json(entry));
            add_row(table, entry);
        }
    }
    if (json) {
        g_autoptr(json_t) root =
            json_pack("{si so* sO}", "schema", 1, "cache", ns_json_text(cache), "entries", array);

        ns_json_print(stdout, root);
        putchar('\n');
    } else if (json_array_size(array)) {
        ns_table_print(stdout, table, 0, &style);
    } else {
        printf("%s holds no %sfixture\n", cache, *names ? "such " : "");
    }
    return NS_EXIT_PASS;
}

static int prune(char **names, const char *cache, GError **error)
{
    g_autoptr(GPtrArray) entries = ns_cache_list(cache);
    const gint64 oldest = g_get_real_time() / G_USEC_PER_SEC - (gint64)days * DAY;
    gint64 bytes = 0;
    guint count = 0;

    if (days < 0)
        return ns_fail(error, NS_ERROR_INPUT, "--days cannot be negative");
    NS_EACH (const NsEntry, entry, entries) {
        gboolean busy = FALSE;

        if (!is_named(entry, names) || (!all && entry->complete && entry->used > oldest))
            continue;
        /* One entry of another user must not keep the rest from being pruned. */
        if (!ns_entry_remove(entry, &busy, *error ? NULL : error))
            continue;
        printf("%s %s%s\n", busy ? "kept" : "removed", entry->folder, busy ? ", which is in use" : "");
        count += !busy;
        bytes += busy ? 0 : entry->bytes;
    }
    printf("removed %u of %u, %.1f MB\n", count, entries->len, (double)bytes / 1e6);
    return NS_EXIT_PASS;
}

static int fixture(char **arguments, GError **error)
{
    enum { FETCH, BUILD, LIST, PRUNE };
    static const char *const actions[] = {"fetch", "build", "list", "prune", NULL};
    const int action = ns_keyword_choose(arguments[0], actions, "action", error);
    const NsSiteFile *site = action < 0 ? NULL : ns_option_site(error);
    gboolean json = FALSE;

    if (!site || !ns_option_json(&json, error))
        return NS_EXIT_USAGE;
    if (json && action != LIST)
        return ns_fail(error, NS_ERROR_INPUT, "only `netsuite fixture list` has a JSON form");

    g_autofree char *cache = ns_option_cache(site);
    if (action == LIST)
        return list(arguments + 1, cache, json);
    if (action == PRUNE)
        return prune(arguments + 1, cache, error);
    return prepare(arguments + 1, action == BUILD, site, cache, error);
}

const NsCommand ns_command_fixture = {
    .name = "fixture",
    .arguments = "fetch|build SUITE... | list|prune [NAME...]",
    .min_arguments = 1,
    .max_arguments = G_MAXUINT,
    .summary = "Fetch, build, list and prune the benchmarks in the cache",
    .description =
        "`fetch` downloads the archives that the suites need, and `build` also builds their binaries, so\n"
        "that a login node can prepare for nodes with no internet; `runner` in place of a suite means the\n"
        "program behind the builtins. `list` shows the cache, and `prune` removes what is unfinished or\n"
        "long unused; both may be narrowed to fixtures by name.",
    .example = "netsuite fixture build osu --cache /scratch/netsuite\nnetsuite fixture prune runner --all",
    .options = (const GOptionEntry *const[]){own_options, ns_vars_options, ns_cache_options, ns_site_options,
                                             ns_format_options, NULL},
    .run = fixture,
};
