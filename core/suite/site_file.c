#include "suite/site_file.h"

#include "util/file.h"

#include <string.h>

const char *const ns_site_keys[] = {
    "name",        "launcher", "launcher_args", "mpi_plugin",     "partition", "account",   "qos",
    "reservation", "exclude",  "time",          "scheduler_args", "modules",   "env",       "library_paths",
    "cc",          "cxx",      "cflags",        "ldflags",        "cuda_home", "rocm_home", "mirror",
    "results",     "cache",    "topology",      "vars",           NULL};

typedef enum { TEXT, PATH, PATH_OR_PROGRAM, PATH_OR_URL } Form;

static gboolean is_path(const char *text, Form form)
{
    return form == PATH || (form == PATH_OR_PROGRAM && strchr(text, '/')) ||
           (form == PATH_OR_URL && !strstr(text, "://"));
}

static gboolean read_texts(NsSiteFile *site, const NsNode *root, const char *folder, GError **error)
{
    const struct {
        const char *key;
        const char **value;
        Form form;
    } fields[] = {
        {"name", &site->name, TEXT},
        {"launcher", &site->launcher, TEXT},
        {"mpi_plugin", &site->mpi_plugin, TEXT},
        {"partition", &site->scheduler.partition, TEXT},
        {"account", &site->scheduler.account, TEXT},
        {"qos", &site->scheduler.qos, TEXT},
        {"reservation", &site->scheduler.reservation, TEXT},
        {"exclude", &site->scheduler.exclude, TEXT},
        {"time", &site->scheduler.time, TEXT},
        {"cc", &site->cc, PATH_OR_PROGRAM},
        {"cxx", &site->cxx, PATH_OR_PROGRAM},
        {"cflags", &site->cflags, TEXT},
        {"ldflags", &site->ldflags, TEXT},
        {"cuda_home", &site->cuda_home, PATH},
        {"rocm_home", &site->rocm_home, PATH},
        {"mirror", &site->mirror, PATH_OR_URL},
        {"results", &site->results, PATH},
        {"cache", &site->cache, PATH},
        {"topology", &site->topology, PATH},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        const char **value = fields[i].value;

        if (!ns_node_text(ns_node_get(root, fields[i].key), value, error))
            return FALSE;
        if (*value && is_path(*value, fields[i].form)) {
            g_autofree char *absolute = ns_path_absolute(*value, folder);

            *value = ns_document_keep_text(site->document, absolute);
        }
    }
    return TRUE;
}

static gboolean read_site(NsSiteFile *site, const char *folder, GError **error)
{
    const NsNode *root = ns_document_root(site->document);

    site->vars = ns_node_get(root, "vars");
    if (!ns_node_check_map(root, "a site file", ns_site_keys, error) ||
        !read_texts(site, root, folder, error) ||
        !ns_node_words(ns_node_get(root, "launcher_args"), &site->launcher_args, error) ||
        !ns_node_words(ns_node_get(root, "scheduler_args"), &site->scheduler_args, error) ||
        !ns_node_words(ns_node_get(root, "modules"), &site->modules, error) ||
        !ns_node_words(ns_node_get(root, "library_paths"), &site->library_paths, error) ||
        !ns_node_environment(ns_node_get(root, "env"), &site->env, error))
        return FALSE;
    for (char **path = site->library_paths; path && *path; path++) {
        g_autofree char *written = *path;

        *path = ns_path_absolute(written, folder);
    }
    return !site->vars || ns_node_check_map(site->vars, "'vars'", NULL, error);
}

NsSiteFile *ns_site_file_load(const char *path, GError **error)
{
    return ns_site_file_load_copy(path, path, error);
}

NsSiteFile *ns_site_file_load_copy(const char *path, const char *original, GError **error)
{
    g_autoptr(NsSiteFile) site = g_new0(NsSiteFile, 1);

    if (!path)
        return g_steal_pointer(&site);

    g_autofree char *absolute = ns_path_absolute(original, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute);
    site->document = ns_document_load(path, error);
    if (!site->document)
        return NULL;
    site->path = ns_document_keep_text(site->document, absolute);
    return read_site(site, folder, error) ? g_steal_pointer(&site) : NULL;
}

void ns_site_file_free(NsSiteFile *site)
{
    if (!site)
        return;
    ns_document_free(site->document);
    g_strfreev(site->launcher_args);
    g_strfreev(site->scheduler_args);
    g_strfreev(site->modules);
    g_strfreev(site->env);
    g_strfreev(site->library_paths);
    g_free(site);
}
