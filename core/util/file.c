#include "util/file.h"

#include "util/error.h"
#include "util/units.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *ns_path_absolute(const char *path, const char *base)
{
    if (g_path_is_absolute(path))
        return g_strdup(path);
    if (g_str_has_prefix(path, "~/"))
        return g_build_filename(g_get_home_dir(), path + 2, NULL);

    g_autofree char *current = base ? NULL : g_get_current_dir();
    while (g_str_has_prefix(path, "./"))
        path += 2;
    return g_build_filename(base ? base : current, strcmp(path, ".") == 0 ? "" : path, NULL);
}

GString *ns_file_read(const char *path, gsize limit, GError **error)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    g_autoptr(GString) bytes = g_string_new(NULL);
    ssize_t got = -1;
    char block[65536];

    while (fd >= 0 && bytes->len <= limit && (got = read(fd, block, sizeof block)) > 0)
        g_string_append_len(bytes, block, got);
    if (got < 0)
        ns_fail_errno(error, "cannot read %s", path);
    else if (got > 0)
        ns_fail(error, NS_ERROR_INPUT, "%s is larger than the limit of %s", path, ns_size_text(limit).text);
    if (fd >= 0)
        close(fd);
    return got == 0 ? g_steal_pointer(&bytes) : NULL;
}

gboolean ns_write_all(int fd, const char *data, gsize length)
{
    while (length > 0) {
        const ssize_t written = write(fd, data, length);

        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return FALSE;
        data += written;
        length -= written;
    }
    return TRUE;
}

gboolean ns_folder_make(const char *path, GError **error)
{
    return g_mkdir_with_parents(path, 0777) == 0 || ns_fail_errno(error, "cannot create the folder %s", path);
}

/* Closes fd. Returns FALSE with errno set. */
static gboolean fill_and_close(int fd, NsFillFunc fill, const void *data)
{
    FILE *out = fd < 0 ? NULL : fdopen(fd, "w");

    if (!out)
        return FALSE;
    fill(out, data);

    const gboolean written = !ferror(out);
    return fclose(out) == 0 && written;
}

gboolean ns_path_is_stream(const char *path)
{
    const gboolean descriptor = g_str_has_prefix(path, "/dev/std") || g_str_has_prefix(path, "/dev/fd/") ||
                                g_str_has_prefix(path, "/proc/");

    return g_file_test(path, G_FILE_TEST_EXISTS) &&
           (descriptor || !g_file_test(path, G_FILE_TEST_IS_REGULAR));
}

/* Sharing stdout's or stderr's position keeps what is printed later from overwriting this. */
static int open_stream(const char *path, const struct stat *file)
{
    struct stat own;

    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (fstat(fd, &own) == 0 && own.st_dev == file->st_dev && own.st_ino == file->st_ino)
            return fcntl(fd, F_DUPFD_CLOEXEC, 0);
    return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
}

gboolean ns_file_replace(const char *path, NsFillFunc fill, const void *data, GError **error)
{
    struct stat old;
    const gboolean exists = stat(path, &old) == 0;

    if (exists && ns_path_is_stream(path))
        return fill_and_close(open_stream(path, &old), fill, data) ||
               ns_fail_errno(error, "cannot write %s", path);

    g_autofree char *linked = realpath(path, NULL);
    const char *target = linked ? linked : path;
    g_autofree char *temporary = g_strconcat(target, ".XXXXXX", NULL);
    const int fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, exists ? 0600 : 0666);

    /* Whoever could read the old file can read the new one, whatever the umask. */
    if (exists && fd >= 0)
        fchmod(fd, old.st_mode & 0777);
    if (fill_and_close(fd, fill, data) && rename(temporary, target) == 0)
        return TRUE;
    ns_fail_errno(error, "cannot write %s", path);
    if (fd >= 0)
        unlink(temporary);
    return FALSE;
}

static void fill_with_text(FILE *out, const void *text)
{
    fputs(text, out);
}

gboolean ns_file_replace_text(const char *path, const char *text, GError **error)
{
    return ns_file_replace(path, fill_with_text, text, error);
}
