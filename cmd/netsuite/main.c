/* netsuite: finds the subcommand, parses its options and turns its error into an exit status. */
#include "command.h"
#include "model/run.h"
#include "util/error.h"
#include "util/process.h"
#include "util/text.h"
#include "util/words.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

static void print_overview(FILE *out)
{
    fputs("Usage: netsuite COMMAND [OPTION...]\n\n"
          "Tests a cluster's network, and names the part that is at fault.\n\nCommands:\n",
          out);
    for (const NsCommand *const *command = ns_commands; *command; command++)
        fprintf(out, "  %-10s%s\n", (*command)->name, (*command)->summary);
    fputs("\nExample:\n  netsuite run smoke\n\n`netsuite COMMAND --help` describes a command.\n", out);
}

static const NsCommand *find_command(const char *name, GError **error)
{
    GPtrArray *words = ns_words_new();

    for (const NsCommand *const *command = ns_commands; *command; command++)
        ns_words_add(words, (*command)->name);

    g_auto(GStrv) names = ns_words_end(words);
    const int index = ns_keyword_choose(name, NS_WORDS(names), "command", error);
    return index < 0 ? NULL : ns_commands[index];
}

/* The caller frees it. */
static char *indented(const char *lines)
{
    g_auto(GStrv) split = g_strsplit(lines, "\n", 0);

    return g_strjoinv("\n  ", split);
}

static GOptionContext *options_of(const NsCommand *command, const GOptionEntry *arguments)
{
    GOptionContext *context = g_option_context_new(NULL);
    g_autofree char *program = g_strconcat("netsuite ", command->name, NULL);
    g_autofree char *summary = g_strdup_printf("%s.\n\n%s", command->summary, command->description);
    g_autofree char *example = indented(command->example);
    g_autofree char *ending = g_strconcat("Example:\n  ", example, NULL);

    g_set_prgname(program);
    g_option_context_set_summary(context, summary);
    g_option_context_set_description(context, ending);
    for (const GOptionEntry *const *table = command->options; table && *table; table++)
        g_option_context_add_main_entries(context, *table, NULL);
    g_option_context_add_main_entries(context, arguments, NULL);
    return context;
}

static int run_command(const NsCommand *command, int argc, char **argv, GError **error)
{
    g_auto(GStrv) arguments = NULL;
    const GOptionEntry rest[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments, NULL, command->arguments}, {0}};
    g_autoptr(GOptionContext) context = options_of(command, rest);
    g_autoptr(GError) misuse = NULL;

    if (!g_option_context_parse(context, &argc, &argv, &misuse))
        return ns_fail(error, NS_ERROR_INPUT, "%s; see `netsuite %s --help`", misuse->message, command->name);
    if (!arguments)
        arguments = g_new0(char *, 1);
    if (g_strv_length(arguments) < command->min_arguments ||
        g_strv_length(arguments) > command->max_arguments)
        return ns_fail(error, NS_ERROR_INPUT, "usage: netsuite %s [OPTION...]%s%s; see `netsuite %s --help`",
                       command->name, command->arguments ? " " : "",
                       command->arguments ? command->arguments : "", command->name);
    return command->run(arguments, error);
}

static int dispatch(int argc, char **argv, GError **error)
{
    static const char *const help_words[] = {"--help", "-h", "help", NULL};

    if (argc < 2) {
        print_overview(stderr);
        return NS_EXIT_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("netsuite " NS_VERSION);
        return NS_EXIT_PASS;
    }

    const gboolean help = g_strv_contains(help_words, argv[1]);
    if (help && argc == 2) {
        print_overview(stdout);
        return NS_EXIT_PASS;
    }

    const NsCommand *command = find_command(argv[1 + help], error);
    char help_option[] = "--help";
    if (command && help)
        return run_command(command, 2, (char *[]){argv[2], help_option, NULL}, error);
    return command ? run_command(command, argc - 1, argv + 1, error) : NS_EXIT_USAGE;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;

    ns_process_reset_signals();
    /* Only the character set: numbers are read and written the same way everywhere. */
    setlocale(LC_CTYPE, "C.UTF-8");
    int status = dispatch(argc, argv, &error);

    if (!error && (fflush(stdout) != 0 || ferror(stdout)))
        ns_fail_errno(&error, "cannot write to stdout");
    if (error) {
        g_autofree char *redacted = ns_text_redact(error->message);
        g_autofree char *message = ns_text_printable(redacted, -1);

        fprintf(stderr, "netsuite: %s\n", message);
        /* A report that could not be written does not undo a fail. */
        if (status != NS_EXIT_FAIL)
            status = g_error_matches(error, NS_ERROR, NS_ERROR_INPUT) ? NS_EXIT_USAGE : NS_EXIT_ERROR;
    }
    return ns_interrupted() ? 128 + ns_interrupted() : status;
}
