/* command.h: a subcommand. Its help, man page and completions all follow from this description. */
#pragma once
#include <glib.h>

typedef struct {
    const char *name;
    const char *arguments; /* "SUITE", "[RUN]" */
    guint min_arguments, max_arguments;
    const char *summary;     /* one line, no full stop */
    const char *description; /* sentences */
    const char *example;     /* command lines */
    /* Tables of options, ending at NULL; options.h has the shared ones. */
    const GOptionEntry *const *options;
    /* arguments is NULL-terminated and holds no options. Returns the exit status; if error is set, main()
     * prints it and takes the status from its code instead. */
    int (*run)(char **arguments, GError **error);
} NsCommand;

/* Ends at NULL. */
extern const NsCommand *const ns_commands[];
