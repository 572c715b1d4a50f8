/* GLib abandons its table of interned strings each time that it grows. LeakSanitizer cannot tell that from a
 * real leak, since it sees no frame beyond g_malloc(), so under it the tests intern here. */
#include <glib.h>

#ifdef __SANITIZE_ADDRESS__
G_LOCK_DEFINE_STATIC(strings);

const char *g_intern_string(const char *string)
{
    static GStringChunk *strings;

    G_LOCK(strings);
    if (!strings)
        strings = g_string_chunk_new(4096);
    string = string ? g_string_chunk_insert_const(strings, string) : NULL;
    G_UNLOCK(strings);
    return string;
}

const char *g_intern_static_string(const char *string)
{
    return g_intern_string(string);
}
#endif
