#include "describe.h"
#include "suite/suite.h"
#include "util/array.h"
#include "util/words.h"

#include <string.h>

/* What to offer for a value, as told from its help. */
typedef struct {
    char *words; /* with spaces between; may be empty */
    enum { NO_PATHS, FOLDERS, FILES } paths;
} Offer;

static void clear_offer(Offer *offer)
{
    g_free(offer->words);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Offer, clear_offer)

static void add_matches(GPtrArray *words, const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL))
        g_ptr_array_add(words, g_match_info_fetch(match, 0));
}

/* A placeholder's words in lower case stand for themselves, as do those of a list "a, b or c" in the help. */
static Offer offer_for(const char *placeholder, const char *help)
{
    g_auto(GStrv) list =
        g_regex_split_simple("(?:^|: )((?:[a-z]+, )*[a-z]+(?:,| or) [a-z]+)(?:$|;| \\()", help, 0, 0);
    g_auto(GStrv) suites = strstr(placeholder, "SUITE") ? ns_shipped_suites() : NULL;
    GPtrArray *words = ns_words_new();

    add_matches(words, "\\b[a-z][a-z-]*", placeholder);
    add_matches(words, "\\b(?!or\\b)[a-z]+", list[0] && list[1] ? list[1] : "");
    ns_words_extend(words, NS_WORDS(suites));

    const gboolean run = g_regex_match_simple("\\b(RUN|BEFORE|AFTER)\\b", placeholder, 0, 0);
    if (run)
        ns_words_add(words, "last");

    g_auto(GStrv) all = ns_words_end(words);
    return (Offer){g_strjoinv(" ", all), suites || strstr(placeholder, "FILE") ? FILES
                                         : run || strstr(placeholder, "DIR")   ? FOLDERS
                                                                               : NO_PATHS};
}

static Offer offer_for_arguments(const NsCommand *command)
{
    return offer_for(command->arguments ? command->arguments : "", "");
}

static const char bash_start[] =
    "# bash completion for netsuite\n"
    "_netsuite() {\n"
    "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}\n"
    "    local command=${COMP_WORDS[1]} options='' words='' paths=''\n"
    "    # bash splits --option=value at the sign.\n"
    "    if [[ $word == = ]]; then\n"
    "        word=''\n"
    "    elif [[ $before == = ]]; then\n"
    "        before=${COMP_WORDS[COMP_CWORD - 2]}\n"
    "    fi\n"
    "    ((COMP_CWORD > 1)) || command=help\n"
    "    case $command in\n";

static const char bash_end[] = "    esac\n"
                               "    [[ $word != -* ]] || words=$options paths=''\n"
                               "    [[ -z $paths ]] || compopt -o filenames 2>/dev/null\n"
                               "    mapfile -t COMPREPLY < <(\n"
                               "        compgen -W \"$words\" -- \"$word\"\n"
                               "        [[ -z $paths ]] || compgen \"$paths\" -- \"$word\"\n"
                               "    )\n"
                               "}\n"
                               "complete -F _netsuite netsuite\n";

static void put_bash_case(FILE *out, const char *dashes, const char *pattern, const Offer *offer)
{
    static const char *const flags[] = {[NO_PATHS] = "", [FOLDERS] = "-d", [FILES] = "-f"};

    fprintf(out, "        %s%s) words='%s' paths='%s' ;;\n", dashes, pattern, offer->words,
            flags[offer->paths]);
}

static void put_bash_command(FILE *out, const NsCommand *command)
{
    g_autoptr(GPtrArray) options = ns_command_options(command);
    g_auto(Offer) arguments = offer_for_arguments(command);

    fprintf(out, "    %s)\n        options='", command->name);
    NS_EACH (const GOptionEntry, option, options)
        fprintf(out, " --%s", option->long_name);
    fputs("'\n        case $before in\n", out);
    NS_EACH (const GOptionEntry, option, options) {
        if (option->arg_description) {
            g_auto(Offer) value = offer_for(option->arg_description, option->description);

            put_bash_case(out, "--", option->long_name, &value);
        }
    }
    put_bash_case(out, "", "*", &arguments);
    fputs("        esac\n        ;;\n", out);
}

void ns_write_bash_completion(FILE *out, const void *unused G_GNUC_UNUSED)
{
    fputs(bash_start, out);
    fputs("    help) options='--help --version' words='", out);
    for (const NsCommand *const *command = ns_commands; *command; command++)
        fprintf(out, " %s", (*command)->name);
    fputs("' ;;\n", out);
    for (const NsCommand *const *command = ns_commands; *command; command++)
        put_bash_command(out, *command);
    fputs(bash_end, out);
}

static void put_zsh_word(FILE *out, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);

    fprintf(out, " \\\n        %s", quoted);
}

static void append_zsh_action(GString *spec, const char *label, const Offer *offer)
{
    static const char *const actions[] = {[NO_PATHS] = "", [FOLDERS] = "_files -/", [FILES] = "_files"};

    g_string_append_printf(spec, ":%s:", label);
    if (*offer->words && offer->paths)
        g_string_append_printf(spec, "{compadd %s; %s}", offer->words, actions[offer->paths]);
    else if (*offer->words)
        g_string_append_printf(spec, "(%s)", offer->words);
    else
        g_string_append(spec, actions[offer->paths]);
}

static void put_zsh_option(FILE *out, const GOptionEntry *option)
{
    const gboolean repeats =
        option->arg == G_OPTION_ARG_STRING_ARRAY || option->arg == G_OPTION_ARG_FILENAME_ARRAY;
    g_autoptr(GString) spec = g_string_new(repeats ? "*" : "");

    g_string_append_printf(spec, "--%s%s[", option->long_name, option->arg_description ? "=" : "");
    for (const char *at = option->description; *at; at++)
        g_string_append_printf(spec, "%s%c", strchr("[]:\\", *at) ? "\\" : "", *at);
    g_string_append_c(spec, ']');
    if (option->arg_description) {
        g_auto(Offer) value = offer_for(option->arg_description, option->description);

        append_zsh_action(spec, "value", &value);
    }
    put_zsh_word(out, spec->str);
}

static void put_zsh_command(FILE *out, const NsCommand *command)
{
    g_autoptr(GPtrArray) options = ns_command_options(command);
    g_auto(Offer) arguments = offer_for_arguments(command);
    g_autoptr(GString) spec = g_string_new("*");

    fprintf(out, "%s)\n    _arguments", command->name);
    NS_EACH (const GOptionEntry, option, options)
        put_zsh_option(out, option);
    append_zsh_action(spec, "argument", &arguments);
    if (command->max_arguments > 0)
        put_zsh_word(out, spec->str);
    fputs("\n    ;;\n", out);
}

void ns_write_zsh_completion(FILE *out, const void *unused G_GNUC_UNUSED)
{
    fputs("#compdef netsuite\n"
          "if ((CURRENT == 2)) || [[ $words[2] == help ]]; then\n"
          "    local -a subcommands=(",
          out);
    for (const NsCommand *const *command = ns_commands; *command; command++) {
        g_autofree char *entry = g_strconcat((*command)->name, ":", (*command)->summary, NULL);

        put_zsh_word(out, entry);
    }
    fputs(")\n"
          "    _describe command subcommands\n"
          "    return\n"
          "fi\n"
          "shift words\n"
          "((CURRENT--))\n"
          "case $words[1] in\n",
          out);
    for (const NsCommand *const *command = ns_commands; *command; command++)
        put_zsh_command(out, *command);
    fputs("esac\n", out);
}
