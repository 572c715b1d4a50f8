#include "report/overview.h"

#include "judge/judge.h"
#include "util/array.h"
#include "util/text.h"
#include "util/words.h"

#include <string.h>
#include <time.h>

enum { NAMED_CASES = 3 };

char *ns_overview_summary(const NsRun *run)
{
    const NsTally tally = ns_run_tally(run);
    const guint *count = tally.statuses;
    GString *text = g_string_new(count[NS_SKIP] == run->results->len ? "nothing ran: " : "");

    g_string_append_printf(text, "%u passed", count[NS_PASS]);
    if (count[NS_FAIL])
        g_string_append_printf(text, ", %u failed", count[NS_FAIL]);
    if (count[NS_ERRORED])
        g_string_append_printf(text, ", %u error%s", count[NS_ERRORED], ns_plural(count[NS_ERRORED]));
    if (count[NS_SKIP])
        g_string_append_printf(text, ", %u skipped", count[NS_SKIP]);
    if (tally.warned)
        g_string_append_printf(text, "; %u with a warning", tally.warned);
    if (tally.unlimited)
        g_string_append_printf(text, "; %u pass%s had no limit to meet", tally.unlimited,
                               tally.unlimited == 1 ? "" : "es");
    return g_string_free(text, FALSE);
}

NsShortText ns_time_text(gint64 seconds)
{
    const time_t when = (time_t)seconds;
    NsShortText result = {""};
    struct tm parts;

    if (gmtime_r(&when, &parts))
        strftime(result.text, sizeof result.text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return result;
}

GArray *ns_overview_facts(const NsRun *run)
{
    GArray *facts = ns_fields_new();
    const char *name = NULL;
    json_t *value = NULL;

    ns_fields_take(facts, "run", g_strdup(run->id));
    ns_fields_take(facts, "site", g_strdup(run->site));
    if (run->started)
        ns_fields_take(facts, "started", g_strdup(ns_time_text(run->started).text));
    if (run->ended)
        ns_fields_take(facts, "took", g_strdup(ns_duration_text((double)(run->ended - run->started)).text));
    ns_fields_take(facts, "hosts", ns_hostlist_format(run->hosts));
    ns_fields_take(facts, "launcher", g_strdup(run->launcher));
    json_object_foreach (run->facts, name, value)
        ns_fields_take(facts, name, g_strdup(json_string_value(value)));
    ns_fields_take(facts, "netsuite", g_strdup(run->version));
    return facts;
}

/* Groups in the order of their first members. */
typedef struct {
    GPtrArray *groups;
    GHashTable *by_key;
} Grouping;

static void group_free(gpointer data)
{
    NsGroup *group = data;

    g_free(group->key);
    g_ptr_array_unref(group->members);
    g_free(group);
}

static Grouping grouping_start(void)
{
    return (Grouping){g_ptr_array_new_with_free_func(group_free), g_hash_table_new(g_str_hash, g_str_equal)};
}

static void grouping_add(Grouping *grouping, const char *key, NsResult *member)
{
    NsGroup *group = g_hash_table_lookup(grouping->by_key, key);

    if (!group) {
        group = g_new(NsGroup, 1);
        *group = (NsGroup){g_strdup(key), g_ptr_array_new()};
        g_ptr_array_add(grouping->groups, group);
        g_hash_table_insert(grouping->by_key, group->key, group);
    } else if (group->members->pdata[group->members->len - 1] == member) {
        return;
    }
    g_ptr_array_add(group->members, member);
}

static GPtrArray *grouping_end(Grouping *grouping)
{
    g_hash_table_unref(grouping->by_key);
    return grouping->groups;
}

/* Two tests that were launched have logs of their own, however alike their messages are. */
static char *problem_key(const NsResult *result)
{
    const NsAttempt *last = ns_result_last(result);
    const char *test = last && last->argv && result->spec.test ? result->spec.test : "";

    return g_strdup_printf("%d %d %s\n%s", result->status, result->cause, test,
                           result->message ? result->message : "");
}

GPtrArray *ns_overview_problems(const NsRun *run)
{
    Grouping problems = grouping_start();

    for (NsStatus status = NS_FAIL; status < NS_STATUSES; status++) {
        NS_EACH (NsResult, result, run->results) {
            g_autofree char *key = result->status == status ? problem_key(result) : NULL;

            if (key)
                grouping_add(&problems, key, result);
        }
    }
    return grouping_end(&problems);
}

const NsResult *ns_group_first(const NsGroup *group)
{
    return group->members->pdata[0];
}

char *ns_group_name(const NsGroup *group)
{
    const guint count = group->members->len;
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < MIN(count, NAMED_CASES); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "",
                               ((const NsResult *)group->members->pdata[i])->spec.id);
    if (count > NAMED_CASES)
        g_string_append_printf(text, " and %u more", count - NAMED_CASES);
    return g_string_free(text, FALSE);
}

char *ns_group_hosts(const NsGroup *group)
{
    g_autoptr(NsHostlist) hosts = ns_hostlist_new();

    NS_EACH (const NsResult, result, group->members)
        ns_hostlist_add_all(hosts, ns_result_hosts(result));
    ns_hostlist_sort(hosts);
    return ns_hostlist_format(hosts);
}

static void add_caveats(GArray *fields, const NsResult *result)
{
    gboolean learning[NS_LIMIT_PEERS + 1] = {FALSE};

    NS_EACH_VALUE (const NsCheck, check, result->checks)
        learning[check->kind] |= check->learning;
    if (learning[NS_LIMIT_HISTORY])
        ns_fields_take(fields, "note",
                       g_strdup("the baseline is still being learnt, so history set no limit"));
    if (learning[NS_LIMIT_PEERS])
        ns_fields_take(fields, "note", g_strdup("there were too few peers to set a limit"));
    if (ns_case_shared_memory(result))
        ns_fields_take(
            fields, "note",
            g_strdup("all tasks ran on one host, so the figures are for shared memory, not for the network"));
    ns_case_add_notes(fields, result);
}

/* Says each text that `collect` finds once, with the cases that it is true of. */
static void add_of_cases(GArray *remarks, const char *label, const NsRun *run,
                         void (*collect)(GArray *fields, const NsResult *result), gboolean with_hosts)
{
    g_autoptr(GArray) fields = ns_fields_new();
    Grouping by_text = grouping_start();

    NS_EACH (NsResult, result, run->results) {
        collect(g_array_set_size(fields, 0), result);
        NS_EACH_VALUE (const NsField, field, fields)
            grouping_add(&by_text, field->text, result);
    }

    g_autoptr(GPtrArray) groups = grouping_end(&by_text);
    NS_EACH (const NsGroup, group, groups) {
        const gboolean all = group->members->len > 1 && group->members->len == run->results->len;
        g_autofree char *name = all ? g_strdup("every case") : ns_group_name(group);
        g_autofree char *hosts = with_hosts ? ns_group_hosts(group) : g_strdup("");

        ns_fields_take(remarks, label,
                       g_strconcat(name, *hosts ? " on " : "", hosts, ": ", group->key, NULL));
    }
}

GArray *ns_overview_remarks(const NsRun *run)
{
    GArray *remarks = ns_fields_new();
    g_autoptr(GPtrArray) untested = ns_judge_untested(run);

    NS_EACH (const char, text, untested)
        ns_fields_take(remarks, "untested", g_strdup(text));
    add_of_cases(remarks, "warning", run, ns_case_add_warnings, TRUE);
    if (run->signal)
        ns_fields_take(
            remarks, "note",
            g_strdup_printf("signal %d (%s) interrupted the run", run->signal, g_strsignal(run->signal)));
    NS_EACH (const char, note, run->notes)
        ns_fields_take(remarks, "note", g_strdup(note));
    add_of_cases(remarks, "note", run, add_caveats, FALSE);
    return remarks;
}

/* Only a pair's direction needs its hosts in order, which a compressed list may not show. */
static char *describe_suspect(const NsSuspect *suspect)
{
    g_autofree char *hosts = suspect->kind == NS_SUSPECT_PAIR ? ns_hostlist_join(suspect->hosts)
                                                              : ns_hostlist_format(suspect->hosts);

    if (!suspect->name)
        return g_steal_pointer(&hosts);
    return g_strdup_printf(suspect->kind == NS_SUSPECT_SWITCH ? "%s above %s" : "%s on %s", suspect->name,
                           hosts);
}

static char *describe_direction(const NsSuspect *suspect)
{
    const gboolean sends = g_strcmp0(suspect->direction, "send") == 0;

    if (!suspect->direction)
        return NULL;
    if (strcmp(suspect->direction, "both") == 0)
        return g_strdup("both ways");
    if (suspect->kind == NS_SUSPECT_PAIR && ns_hostlist_count(suspect->hosts) == 2)
        return g_strdup_printf("%s to %s", ns_hostlist_get(suspect->hosts, !sends),
                               ns_hostlist_get(suspect->hosts, sends));
    return g_strdup(sends ? "sending" : "receiving");
}

NsTable *ns_overview_suspects(const NsRun *run)
{
    gboolean directed = FALSE;

    if (run->suspects->len == 0)
        return NULL;
    NS_EACH (const NsSuspect, suspect, run->suspects)
        directed |= suspect->direction != NULL;

    NsTable *table = ns_table_new(NULL, "kind", "where", directed ? "direction" : "", "evidence", NULL);
    NS_EACH (const NsSuspect, suspect, run->suspects) {
        g_autofree char *where = describe_suspect(suspect);
        g_autofree char *direction = describe_direction(suspect);

        ns_table_add(table, ns_suspect_kind_names[suspect->kind]);
        ns_table_add(table, where);
        ns_table_tone(table, NS_TONE_BAD);
        ns_table_add(table, direction);
        ns_table_add(table, suspect->evidence);
    }
    return table;
}

char *ns_overview_exclude(const NsRun *run)
{
    g_autoptr(NsHostlist) hosts = ns_hostlist_new();

    NS_EACH (const NsSuspect, suspect, run->suspects)
        ns_hostlist_add_all(hosts, suspect->hosts);
    ns_hostlist_sort(hosts);
    return ns_hostlist_count(hosts) ? ns_hostlist_format(hosts) : NULL;
}

char *ns_overview_exclude_option(const NsRun *run)
{
    g_autofree char *hosts = ns_overview_exclude(run);
    g_autofree char *quoted = ns_words_quote((const char *[]){hosts, NULL});

    return hosts ? g_strconcat("--exclude=", quoted, NULL) : NULL;
}
