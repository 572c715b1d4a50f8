#include "describe.h"
#include "util/array.h"

/* What belongs to no one command. */
static const char overview_end[] =
    ".SH EXIT STATUS\n"
    ".TP\n0\nAt least one case passed, and none failed or was an error.\n"
    ".TP\n1\nA case failed: it was measured, and bad.\n"
    ".TP\n2\nBad usage, suite or site file.\n"
    ".TP\n3\nNo case failed, but one could not be measured, or nothing ran.\n"
    ".TP\n128 + N\nInterrupted by signal N.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.BR NETSUITE_SITE \", \" NETSUITE_RESULTS \", \" NETSUITE_CACHE\n"
    "The defaults of \\-\\-site, \\-\\-results and \\-\\-cache.\n"
    ".TP\n.B NO_COLOR\nTurns colour off.\n"
    ".SH FILES\n"
    "These lie below the installation's prefix.\n"
    ".TP\n.I share/doc/netsuite\nThe manual, the examples, and copies of the shipped suites.\n"
    ".TP\n.I share/netsuite\nJSON Schemas for suite and site files.\n"
    ".SH EXAMPLES\n.nf\nnetsuite run smoke\n.fi\n";

/* Writes text so that roff shows it as it is, except that `code` becomes bold. */
static void put_text(FILE *out, const char *text)
{
    static const char *const escapes[] = {
        ['-'] = "\\-", ['\\'] = "\\e", ['\''] = "\\(aq", ['~'] = "\\(ti", ['"'] = "\\(dq"};
    gboolean bold = FALSE;

    for (const char *at = text; *at; at = g_utf8_offset_to_pointer(at, 1)) {
        const gunichar c = g_utf8_get_char(at);

        if (c == '.' && (at == text || at[-1] == '\n'))
            fputs("\\&.", out);
        else if (c == '`')
            fputs((bold = !bold) ? "\\fB" : "\\fR", out);
        else if (c < G_N_ELEMENTS(escapes) && escapes[c])
            fputs(escapes[c], out);
        else
            fprintf(out, c < 0x80 ? "%c" : "\\[u%04X]", c);
    }
}

/* Writes roff, then text, then a newline. */
static void put_line(FILE *out, const char *roff, const char *text)
{
    fputs(roff, out);
    put_text(out, text ? text : "");
    fputc('\n', out);
}

static void put_head(FILE *out, const char *page, const char *summary)
{
    g_autofree char *title = g_ascii_strup(page, -1);
    g_autofree char *line = g_strdup_printf("%s - %c%s", page, g_ascii_tolower(*summary), summary + 1);

    fprintf(out, ".TH %s 1 \"\" \"netsuite " NS_VERSION "\" \"User Commands\"\n.nh\n.ad l\n", title);
    put_line(out, ".SH NAME\n", line);
}

static void put_option(FILE *out, const GOptionEntry *option)
{
    fputs(".TP\n", out);
    if (option->short_name)
        fprintf(out, "\\fB\\-%c\\fR, ", option->short_name);
    fputs("\\fB\\-\\-", out);
    put_text(out, option->long_name);
    if (option->arg_description) {
        fputs("\\fR=\\fI", out);
        put_text(out, option->arg_description);
    }
    put_line(out, "\\fR\n", option->description);
}

static void put_command(FILE *out, const NsCommand *command)
{
    g_autofree char *page = g_strconcat("netsuite-", command->name, NULL);
    g_autoptr(GPtrArray) options = ns_command_options(command);

    put_head(out, page, command->summary);
    fprintf(out, ".SH SYNOPSIS\n.B netsuite %s\n", command->name);
    put_line(out, "[OPTION...] ", command->arguments);
    put_line(out, ".SH DESCRIPTION\n", command->description);
    fputs(".SH OPTIONS\n", out);
    NS_EACH (const GOptionEntry, option, options)
        put_option(out, option);
    put_line(out, ".SH EXAMPLES\n.nf\n", command->example);
    fputs(".fi\n.SH SEE ALSO\n.BR netsuite (1)\n", out);
}

static void put_overview(FILE *out)
{
    put_head(out, "netsuite", "Test a cluster's network, and name the part that is at fault");
    fputs(".SH SYNOPSIS\n.B netsuite\nCOMMAND [OPTION...]\n.br\n.B netsuite \\-\\-version\n.SH COMMANDS\n",
          out);
    for (const NsCommand *const *command = ns_commands; *command; command++) {
        fprintf(out, ".TP\n.BR netsuite\\-%s (1)\n", (*command)->name);
        put_line(out, "", (*command)->summary);
    }
    fputs(overview_end, out);
}

void ns_write_man_page(FILE *out, const void *command)
{
    if (command)
        put_command(out, command);
    else
        put_overview(out);
}
