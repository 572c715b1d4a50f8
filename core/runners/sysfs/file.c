#include "runners/sysfs/file.h"

#include <fcntl.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *root(void)
{
    const char *folder = getenv("NETSUITE_FSROOT");

    return folder ? folder : "";
}

/* A path that does not fit is empty, and so names no file. */
__attribute__((format(printf, 1, 0))) static NsrPath make_path(const char *format, va_list arguments)
{
    NsrPath path;
    const size_t used = (size_t)snprintf(path.text, sizeof path.text, "%s/", root());

    if (used >= sizeof path.text || (size_t)vsnprintf(path.text + used, sizeof path.text - used, format,
                                                      arguments) >= sizeof path.text - used)
        path.text[0] = '\0';
    return path;
}

#define MAKE_PATH(path, format)                                                                              \
    do {                                                                                                     \
        va_list arguments;                                                                                   \
        va_start(arguments, format);                                                                         \
        (path) = make_path(format, arguments);                                                               \
        va_end(arguments);                                                                                   \
    } while (0)

NsrPath nsr_sysfs_path(const char *format, ...)
{
    NsrPath path;

    MAKE_PATH(path, format);
    return path;
}

static bool read_line(const NsrPath *path, char *text, size_t size)
{
    const int fd = open(path->text, O_RDONLY | O_CLOEXEC);
    const ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);

    if (fd >= 0)
        close(fd);
    text[length < 0 ? 0 : length] = '\0';
    text[strcspn(text, "\r\n")] = '\0';
    return text[0] != '\0';
}

bool nsr_sysfs_text(char *text, size_t size, const char *format, ...)
{
    NsrPath path;

    MAKE_PATH(path, format);
    return read_line(&path, text, size);
}

/* strtod() would follow the locale's decimal point, which netsuite takes from the user. */
static bool parse_number(const char *text, double *number)
{
    const bool negative = text[0] == '-';
    const char *digits = text + negative;
    char *end = NULL;

    if (digits[0] < '0' || digits[0] > '9')
        return false;
    *number = (double)strtoull(digits, &end, strncmp(digits, "0x", 2) == 0 ? 16 : 10);
    if (*end == '.')
        for (size_t i = 1; end[i] >= '0' && end[i] <= '9'; i++)
            *number += (end[i] - '0') / pow(10, (double)i);
    if (negative)
        *number = -*number;
    return true;
}

double nsr_sysfs_number(double fallback, const char *format, ...)
{
    NsrPath path;
    char text[64];
    double number = 0;

    MAKE_PATH(path, format);
    return read_line(&path, text, sizeof text) && parse_number(text, &number) ? number : fallback;
}

NsrPath nsr_sysfs_resolve(const char *format, ...)
{
    NsrPath path, real, top, relative = {""};

    MAKE_PATH(path, format);
    if (realpath(path.text, real.text) && realpath(nsr_sysfs_path("%s", "").text, top.text)) {
        const size_t length = strlen(top.text);

        if (strncmp(real.text, top.text, length) == 0)
            snprintf(relative.text, sizeof relative.text, "%s",
                     real.text + length + (real.text[length] == '/'));
    }
    return relative;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

NsrListing nsr_sysfs_list(const char *format, ...)
{
    NsrPath path;
    NsrListing listing = {0};

    MAKE_PATH(path, format);
    const int count = scandir(path.text, &listing.entries, is_visible, versionsort);
    listing.count = count < 0 ? 0 : (size_t)count;
    return listing;
}

void nsr_listing_free(NsrListing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        free(listing->entries[i]);
    free(listing->entries);
    *listing = (NsrListing){0};
}
