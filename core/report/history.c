#include "report/history.h"

#include <math.h>

enum { SCHEMA = 1 };

NsShortText ns_change_text(double fraction)
{
    NsShortText result = {""};

    if (isinf(fraction))
        g_strlcpy(result.text, "from 0", sizeof result.text);
    else if (!isnan(fraction))
        g_snprintf(result.text, sizeof result.text, fabs(fraction) < 1e4 ? "%+.1f%%" : "%+.3g%%",
                   100 * fraction);
    return result;
}

json_t *ns_row_encode(const char *case_id, const NsMetric *row)
{
    return json_pack("{so so so* so* so}", "case", ns_json_text(case_id), "metric", ns_json_text(row->name),
                     "size", row->size == NS_NO_SIZE ? NULL : json_integer(row->size), "device",
                     ns_json_text(row->device), "unit", ns_json_text(row->unit));
}

void ns_history_print_json(FILE *out, json_t *object, const GPtrArray *notes)
{
    g_autoptr(json_t) document = json_pack("{si}", "schema", SCHEMA);

    json_object_update(document, object);
    json_decref(object);
    ns_json_set(document, "notes", ns_json_texts(notes));
    ns_json_print(out, document);
    fputc('\n', out);
}
