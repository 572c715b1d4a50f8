/* asserts.h: assertions that GLib 2.56 lacks. */
#pragma once
#include <glib.h>
#include <string.h>

static inline void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        g_error("expected to find \"%s\" in \"%s\"", part, text ? text : "(null)");
}
