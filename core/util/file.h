/* file.h: paths and whole files. */
#pragma once
#include <glib.h>
#include <stdio.h>

/* Resolves path against base, or the current folder if base is NULL; "~/" is the home folder.
 * The caller frees the result. */
char *ns_path_absolute(const char *path, const char *base);

/* Returns the file's bytes, or NULL if it cannot be read or is larger than limit. */
GString *ns_file_read(const char *path, gsize limit, GError **error);

/* Writes all of data, or returns FALSE with errno set. */
gboolean ns_write_all(int fd, const char *data, gsize length);

gboolean ns_folder_make(const char *path, GError **error); /* with its parents */

/* Tells whether path is a pipe, a device, or a file that someone else has opened, like /dev/stdout. */
gboolean ns_path_is_stream(const char *path);

/* Calls fill on a temporary file that then takes path's place, so a reader sees the old file or the whole
 * new one, with the same mode. A stream is appended to instead. */
typedef void (*NsFillFunc)(FILE *out, const void *data);
gboolean ns_file_replace(const char *path, NsFillFunc fill, const void *data, GError **error);
gboolean ns_file_replace_text(const char *path, const char *text, GError **error);
