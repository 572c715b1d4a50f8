/* Cray ALPS's aprun. */
#include "launch/launcher.h"
#include "util/words.h"

#include <string.h>

/* aprun takes node ids: 12 for nid00012. */
static void add_node_ids(GPtrArray *argv, const NsHostlist *hosts)
{
    GString *ids = g_string_new(NULL);

    for (guint i = 0; i < ns_hostlist_count(hosts); i++) {
        const char *name = ns_hostlist_get(hosts, i);
        const char *id = name + strlen(name);

        while (id > name && g_ascii_isdigit(id[-1]))
            id--;
        while (id[0] == '0' && id[1])
            id++;
        g_string_append_printf(ids, "%s%s", i ? "," : "", *id ? id : name);
    }
    ns_words_add(argv, "-L");
    g_ptr_array_add(argv, g_string_free(ids, FALSE));
}

static void add_options(GPtrArray *argv, const NsLaunch *launch)
{
    ns_launch_add_count(argv, "-n", launch->tasks);
    ns_launch_add_count(argv, "-N", ns_launch_per_node(launch));
    if (launch->hosts)
        add_node_ids(argv, launch->hosts);
    ns_launch_add_count(argv, "-d", launch->cpus_per_task);
    if (launch->bind == NS_BIND_NONE)
        ns_words_extend(argv, (const char *[]){"-cc", "none", NULL});
    else if (launch->bind == NS_BIND_CORES)
        ns_words_extend(argv, (const char *[]){"-cc", launch->cpus_per_task > 1 ? "depth" : "cpu", NULL});
    ns_launch_add_each(argv, "-e", launch->env);
}

const NsLauncher ns_launcher_aprun = {
    .name = "aprun",
    .program = "aprun",
    .local_rank = "$((ALPS_APP_PE % PER_NODE))",
    .picks_nodes = TRUE,
    .even_only = TRUE,
    .add_options = add_options,
};
