/* file.h: reading sysfs. This folder needs only libc, and is linked into both programs.
 *
 * Paths are printf formats, relative to the root of the file system: "sys/class/infiniband/%s/board_id".
 * NETSUITE_FSROOT names another root, so that a saved or made-up machine can stand in for this one.
 */
#pragma once
#include <dirent.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#define NSR_PATH_FORMAT(index) __attribute__((format(printf, index, (index) + 1)))

typedef struct {
    char text[PATH_MAX];
} NsrPath;

/* Returns the path under the root. */
NsrPath nsr_sysfs_path(const char *format, ...) NSR_PATH_FORMAT(1);

/* Reads the file's first line, cut to fit. On failure text is empty. */
bool nsr_sysfs_text(char *text, size_t size, const char *format, ...) NSR_PATH_FORMAT(3);

/* Returns the decimal or 0x number that the file starts with, or fallback. */
double nsr_sysfs_number(double fallback, const char *format, ...) NSR_PATH_FORMAT(2);

/* Follows links. The result is relative to the root again, and empty if there is no such file. */
NsrPath nsr_sysfs_resolve(const char *format, ...) NSR_PATH_FORMAT(1);

/* A folder's entries in natural order (mlx5_2 before mlx5_10); none if it cannot be read. */
typedef struct {
    struct dirent **entries;
    size_t count;
} NsrListing;

NsrListing nsr_sysfs_list(const char *format, ...) NSR_PATH_FORMAT(1);
void nsr_listing_free(NsrListing *listing);
