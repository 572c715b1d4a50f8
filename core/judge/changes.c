#include "judge/changes.h"

#include "util/array.h"

#include <string.h>

static void add(GArray *changes, const char *name, const char *before, const char *after)
{
    const NsChange change = {g_intern_string(name), g_intern_string(before), g_intern_string(after)};

    /* A run records only the fixtures that its cases need. */
    if (change.before != change.after && ((before && after) || !g_str_has_prefix(name, "fixture ")))
        g_array_append_val(changes, change);
}

GArray *ns_changes_between(const NsRun *before, const NsRun *after)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(NsChange));
    const char *name = NULL;
    json_t *value = NULL;

    json_object_foreach (after->facts, name, value)
        add(changes, name, ns_json_get_text(before->facts, name), json_string_value(value));
    json_object_foreach (before->facts, name, value)
        if (!json_object_get(after->facts, name))
            add(changes, name, json_string_value(value), NULL);
    add(changes, "site", before->site, after->site);
    add(changes, "launcher", before->launcher, after->launcher);
    add(changes, "netsuite", before->version, after->version);
    return changes;
}

static char *hosts_of(const NsResult *result)
{
    g_autoptr(NsHostlist) hosts = ns_hostlist_copy(ns_result_hosts(result));

    ns_hostlist_sort(hosts);
    return ns_hostlist_format(hosts);
}

void ns_changes_add_hosts(GArray *changes, const NsRun *before, const NsResult *after)
{
    NS_EACH (const NsResult, result, before->results) {
        if (strcmp(result->spec.id, after->spec.id) != 0)
            continue;

        g_autofree char *then = hosts_of(result), *now = hosts_of(after);
        if (*then && *now)
            add(changes, "hosts", then, now);
        break;
    }
}

char *ns_change_describe(const NsChange *change)
{
    return g_strdup_printf("%s %s -> %s", change->name, change->before ? change->before : "(not recorded)",
                           change->after ? change->after : "(not recorded)");
}

char *ns_changes_text(const GArray *changes)
{
    GString *text = g_string_new(NULL);

    NS_EACH_VALUE (const NsChange, change, changes) {
        g_autofree char *one = ns_change_describe(change);

        g_string_append_printf(text, "%s%s", text->len ? ", " : "", one);
    }
    return g_string_free(text, FALSE);
}
