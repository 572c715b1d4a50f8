#include "launch/launcher.h"

#include "util/text.h"
#include "util/words.h"

const NsLauncher ns_launcher_local = {.name = "local", .local_rank = "0", .inherits_env = TRUE};

#define ADDRESS(name) &ns_launcher_##name,
const NsLauncher *const ns_launchers[] = {NS_LAUNCHERS(ADDRESS) ADDRESS(local) NULL};

const char *const *ns_launcher_names(void)
{
    static const char *names[G_N_ELEMENTS(ns_launchers)];

    for (size_t i = 0; ns_launchers[i]; i++)
        names[i] = ns_launchers[i]->name;
    return names;
}

const NsLauncher *ns_launcher_find(const char *name, GError **error)
{
    const int index = ns_keyword_choose(name, ns_launcher_names(), "launcher", error);

    return index < 0 ? NULL : ns_launchers[index];
}

char **ns_launcher_argv(const NsLauncher *launcher, const char *program, const NsLaunch *launch)
{
    GPtrArray *argv = ns_words_new();

    if (launcher->program) {
        ns_words_add(argv, program ? program : launcher->program);
        launcher->add_options(argv, launch);
        ns_words_extend(argv, launch->extra);
    }
    ns_words_extend(argv, launch->command);
    return ns_words_end(argv);
}

guint ns_launch_per_node(const NsLaunch *launch)
{
    return (launch->tasks + launch->nodes - 1) / launch->nodes;
}

void ns_launch_add_count(GPtrArray *argv, const char *option, guint count)
{
    if (count) {
        ns_words_add(argv, option);
        ns_words_addf(argv, "%u", count);
    }
}

void ns_launch_add_each(GPtrArray *argv, const char *option, const char *const *values)
{
    for (; values && *values; values++)
        ns_words_extend(argv, (const char *[]){option, *values, NULL});
}

void ns_launch_add_slots(GPtrArray *argv, const char *option, const NsLaunch *launch)
{
    GString *list = g_string_new(NULL);

    for (guint i = 0; i < ns_hostlist_count(launch->hosts); i++) {
        const guint tasks = launch->tasks / launch->nodes + (i < launch->tasks % launch->nodes);

        g_string_append_printf(list, "%s%s:%u", i ? "," : "", ns_hostlist_get(launch->hosts, i), tasks);
    }
    ns_words_add(argv, option);
    g_ptr_array_add(argv, g_string_free(list, FALSE));
}
