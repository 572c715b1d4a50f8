#include "suite/with.h"

#include "util/hostlist.h"
#include "util/units.h"
#include "util/words.h"

#include <string.h>

static gboolean read_number(const NsNode *node, const NsrOptionSpec *option, double *value, GError **error)
{
    guint count = 0;
    gint64 size = 0;
    gboolean ok = FALSE;

    switch (option->type) {
    case NSR_OPTION_COUNT:
        /* A partition key is usually written in hexadecimal. */
        if (node->text && g_ascii_strncasecmp(node->text, "0x", 2) == 0) {
            guint64 number = 0;

            ok = g_ascii_string_to_unsigned(node->text + 2, 16, 0, G_MAXUINT, &number, error) ||
                 ns_node_blame(node, error);
            count = (guint)number;
        } else {
            ok = ns_node_count(node, 0, G_MAXUINT, &count, error);
        }
        *value = count;
        return ok;
    case NSR_OPTION_SIZE:
        ok = ns_node_size(node, &size, error);
        *value = (double)size;
        return ok;
    case NSR_OPTION_SECONDS:
        return ns_node_duration(node, value, error);
    case NSR_OPTION_FRACTION:
        return ns_node_fraction(node, value, error);
    default:
        /* A rate has no unit that goes without saying. */
        if (node->text && ns_number_parse(node->text, value))
            return ns_node_fail(node, error, "'%s' needs a unit, such as Gb/s or MB/s", node->text);
        return ns_node_quantity(node, "B/s", value, error);
    }
}

static gboolean append_number(GString *out, const NsNode *node, const NsrOptionSpec *option, GError **error)
{
    double value = 0;

    if (!read_number(node, option, &value, error))
        return FALSE;
    if ((option->min != 0 || option->max != 0) && (value < option->min || value > option->max))
        return ns_node_fail(node, error, "'%s' must be from %.15g to %.15g", option->name, option->min,
                            option->max);
    g_string_append_printf(out, "%.15g", value);
    return TRUE;
}

static gboolean append_word(GString *out, const NsNode *node, const NsrOptionSpec *option, GError **error)
{
    g_auto(GStrv) choices = option->choices ? g_strsplit(option->choices, "|", 0) : NULL;
    const char *text = NULL;
    int choice = 0;

    if (!ns_node_text(node, &text, error) ||
        (choices && !ns_node_choice(node, option->name, NS_WORDS(choices), &choice, error)))
        return FALSE;
    g_string_append(out, choices ? choices[choice] : text);
    return TRUE;
}

static gboolean append_hosts(GString *out, const NsNode *node, GError **error)
{
    const char *text = NULL;

    if (!ns_node_text(node, &text, error))
        return FALSE;

    g_autoptr(NsHostlist) hosts = ns_hostlist_parse(text, error);
    if (!hosts)
        return ns_node_blame(node, error);

    g_autofree char *joined = ns_hostlist_join(hosts);
    g_string_append(out, joined);
    return TRUE;
}

static gboolean append_value(GString *out, const NsNode *node, const NsrOptionSpec *option, GError **error)
{
    gboolean flag = FALSE;

    switch (option->type) {
    case NSR_OPTION_FLAG:
        if (!ns_node_flag(node, &flag, error))
            return FALSE;
        g_string_append(out, flag ? "true" : "false");
        return TRUE;
    case NSR_OPTION_WORD:
        return append_word(out, node, option, error);
    case NSR_OPTION_WORDS:
    case NSR_OPTION_HOSTS:
        for (guint i = 0; i < ns_node_items(node); i++) {
            const NsNode *item = ns_node_item(node, i);

            g_string_append(out, i ? "," : "");
            if (!(option->type == NSR_OPTION_HOSTS ? append_hosts(out, item, error)
                                                   : append_word(out, item, option, error)))
                return FALSE;
        }
        return ns_node_items(node) || ns_node_fail(node, error, "give at least one value, or remove the key");
    default:
        return append_number(out, node, option, error);
    }
}

static gboolean check_keys(const NsNode *node, const NsrBuiltin *builtin, GError **error)
{
    GPtrArray *words = ns_words_new();

    for (const NsrOptionSpec *option = builtin->options; option && option->name; option++)
        ns_words_add(words, option->name);

    g_auto(GStrv) names = ns_words_end(words);
    g_autofree char *what = g_strdup_printf("the options of %s", builtin->name);
    return ns_node_check_map(node, what, NS_WORDS(names), error);
}

char **ns_with_parse(const NsNode *node, const NsrBuiltin *builtin, GError **error)
{
    g_autoptr(GPtrArray) arguments = ns_words_new();

    if (node && !check_keys(node, builtin, error))
        return NULL;
    for (const NsrOptionSpec *option = builtin->options; option && option->name; option++) {
        const NsNode *value = ns_node_get(node, option->name);
        g_autoptr(GString) plain = g_string_new(NULL);

        /* An empty value leaves the default, so that a var can stand for an option that is not always set. */
        if (!value || ns_node_is_blank(value))
            continue;
        if (!append_value(plain, value, option, error))
            return NULL;
        ns_words_addf(arguments, "%s=%s", option->name, plain->str);
    }
    return ns_words_end(g_steal_pointer(&arguments));
}

const char *ns_with_get(const char *const *arguments, const NsrBuiltin *builtin, const char *name)
{
    const NsrOptionSpec *option = nsr_builtin_option(builtin, name);

    return option ? nsr_option_value(option, arguments) : NULL;
}
