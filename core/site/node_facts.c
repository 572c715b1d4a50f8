#include "site/node_facts.h"

#include "util/text.h"

#include <string.h>

#define MARK "netsuite-fact "
#define MAX_VERSIONS 8

/* A driver that is built with the kernel has no version of its own, and shows only its name. */
static const char script[] =
    "r=$NETSUITE_FSROOT\n"
    "get() { v=; [ -r \"$1\" ] && read -r v <\"$1\"; [ -n \"$v\" ]; }\n"
    "say() { printf '" MARK "%s\\n' \"$1\"; }\n"
    "get \"$r/proc/sys/kernel/osrelease\" && say \"kernel=$v\"\n"
    "for m in nvidia amdgpu; do get \"$r/sys/module/$m/version\" && say \"gpu driver=$m $v\"; done\n"
    "for d in \"$r\"/sys/class/infiniband/*; do\n"
    "  get \"$d/fw_ver\" && say \"hca firmware=$v\"\n"
    "  get \"$d/device/driver/module/version\"\n"
    "  [ -r \"$d/device/uevent\" ] && while IFS== read -r key name; do\n"
    "    [ \"$key\" = DRIVER ] && say \"hca driver=$name${v:+ $v}\"\n"
    "  done <\"$d/device/uevent\"\n"
    "done\n"
    "exit 0\n";

const char *const ns_node_facts_argv[] = {"/bin/sh", "-c", script, NULL};

/* Returns NULL if no line has the fact. */
static char *versions_of(char **lines, const char *name)
{
    g_autofree char *lead = g_strconcat(MARK, name, "=", NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

    for (char **line = lines; *line; line++) {
        /* A launcher may put a rank's label in front. */
        char *found = strstr(*line, lead);

        if (found)
            g_hash_table_add(seen, g_strstrip(found + strlen(lead)));
    }

    g_autoptr(GList) versions = g_list_sort(g_hash_table_get_keys(seen), (GCompareFunc)strcmp);
    g_autoptr(GString) text = g_string_new(NULL);
    guint count = 0;
    for (const GList *version = versions; version && count < MAX_VERSIONS; version = version->next)
        g_string_append_printf(text, "%s%s", count++ ? " and " : "", (const char *)version->data);
    if (g_hash_table_size(seen) > count)
        g_string_append_printf(text, " and %u more", g_hash_table_size(seen) - count);
    return count ? ns_text_printable(text->str, -1) : NULL;
}

void ns_node_facts_parse(const char *output, json_t *facts)
{
    static const char *const names[] = {"kernel", "gpu driver", "hca driver", "hca firmware"};
    g_auto(GStrv) lines = g_strsplit_set(output, "\n", -1);

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *versions = versions_of(lines, names[i]);

        ns_json_set(facts, names[i], ns_json_text(versions));
    }
}
