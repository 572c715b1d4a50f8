/* cache.h: the files of the index, RESULTS/.index. Each is an array of records in this machine's
 * layout, under a checksum. One that is missing, foreign or damaged reads as absent, and is made again. */
#pragma once
#include <glib.h>

#define NS_INDEX_FOLDER ".index"

guint64 ns_hash_bytes(const void *bytes, gsize length);
guint64 ns_hash_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* stamp stands for whatever the records were derived from. Returns NULL unless it is the one written. */
GArray *ns_cache_read(const char *results, const char *name, guint64 stamp, guint record_size);

/* Replaces the file in one step, so it needs no lock. A folder that cannot be written only costs time. */
void ns_cache_write(const char *results, const char *name, guint64 stamp, GArray *records);
