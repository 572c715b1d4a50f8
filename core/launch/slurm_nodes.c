/* Which nodes Slurm has, and which of them can be used. */
#include "launch/slurm.h"
#include "util/array.h"
#include "util/error.h"
#include "util/process.h"
#include "util/text.h"
#include "util/words.h"

#include <stdlib.h>
#include <string.h>

enum { NAME, PARTITION, STATE, CPUS, TIME_LIMIT, REASON, FIELDS };

typedef struct {
    NsHostlist *all, *usable;
    GHashTable *reasons; /* host -> why it cannot be used, interned */
    GHashTable *cpus;    /* host -> count */
} Nodes;

/* Returns the least of a list of CPU counts like "4,1(x2)"; 0 for NULL. */
static guint least_cpus(const char *text)
{
    g_auto(GStrv) groups = g_strsplit(text ? text : "", ",", 0);
    guint least = 0;

    for (char **group = groups; *group; group++) {
        const guint cpus = (guint)strtoul(*group, NULL, 10);

        if (cpus && (!least || cpus < least))
            least = cpus;
    }
    return least;
}

NsHostlist *ns_slurm_enclosing_hosts(NsPool *pool)
{
    const char *listed = g_getenv("SLURM_JOB_NODELIST");

    pool->job_id = g_strdup(g_getenv("SLURM_JOB_ID"));
    pool->slots = least_cpus(g_getenv("SLURM_JOB_CPUS_PER_NODE"));
    pool->slots_binding = TRUE;
    if (listed)
        return ns_hostlist_parse(listed, &pool->problem);
    ns_fail(&pool->problem, NS_ERROR_SYSTEM,
            "SLURM_JOB_ID is set and SLURM_JOB_NODELIST is not; run inside the job, or unset it");
    return NULL;
}

/* Reads "days-hours:minutes:seconds" and its shorter forms; "infinite" is 0. */
static double time_limit(const char *text)
{
    const char *dash = strchr(text, '-');
    g_auto(GStrv) parts = g_strsplit(dash ? dash + 1 : text, ":", 3);
    double seconds = 0;

    for (char **part = parts; *part; part++)
        seconds = seconds * 60 + g_ascii_strtoull(*part, NULL, 10);
    return seconds + (dash ? 86400.0 * g_ascii_strtoull(text, NULL, 10) : 0);
}

/* Returns why a node cannot be used, interned, or NULL. */
static const char *obstacle(char **fields, const NsPoolRequest *request)
{
    static const char *const busy[] = {"alloc", "mix", NULL},
                             *const free_soon[] = {"idle", "comp", "plan", "power", NULL},
                             *const reserved[] = {"resv", "reserved", "maint", NULL};
    const char *state = fields[STATE];
    const gboolean silent = strchr(state, '*') != NULL;

    for (size_t i = 0; !silent && busy[i]; i++)
        if (g_str_has_prefix(state, busy[i]))
            return request->all ? g_intern_static_string("busy") : NULL;
    for (size_t i = 0; !silent && free_soon[i]; i++)
        if (g_str_has_prefix(state, free_soon[i]))
            return NULL;
    for (size_t i = 0; !silent && request->scheduler.reservation && reserved[i]; i++)
        if (g_str_has_prefix(state, reserved[i]))
            return NULL;

    const gboolean explained = *fields[REASON] && !ns_keyword_equal(fields[REASON], "none");
    g_autofree char *text = g_strdup_printf("%.*s%s%s", (int)strspn(state, G_CSET_a_2_z "_"), state,
                                            explained || silent ? ": " : "",
                                            explained ? fields[REASON]
                                            : silent  ? "not responding"
                                                      : "");
    return g_intern_string(text);
}

static void add_node(Nodes *nodes, NsPool *pool, char **fields, const NsPoolRequest *request)
{
    char *host = (char *)(guintptr)g_intern_string(fields[NAME]);
    const char *reason = obstacle(fields, request);
    const double limit = time_limit(fields[TIME_LIMIT]);

    ns_hostlist_add(nodes->all, host);
    g_hash_table_insert(nodes->cpus, host, GUINT_TO_POINTER(strtoul(fields[CPUS], NULL, 10)));
    if (reason)
        g_hash_table_insert(nodes->reasons, host, (gpointer)(guintptr)reason);
    else
        ns_hostlist_add(nodes->usable, host);
    if (limit > 0 && (pool->longest_job <= 0 || limit < pool->longest_job))
        pool->longest_job = limit;
}

static const char *partition_asked(const NsPoolRequest *request)
{
    return request->scheduler.partition ? request->scheduler.partition : g_getenv("SALLOC_PARTITION");
}

static gboolean has_argument(const NsPoolRequest *request, const char *brief, const char *full)
{
    for (const char *const *word = request->scheduler_args; word && *word; word++)
        if (g_str_has_prefix(*word, brief) || g_str_has_prefix(*word, full))
            return TRUE;
    return FALSE;
}

static gboolean has_default_partition(char *const *lines)
{
    for (; *lines; lines++) {
        const char *partition = strchr(*lines, '|');
        const char *end = partition ? strchr(partition + 1, '|') : NULL;

        if (end && end[-1] == '*')
            return TRUE;
    }
    return FALSE;
}

/* Without a partition, Slurm uses the one that sinfo marks with a star. */
static gboolean list_nodes(Nodes *nodes, NsPool *pool, const NsPoolRequest *request)
{
    const char *partition = partition_asked(request);
    const char *const argv[] = {
        "sinfo",   "--noheader", "--Node", "--format=%N|%P|%T|%c|%l|%E", partition ? "--partition" : NULL,
        partition, NULL};
    g_autofree char *listing = ns_process_ask(argv, NS_SLURM_QUERY_SECONDS, &pool->problem);

    if (!listing) {
        g_prefix_error(&pool->problem, "Slurm is not answering (to do without it, pass --launcher): ");
        return FALSE;
    }

    g_auto(GStrv) lines = g_strsplit(listing, "\n", 0);
    const gboolean any_partition =
        partition || !has_default_partition(lines) || has_argument(request, "-p", "--partition");
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "|", FIELDS);

        if (g_strv_length(fields) == FIELDS && (any_partition || g_str_has_suffix(fields[PARTITION], "*")) &&
            !ns_hostlist_contains(request->excluded, fields[NAME]) &&
            (!request->hosts || ns_hostlist_contains(request->hosts, fields[NAME])))
            add_node(nodes, pool, fields, request);
    }
    return TRUE;
}

/* Lists up to `most` of the asked nodes that cannot be used. */
static void list_untested(NsPool *pool, const Nodes *nodes, const NsHostlist *asked, guint most)
{
    for (guint i = 0; i < ns_hostlist_count(asked) && pool->untested->len < most; i++) {
        const char *host = ns_hostlist_get(asked, i);
        const char *reason = g_hash_table_lookup(nodes->reasons, host);

        if (!ns_hostlist_contains(nodes->usable, host))
            ns_pool_add_untested(pool, host, reason ? reason : "not in the partition");
    }
}

static void choose_count(NsPool *pool, const Nodes *nodes, const NsPoolRequest *request)
{
    const guint usable = ns_hostlist_count(nodes->usable), existing = ns_hostlist_count(nodes->all);
    const guint needed = request->nodes ? request->nodes : request->demand.needed;

    if (needed > existing) {
        ns_fail(&pool->problem, NS_ERROR_SYSTEM,
                "%u nodes are needed and Slurm offers %u, so the request would wait for ever; ask for fewer "
                "with --nodes, or name another --partition",
                needed, existing);
        return;
    }
    if (request->nodes > usable)
        list_untested(pool, nodes, nodes->all, request->nodes - usable);
    ns_pool_use_stand_ins(pool, MIN(request->nodes ? request->nodes : request->demand.wanted, usable),
                          NS_HOSTS_PENDING);
}

static void choose(NsPool *pool, const Nodes *nodes, const NsPoolRequest *request)
{
    if (request->all || (request->hosts && !request->nodes)) {
        g_autoptr(NsHostlist) asked =
            ns_hostlist_without(request->hosts ? request->hosts : nodes->all, request->excluded);

        list_untested(pool, nodes, asked, G_MAXUINT);
        ns_hostlist_add_all(pool->hosts, nodes->usable);
    } else if (request->hosts && request->nodes <= ns_hostlist_count(nodes->usable)) {
        for (guint i = 0; i < request->nodes; i++)
            ns_hostlist_add(pool->hosts, ns_hostlist_get(nodes->usable, i));
    } else if (request->hosts) {
        ns_fail(&pool->problem, NS_ERROR_SYSTEM, "fewer than %u of --hosts can be used", request->nodes);
    } else {
        choose_count(pool, nodes, request);
    }
    if (!pool->problem && ns_hostlist_count(nodes->usable) == 0)
        ns_fail(&pool->problem, NS_ERROR_SYSTEM,
                "none of the nodes that were asked for can be used; `sinfo -R` says why");
    for (guint i = 0; i < ns_hostlist_count(nodes->usable); i++) {
        const guint cpus =
            GPOINTER_TO_UINT(g_hash_table_lookup(nodes->cpus, ns_hostlist_get(nodes->usable, i)));

        pool->slots = i ? MIN(pool->slots, cpus) : cpus;
    }
}

/* sinfo also counts the cores that are specialised for the system. Slurm gives CPUEfctv from 22.05 on. */
static void leave_out_specialised_cores(NsPool *pool, const NsHostlist *usable)
{
    static const char key[] = " CPUEfctv=";
    g_autofree char *hosts = ns_hostlist_format(usable);
    g_autofree char *said = ns_process_ask((const char *[]){"scontrol", "show", "node", hosts, NULL},
                                           NS_SLURM_QUERY_SECONDS, NULL);

    for (const char *at = said; at && (at = strstr(at, key)); at++)
        pool->slots = MIN(pool->slots, (guint)strtoul(at + strlen(key), NULL, 10));
}

void ns_slurm_survey(NsPool *pool, const NsPoolRequest *request)
{
    g_autoptr(NsHostlist) all = ns_hostlist_new(), usable = ns_hostlist_new();
    g_autoptr(GHashTable) reasons = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) cpus = g_hash_table_new(g_str_hash, g_str_equal);
    Nodes nodes = {all, usable, reasons, cpus};

    pool->needs_allocation = TRUE;
    pool->slots_binding = TRUE;
    if (request->all && !request->hosts &&
        (request->scheduler.reservation || has_argument(request, "-C", "--constraint") ||
         has_argument(request, "-p", "--partition"))) {
        ns_fail(&pool->problem, NS_ERROR_SYSTEM,
                "--nodes all means a whole partition, and cannot follow a reservation or 'scheduler_args'; "
                "name the nodes with --hosts");
        return;
    }
    if (!list_nodes(&nodes, pool, request))
        return;
    ns_hostlist_sort(all);
    ns_hostlist_sort(usable);
    /* For a partition that it does not know, sinfo lists nothing; salloc will say what is wrong. */
    if (ns_hostlist_count(all) == 0 && partition_asked(request) && !request->hosts)
        ns_pool_use_stand_ins(pool, request->nodes ? request->nodes : request->demand.wanted,
                              NS_HOSTS_PENDING);
    else
        choose(pool, &nodes, request);
    if (pool->slots && !pool->problem)
        leave_out_specialised_cores(pool, usable);
}

char *ns_slurm_topology(void)
{
    return ns_process_ask((const char *[]){"scontrol", "show", "topology", NULL}, NS_SLURM_QUERY_SECONDS,
                          NULL);
}

char *ns_slurm_cluster(void)
{
    if (g_getenv("SLURM_CLUSTER_NAME"))
        return g_strdup(g_getenv("SLURM_CLUSTER_NAME"));

    g_autofree char *config =
        ns_process_ask((const char *[]){"scontrol", "show", "config", NULL}, NS_SLURM_QUERY_SECONDS, NULL);
    g_autofree char *line = config ? ns_text_line_with(config, "ClusterName") : NULL;
    const char *equals = line ? strchr(line, '=') : NULL;

    return equals ? g_strstrip(g_strdup(equals + 1)) : NULL;
}
