#include "launch/pool.h"

#include "launch/slurm.h"
#include "util/error.h"
#include "util/file.h"

#include <stdlib.h>

enum { MAX_NODEFILE = 256 << 20 };

gboolean ns_pool_enclosed(void)
{
    return g_getenv("SLURM_JOB_ID") || g_getenv("PBS_NODEFILE") || g_getenv("LSB_MCPU_HOSTS") ||
           g_getenv("LSB_HOSTS");
}

void ns_pool_add_untested(NsPool *pool, const char *host, const char *reason)
{
    const NsUntested untested = {g_intern_string(host), g_intern_string(reason)};

    g_array_append_val(pool->untested, untested);
}

void ns_pool_use_stand_ins(NsPool *pool, guint count, NsHostsState state)
{
    ns_hostlist_free(pool->hosts);
    pool->hosts = ns_hostlist_new();
    pool->state = state;
    for (guint i = 1; i <= MAX(count, 1); i++) {
        char name[32];

        g_snprintf(name, sizeof name, "node%u", i);
        ns_hostlist_add(pool->hosts, name);
    }
}

/* PBS and LSF list a host once for each slot, or LSF with a count after it. */
static NsHostlist *read_slot_list(const char *text, gboolean counted, guint *slots, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(text, " \t\r\n", 0);
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) names = g_string_new(NULL);
    char *host = NULL;

    for (char **word = words; *word; word++) {
        if (!**word || (counted && !host && (host = *word)))
            continue;
        host = counted ? host : *word;

        const guint before = GPOINTER_TO_UINT(g_hash_table_lookup(counts, host));
        if (!g_hash_table_contains(counts, host))
            g_string_append_printf(names, "%s,", host);
        g_hash_table_insert(counts, host,
                            GUINT_TO_POINTER(before + (counted ? strtoul(*word, NULL, 10) : 1)));
        host = NULL;
    }

    GHashTableIter iterator;
    gpointer count = NULL;
    guint least = G_MAXUINT;
    g_hash_table_iter_init(&iterator, counts);
    while (g_hash_table_iter_next(&iterator, NULL, &count))
        least = MIN(least, GPOINTER_TO_UINT(count));
    /* One line for each host says nothing about its slots. */
    *slots = least > 1 && least < G_MAXUINT ? least : 0;
    return ns_hostlist_parse(names->str, error);
}

static NsHostlist *hosts_of_job(NsPool *pool)
{
    const char *nodefile = g_getenv("PBS_NODEFILE");

    if (g_getenv("SLURM_JOB_ID"))
        return ns_slurm_enclosing_hosts(pool);
    if (g_getenv("LSB_MCPU_HOSTS"))
        return read_slot_list(g_getenv("LSB_MCPU_HOSTS"), TRUE, &pool->slots, &pool->problem);
    if (!nodefile)
        return read_slot_list(g_getenv("LSB_HOSTS"), FALSE, &pool->slots, &pool->problem);

    g_autoptr(GString) text = ns_file_read(nodefile, MAX_NODEFILE, &pool->problem);
    return text ? read_slot_list(text->str, FALSE, &pool->slots, &pool->problem) : NULL;
}

/* Takes from `available` what the request names. */
static void narrow(NsPool *pool, const NsHostlist *available, const NsPoolRequest *request, const char *whose)
{
    g_autoptr(NsHostlist) asked =
        ns_hostlist_without(request->hosts ? request->hosts : available, request->excluded);

    for (guint i = 0;
         i < ns_hostlist_count(asked) && (!request->nodes || ns_hostlist_count(pool->hosts) < request->nodes);
         i++) {
        if (ns_hostlist_contains(available, ns_hostlist_get(asked, i)))
            ns_hostlist_add(pool->hosts, ns_hostlist_get(asked, i));
        else
            ns_pool_add_untested(pool, ns_hostlist_get(asked, i), "not in this job");
    }

    const guint count = ns_hostlist_count(pool->hosts);
    if (count < request->nodes)
        ns_fail(&pool->problem, NS_ERROR_SYSTEM, "%u nodes were asked for, but %s has %u; %s", request->nodes,
                whose, count, pool->only_here ? "name the nodes with --hosts" : "ask for fewer");
    else if (count == 0)
        ns_fail(&pool->problem, NS_ERROR_SYSTEM, "%s has none of the nodes that were asked for", whose);
}

static guint count_asked(const NsPoolRequest *request)
{
    if (request->nodes)
        return request->nodes;
    return request->hosts ? ns_hostlist_count(request->hosts) : request->demand.wanted;
}

static void survey(NsPool *pool, const NsLauncher *launcher, const NsPoolRequest *request)
{
    const gboolean enclosed = launcher->uses_slurm ? g_getenv("SLURM_JOB_ID") != NULL : ns_pool_enclosed();

    if (request->offline && !request->hosts && launcher->program) {
        ns_pool_use_stand_ins(pool, count_asked(request), NS_HOSTS_PENDING);
    } else if (enclosed && launcher->program && !request->offline) {
        g_autoptr(NsHostlist) hosts = hosts_of_job(pool);

        if (hosts)
            narrow(pool, hosts, request, "this job");
    } else if (launcher->uses_slurm && !request->offline) {
        ns_slurm_survey(pool, request);
    } else if (request->hosts && launcher->program) {
        narrow(pool, request->hosts, request, "--hosts");
    } else if (launcher->picks_nodes && request->all) {
        ns_fail(&pool->problem, NS_ERROR_SYSTEM,
                "outside a job, %s cannot say what all the nodes are; name them with --hosts",
                launcher->name);
    } else if (launcher->picks_nodes) {
        ns_pool_use_stand_ins(pool, count_asked(request), NS_HOSTS_ANONYMOUS);
    } else {
        g_autoptr(NsHostlist) here = ns_hostlist_new();

        ns_hostlist_add(here, g_get_host_name());
        pool->only_here = TRUE;
        pool->slots = g_get_num_processors();
        narrow(pool, here, request, "this machine");
    }
}

NsPool *ns_pool_survey(const NsLauncher *launcher, const NsPoolRequest *request)
{
    NsPool *pool = g_new0(NsPool, 1);

    pool->hosts = ns_hostlist_new();
    pool->untested = g_array_new(FALSE, FALSE, sizeof(NsUntested));
    survey(pool, launcher, request);
    if (pool->problem) {
        /* The cases are still planned, so that each can be reported as not measured. */
        ns_pool_use_stand_ins(pool, count_asked(request), NS_HOSTS_PENDING);
        pool->slots_binding = FALSE;
    }
    if (request->slots)
        pool->slots = request->slots;
    return pool;
}

void ns_pool_free(NsPool *pool)
{
    if (!pool)
        return;
    if (pool->job_name)
        ns_slurm_release(pool->job_name);
    ns_hostlist_free(pool->hosts);
    g_array_unref(pool->untested);
    g_clear_error(&pool->problem);
    g_free(pool->job_id);
    g_free(pool->job_name);
    g_free(pool);
}
