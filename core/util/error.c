#include "util/error.h"

#include <errno.h>

GQuark ns_error_quark(void)
{
    return g_quark_from_static_string("netsuite");
}

gboolean(ns_fail)(GError **error, NsErrorCode code, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(NS_ERROR, code, format, args));
    va_end(args);
    return FALSE;
}

gboolean(ns_fail_errno)(GError **error, const char *format, ...)
{
    const char *reason = g_strerror(errno);
    va_list args;

    va_start(args, format);
    g_autofree char *what = g_strdup_vprintf(format, args);
    va_end(args);
    return ns_fail(error, NS_ERROR_SYSTEM, "%s: %s", what, reason);
}
