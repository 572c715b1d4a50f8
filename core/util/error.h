/* error.h: netsuite's error domain. A message names the place, the fault and the remedy. */
#pragma once
#include <glib.h>

#define NS_ERROR (ns_error_quark())

typedef enum {
    NS_ERROR_INPUT,       /* bad usage, suite or site: exit status 2 */
    NS_ERROR_SYSTEM,      /* something outside the user's files failed: exit status 3 */
    NS_ERROR_ABSENT,      /* this machine lacks what is needed, so an optional test is skipped */
    NS_ERROR_INTERRUPTED, /* a signal ended the work */
} NsErrorCode;

GQuark ns_error_quark(void);

/* Both set error and return FALSE. The second appends errno's text and uses NS_ERROR_SYSTEM. */
gboolean ns_fail(GError **error, NsErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);
gboolean ns_fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The static analyzer follows no variadic call, so it has to be shown that these give FALSE. */
#ifdef __clang_analyzer__
static inline gboolean ns_false(gboolean ignored G_GNUC_UNUSED)
{
    return FALSE;
}
#define ns_fail(...) ns_false((ns_fail)(__VA_ARGS__))
#define ns_fail_errno(...) ns_false((ns_fail_errno)(__VA_ARGS__))
#endif
