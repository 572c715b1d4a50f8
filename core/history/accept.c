#include "history/accept.h"

#include "history/digest.h"
#include "model/codec.h"
#include "util/array.h"
#include "util/error.h"
#include "util/file.h"

#include <math.h>
#include <unistd.h>

#define MAX_BYTES (256 << 20)

static json_t *encode(const NsAccepted *accepted)
{
    const NsShape *shape = &accepted->shape;

    return json_pack("{so si si si ss* sb so so* sI ss so so*}", "case", ns_json_text(accepted->case_id),
                     "tasks", shape->tasks, "nodes", shape->nodes, "switches", shape->switches, "variant",
                     shape->variant, "single_node", shape->single_node, "metric",
                     ns_metric_encode(&accepted->row), "former", ns_json_number(accepted->former), "time_us",
                     (json_int_t)accepted->time, "after", accepted->after, "user",
                     ns_json_text(accepted->user), "reason", ns_json_text(accepted->reason));
}

static gboolean decode(const char *line, NsAccepted *accepted)
{
    g_autoptr(json_t) json = json_loads(line, 0, NULL);

    *accepted = (NsAccepted){.case_id = ns_json_get_interned(json, "case"),
                             .shape = {.tasks = (guint)ns_json_get_integer(json, "tasks", 0),
                                       .nodes = (guint)ns_json_get_integer(json, "nodes", 0),
                                       .switches = (guint)ns_json_get_integer(json, "switches", 0),
                                       .variant = ns_json_get_interned(json, "variant"),
                                       .single_node = ns_json_get_flag(json, "single_node")},
                             .former = ns_json_get_number(json, "former", NAN),
                             .time = ns_json_get_integer(json, "time_us", 0),
                             .after = ns_json_get_interned(json, "after"),
                             .user = ns_json_get_interned(json, "user"),
                             .reason = ns_json_get_interned(json, "reason")};
    if (!accepted->case_id || !accepted->after || !accepted->user ||
        !ns_metric_decode(json_object_get(json, "metric"), &accepted->row))
        return FALSE;
    accepted->key = ns_row_key(accepted->case_id, ns_shape_text(&accepted->shape), &accepted->row);
    return TRUE;
}

GArray *ns_accepted_read(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, NS_ACCEPTED_FILE, NULL);
    g_autoptr(GArray) accepted = g_array_new(FALSE, FALSE, sizeof(NsAccepted));

    if (access(path, F_OK) != 0)
        return g_steal_pointer(&accepted);

    g_autoptr(GString) text = ns_file_read(path, MAX_BYTES, error);
    if (!text)
        return NULL;

    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    for (guint i = 0; lines[i]; i++) {
        NsAccepted one;

        if (!*g_strstrip(lines[i]))
            continue;
        if (!decode(lines[i], &one)) {
            ns_fail(error, NS_ERROR_SYSTEM, "%s:%u is damaged; remove the file and accept the run again",
                    path, i + 1);
            return NULL;
        }
        g_array_append_val(accepted, one);
    }
    return g_steal_pointer(&accepted);
}

static void fill(FILE *out, const void *all)
{
    NS_EACH_VALUE (const NsAccepted, accepted, (const GArray *)all) {
        g_autoptr(json_t) json = encode(accepted);

        ns_json_print(out, json);
        fputc('\n', out);
    }
}

gboolean ns_accepted_write(const char *folder, const GArray *accepted, GError **error)
{
    g_autofree char *path = g_build_filename(folder, NS_ACCEPTED_FILE, NULL);
    g_autoptr(GArray) all = ns_accepted_read(folder, error);

    return all && ns_file_replace(path, fill, g_array_append_vals(all, accepted->data, accepted->len), error);
}
