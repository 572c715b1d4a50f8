#include "model/shape.h"

#include "util/array.h"
#include "util/text.h"

#include <string.h>

/* The first measurement decides, so that a miss cannot go free by being confirmed in a shape without history.
 */
static guint switches_of(const NsResult *result)
{
    NS_EACH (const NsAttempt, attempt, result->attempts)
        if (attempt->status == NS_PASS)
            return attempt->switches;
    return 0;
}

NsShape ns_shape_of(const NsRun *run, const NsResult *result)
{
    return (NsShape){.tasks = result->spec.tasks,
                     .nodes = result->spec.nodes,
                     .switches = switches_of(result),
                     .variant = result->spec.variant,
                     /* For one task, the flag changes nothing. */
                     .single_node = run->single_node && result->spec.tasks > 1};
}

const char *ns_shape_text(const NsShape *shape)
{
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text, "%u task%s on %u node%s", shape->tasks, ns_plural(shape->tasks), shape->nodes,
                    ns_plural(shape->nodes));
    if (shape->switches && shape->nodes > 1)
        g_string_append_printf(text, ", %u switch%s", shape->switches, shape->switches == 1 ? "" : "es");
    if (shape->variant && strcmp(shape->variant, "cpu") != 0)
        g_string_append_printf(text, ", %s", shape->variant);
    if (shape->single_node)
        g_string_append(text, ", shared memory");
    return g_intern_string(text->str);
}

const char *ns_shape_text_anywhere(const NsShape *shape)
{
    NsShape anywhere = *shape;

    anywhere.switches = 0;
    return ns_shape_text(&anywhere);
}
