/* describe FOLDER: writes the man pages, completions and schemas. It runs during the build and is not
 * installed. */
#include "describe.h"
#include "util/file.h"

GPtrArray *ns_command_options(const NsCommand *command)
{
    static GOptionEntry help = {"help", 'h', 0, G_OPTION_ARG_NONE, NULL, "Show help options", NULL};
    GPtrArray *options = g_ptr_array_new();

    for (const GOptionEntry *const *table = command->options; table && *table; table++)
        for (const GOptionEntry *option = *table; option->long_name; option++)
            if (!(option->flags & G_OPTION_FLAG_HIDDEN))
                g_ptr_array_add(options, (gpointer)(guintptr)option);
    g_ptr_array_add(options, &help);
    return options;
}

static gboolean write_file(const char *root, const char *name, NsFillFunc fill, const void *data,
                           GError **error)
{
    g_autofree char *path = g_build_filename(root, name, NULL), *folder = g_path_get_dirname(path);

    return ns_folder_make(folder, error) && ns_file_replace(path, fill, data, error);
}

static gboolean write_all(const char *root, GError **error)
{
    for (const NsCommand *const *command = ns_commands; *command; command++) {
        g_autofree char *name = g_strdup_printf("man/netsuite-%s.1", (*command)->name);

        if (!write_file(root, name, ns_write_man_page, *command, error))
            return FALSE;
    }
    return write_file(root, "man/netsuite.1", ns_write_man_page, NULL, error) &&
           write_file(root, "netsuite.bash", ns_write_bash_completion, NULL, error) &&
           write_file(root, "_netsuite", ns_write_zsh_completion, NULL, error) &&
           write_file(root, "site.schema.json", ns_write_site_schema, NULL, error) &&
           write_file(root, "suite.schema.json", ns_write_suite_schema, NULL, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;

    if (argc == 2 && write_all(argv[1], &error))
        return 0;
    fprintf(stderr, "describe: %s\n", error ? error->message : "give the folder to write to");
    return 1;
}
