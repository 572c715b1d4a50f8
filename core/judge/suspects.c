#include "judge/suspects.h"

#include "util/array.h"
#include "util/text.h"

#include <string.h>

/* A failure that could be the work of more hosts than this points at none of them. */
enum { MAX_CANDIDATES = 8 };

/* Comparable cases. A pass that had no limit to meet answers a crash, and says nothing about a miss. */
typedef struct {
    NsHostlist *ran, *met_limit;
    guint runs, limits_met;
} Family;

typedef struct {
    const NsResult *result;
    NsHostlist *candidates; /* its hosts that no comparable pass has */
    guint passes;           /* comparable ones */
} Failure;

typedef struct {
    GHashTable *families; /* key -> Family, only for those with a failure */
    GPtrArray *failures;  /* Failure */
    GHashTable *counts;   /* host -> how many failures have it as a candidate */
    NsHostlist *named;
} Inquiry;

static void family_free(gpointer data)
{
    Family *family = data;

    ns_hostlist_free(family->ran);
    ns_hostlist_free(family->met_limit);
    g_free(family);
}

static void failure_free(gpointer data)
{
    Failure *failure = data;

    ns_hostlist_free(failure->candidates);
    g_free(failure);
}

static Family *find_family(Inquiry *inquiry, const NsResult *result, gboolean create)
{
    const NsCase *spec = &result->spec;
    g_autofree char *key = g_strdup_printf("%p %p %p %" G_GINT64_FORMAT " %d", (const void *)spec->test,
                                           (const void *)spec->benchmark, (const void *)spec->variant,
                                           spec->size, ns_hostlist_count(ns_result_hosts(result)) > 1);
    Family *family = g_hash_table_lookup(inquiry->families, key);

    if (!family && create) {
        family = g_new0(Family, 1);
        family->ran = ns_hostlist_new();
        family->met_limit = ns_hostlist_new();
        g_hash_table_insert(inquiry->families, g_steal_pointer(&key), family);
    }
    return family;
}

/* A crash or a hang tells of its hosts only where the very same case ran on others. A scan names its own. */
static gboolean went_wrong(const NsResult *result)
{
    if (result->spec.kind == NS_KIND_BUILTIN && g_strcmp0(result->spec.benchmark, "scan") == 0)
        return FALSE;
    return result->status == NS_FAIL ||
           (result->spec.group && (result->cause == NS_CAUSE_CRASH || result->cause == NS_CAUSE_TIMEOUT));
}

static void record_pass(Inquiry *inquiry, const NsResult *result)
{
    Family *family = find_family(inquiry, result, FALSE);

    if (!family)
        return;
    family->runs++;
    ns_hostlist_add_all(family->ran, ns_result_hosts(result));
    if (ns_result_had_limit(result)) {
        family->limits_met++;
        ns_hostlist_add_all(family->met_limit, ns_result_hosts(result));
    }
}

static guint failures_with(const Inquiry *inquiry, const char *host)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(inquiry->counts, host));
}

static void record_failure(Inquiry *inquiry, const NsResult *result)
{
    const Family *family = find_family(inquiry, result, FALSE);
    const gboolean missed = result->status == NS_FAIL && result->cause != NS_CAUSE_VALIDATION;
    Failure *failure = g_new0(Failure, 1);

    failure->result = result;
    failure->passes = missed ? family->limits_met : family->runs;
    failure->candidates =
        ns_hostlist_without(ns_result_hosts(result), missed ? family->met_limit : family->ran);
    g_ptr_array_add(inquiry->failures, failure);
    /* A case that fails wherever it runs says nothing about hosts. */
    if (!failure->passes)
        return;
    for (guint i = 0; i < ns_hostlist_count(failure->candidates); i++) {
        const char *host = ns_hostlist_get(failure->candidates, i);

        g_hash_table_insert(inquiry->counts, (gpointer)(guintptr)host,
                            GUINT_TO_POINTER(failures_with(inquiry, host) + 1));
    }
}

/* Returns the candidates that most failures share; NULL if a suspect explains this failure already. */
static NsHostlist *likeliest(const Inquiry *inquiry, const Failure *failure)
{
    guint most = 0;

    for (guint i = 0; i < ns_hostlist_count(failure->candidates); i++) {
        const char *host = ns_hostlist_get(failure->candidates, i);

        if (ns_hostlist_contains(inquiry->named, host))
            return NULL;
        most = MAX(most, failures_with(inquiry, host));
    }

    NsHostlist *hosts = ns_hostlist_new();
    for (guint i = 0; i < ns_hostlist_count(failure->candidates); i++)
        if (failures_with(inquiry, ns_hostlist_get(failure->candidates, i)) == most)
            ns_hostlist_add(hosts, ns_hostlist_get(failure->candidates, i));
    return hosts;
}

/* Returns the device that all of a case's misses are on while another device met its limit, or NULL. */
static const char *lone_device(const NsResult *result)
{
    const char *device = NULL;

    NS_EACH_VALUE (const NsCheck, check, result->checks) {
        if (check->ok || check->warn)
            continue;
        if (!check->metric.device || (device && strcmp(device, check->metric.device) != 0))
            return NULL;
        device = check->metric.device;
    }
    NS_EACH_VALUE (const NsCheck, check, result->checks)
        if (check->metric.device && g_strcmp0(device, check->metric.device) != 0)
            return device;
    return NULL;
}

static void name_suspect(NsRun *run, const Inquiry *inquiry, const Failure *failure, const NsHostlist *hosts)
{
    const guint count = ns_hostlist_count(hosts),
                failures = failures_with(inquiry, ns_hostlist_get(hosts, 0));
    const char *device = count == 1 ? lone_device(failure->result) : NULL;
    const gboolean pair = count == 2 && ns_hostlist_count(ns_result_hosts(failure->result)) == 2;
    const NsSuspectKind kind = device ? NS_SUSPECT_DEVICE : pair ? NS_SUSPECT_PAIR : NS_SUSPECT_NODE;

    ns_run_add_suspect(run, kind, hosts, "in %u failing case%s (%s%s) and in none of %u comparable pass%s%s",
                       failures, ns_plural(failures), failure->result->spec.id, failures > 1 ? ", ..." : "",
                       failure->passes, failure->passes == 1 ? "" : "es",
                       count > 1 ? "; `netsuite scan` tells them apart" : "")
        ->name = device;
}

static int compare_breadth(gconstpointer a, gconstpointer b)
{
    return (int)ns_hostlist_count((*(const Failure *const *)a)->candidates) -
           (int)ns_hostlist_count((*(const Failure *const *)b)->candidates);
}

void ns_suspects_from_cases(NsRun *run)
{
    g_autoptr(GHashTable) families = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, family_free);
    g_autoptr(GPtrArray) failures = g_ptr_array_new_with_free_func(failure_free);
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    g_autoptr(NsHostlist) named = ns_hostlist_new();
    Inquiry inquiry = {families, failures, counts, named};

    NS_EACH (const NsSuspect, suspect, run->suspects)
        ns_hostlist_add_all(named, suspect->hosts);
    NS_EACH (const NsResult, result, run->results)
        if (went_wrong(result))
            find_family(&inquiry, result, TRUE);
    NS_EACH (const NsResult, result, run->results)
        if (result->status == NS_PASS)
            record_pass(&inquiry, result);
    NS_EACH (const NsResult, result, run->results)
        if (went_wrong(result))
            record_failure(&inquiry, result);

    /* The narrowest failures speak first, and what they name explains the broader ones. */
    g_ptr_array_sort(failures, compare_breadth);
    NS_EACH (const Failure, failure, failures) {
        g_autoptr(NsHostlist) hosts = failure->passes ? likeliest(&inquiry, failure) : NULL;

        if (ns_hostlist_count(hosts) == 0 || ns_hostlist_count(hosts) > MAX_CANDIDATES)
            continue;
        name_suspect(run, &inquiry, failure, hosts);
        ns_hostlist_add_all(named, hosts);
    }
}
