#include "site/environment.h"

#include "util/error.h"
#include "util/process.h"
#include "util/text.h"
#include "util/words.h"

#include <string.h>

enum { MODULE_SECONDS = 120, STATUS_NO_MODULES = 90 };

/* `module` is a shell function, which cron's environment lacks. On failure stdout names the module. */
static const char load_script[] =
    "if ! type module >/dev/null 2>&1; then\n"
    "    for init in \"$MODULESHOME/init/bash\" /etc/profile.d/modules.sh /etc/profile.d/*lmod.sh \\\n"
    "            /usr/share/modules/init/bash /usr/share/Modules/init/bash \\\n"
    "            /opt/cray/pe/modules/default/init/bash; do\n"
    "        [ -r \"$init\" ] && . \"$init\" >/dev/null 2>&1 && type module >/dev/null 2>&1 && break\n"
    "    done\n"
    "fi\n"
    "type module >/dev/null 2>&1 || exit 90\n"
    "for name; do\n"
    "    module load \"$name\" >&2 && module is-loaded \"$name\" >&2 || { printf %s \"$name\"; exit 1; }\n"
    "done\n"
    "exec env -0\n";

/* The shell's own variables say nothing about a module. */
static gboolean is_shell_state(const char *name)
{
    static const char *const names[] = {"_", "SHLVL", "PWD", "OLDPWD", NULL};

    return g_strv_contains(names, name) || name[ns_identifier_length(name)] != '\0';
}

static void note_name(const char *name, GPtrArray *names)
{
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        ns_words_add(names, name);
}

static void set_variable(const char *name, const char *value, GPtrArray *names)
{
    note_name(name, names);
    g_setenv(name, value, TRUE);
}

/* Makes the environment equal to a list of NUL-terminated settings. */
static void adopt_environment(const GString *settings, GPtrArray *names)
{
    g_autoptr(GHashTable) present = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) before = g_listenv();

    for (const char *at = settings->str; at < settings->str + settings->len; at += strlen(at) + 1) {
        const char *equals = strchr(at, '=');
        char *name = equals ? g_strndup(at, equals - at) : NULL;

        if (name && !is_shell_state(name) && g_strcmp0(g_getenv(name), equals + 1) != 0)
            set_variable(name, equals + 1, names);
        if (name)
            g_hash_table_add(present, name);
    }
    for (char **name = before; *name; name++)
        if (!g_hash_table_contains(present, *name) && !is_shell_state(*name))
            g_unsetenv(*name);
}

static gboolean load_modules(const NsSiteFile *site, GPtrArray *names, GError **error)
{
    const NsNode *place = ns_node_get(ns_document_root(site->document), "modules");
    GPtrArray *words = ns_words_new();

    ns_words_extend(words, (const char *[]){"bash", "-c", load_script, "bash", NULL});
    ns_words_extend(words, NS_WORDS(site->modules));

    g_auto(GStrv) argv = ns_words_end(words);
    g_autoptr(NsProcess) shell =
        ns_process_run(&(NsProcessSpec){.argv = NS_WORDS(argv), .timeout = MODULE_SECONDS}, error);
    if (!shell)
        return FALSE;

    const NsOutcome *outcome = ns_process_outcome(shell);
    g_autofree char *complaint = ns_text_line_with(outcome->output[NS_STDERR]->str, ":ERROR:");
    /* Environment Modules 3 ends with status 0 whatever happens. */
    if (ns_outcome_ok(outcome) && complaint)
        return ns_node_fail(place, error, "a module did not load: %s", complaint);
    if (ns_outcome_ok(outcome)) {
        adopt_environment(outcome->output[NS_STDOUT], names);
        return TRUE;
    }
    if (outcome->end != NS_END_EXITED)
        return ns_fail(error, NS_ERROR_SYSTEM, "loading the site's modules did not finish");
    if (outcome->status == STATUS_NO_MODULES)
        return ns_node_fail(place, error,
                            "there is no `module` command here; set MODULESHOME, or remove 'modules'");

    const char *said = outcome->output[NS_STDERR]->str;
    g_autofree char *words_of_module = ns_text_line_with(said, "rror");
    if (!words_of_module)
        words_of_module = ns_text_line_with(said, "ERROR");
    if (!words_of_module)
        words_of_module = ns_text_last_line(said);
    return ns_node_fail(place, error, "the module '%s' did not load: %s; `module avail` lists what there is",
                        outcome->output[NS_STDOUT]->str,
                        words_of_module ? words_of_module : "no reason given");
}

gboolean ns_site_activate(const NsSiteFile *site, char ***names, GError **error)
{
    g_autoptr(GPtrArray) changed = ns_words_new();

    if (site->modules && *site->modules && !load_modules(site, changed, error))
        return FALSE;
    for (char **setting = site->env; setting && *setting; setting++) {
        g_auto(GStrv) pair = g_strsplit(*setting, "=", 2);

        set_variable(pair[0], pair[1], changed);
    }
    if (site->library_paths && *site->library_paths) {
        const char *old = g_getenv("LD_LIBRARY_PATH");
        g_autofree char *first = g_strjoinv(":", site->library_paths);
        g_autofree char *all = g_strjoin(":", first, old && *old ? old : NULL, NULL);

        set_variable("LD_LIBRARY_PATH", all, changed);
    }
    /* The user may have loaded the modules already, and then loading them changes nothing. */
    if (g_getenv("LD_LIBRARY_PATH"))
        note_name("LD_LIBRARY_PATH", changed);
    if (site->modules && g_getenv("PATH"))
        note_name("PATH", changed);
    if (names)
        *names = ns_words_end(g_steal_pointer(&changed));
    return TRUE;
}
