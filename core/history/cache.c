#include "history/cache.h"

#include "util/file.h"

#include <string.h>

/* Raise it when a record's layout or meaning changes within a version. */
#define FORMAT 2
#define MAX_BYTES (1u << 30)

guint64 ns_hash_bytes(const void *bytes, gsize length)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    guint64 digest[2];
    gsize size = sizeof digest;

    g_checksum_update(checksum, bytes, (gssize)length);
    g_checksum_get_digest(checksum, (guint8 *)digest, &size);
    return digest[0];
}

guint64 ns_hash_printf(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    return ns_hash_bytes(text, strlen(text));
}

static guint64 seal(guint64 stamp, const char *records, gsize length, guint record_size)
{
    return stamp ^ ns_hash_bytes(records, length) ^
           ns_hash_printf("%s %d %u %d", NS_VERSION, FORMAT, record_size, G_BYTE_ORDER);
}

GArray *ns_cache_read(const char *results, const char *name, guint64 stamp, guint record_size)
{
    g_autofree char *path = g_build_filename(results, NS_INDEX_FOLDER, name, NULL);
    g_autoptr(GString) bytes = ns_file_read(path, MAX_BYTES, NULL);

    if (!bytes || bytes->len < sizeof(guint64))
        return NULL;

    const gsize length = bytes->len - sizeof(guint64);
    const guint64 expected = seal(stamp, bytes->str, length, record_size);
    if (memcmp(bytes->str + length, &expected, sizeof expected) != 0)
        return NULL;
    return g_array_append_vals(g_array_new(FALSE, FALSE, record_size), bytes->str, length / record_size);
}

typedef struct {
    const char *records;
    gsize length;
    guint64 seal;
} Contents;

static void fill(FILE *out, const void *data)
{
    const Contents *contents = data;

    fwrite(contents->records, 1, contents->length, out);
    fwrite(&contents->seal, sizeof contents->seal, 1, out);
}

void ns_cache_write(const char *results, const char *name, guint64 stamp, GArray *records)
{
    g_autofree char *folder = g_build_filename(results, NS_INDEX_FOLDER, NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    const guint record_size = g_array_get_element_size(records);
    Contents contents = {records->len ? records->data : "", (gsize)records->len * record_size, 0};

    contents.seal = seal(stamp, contents.records, contents.length, record_size);
    if (ns_folder_make(folder, NULL))
        ns_file_replace(path, fill, &contents, NULL);
}
