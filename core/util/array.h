/* array.h: loops over GLib's arrays. Both accept a NULL array, and `break` works as usual. */
#pragma once
#include <glib.h>

/* NS_EACH(const NsResult, result, results): each pointer of a GPtrArray, which must hold no NULL. */
#define NS_EACH(Type, item, array)                                                                           \
    for (guint item##_index = 0, item##_once = 1; item##_once; item##_once = 0)                              \
        for (__typeof__(Type) *(item) = NULL; ((item) = ns_pointer_at(array, item##_index)); item##_index++)

/* NS_EACH_VALUE(const NsMetric, metric, metrics): a pointer to each element of a GArray. */
#define NS_EACH_VALUE(Type, item, array)                                                                     \
    for (guint item##_index = 0, item##_once = 1; item##_once; item##_once = 0)                              \
        for (__typeof__(Type) *(item) = NULL; ((item) = ns_value_at(array, item##_index, sizeof *(item)));   \
             item##_index++)

static inline void *ns_pointer_at(const GPtrArray *array, guint index)
{
    return array && index < array->len ? array->pdata[index] : NULL;
}

static inline void *ns_value_at(const GArray *array, guint index, gsize size)
{
    return array && index < array->len ? array->data + index * size : NULL;
}
