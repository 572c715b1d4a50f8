#include "fixture/tree.h"
#include "fixture/unpack.h"
#include "util/file.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>
#include <unistd.h>

enum { STAMP = 1000000000, HARD_LINK = 1 };

typedef struct {
    const char *name;
    mode_t type;
    const char *target;
    gint64 size; /* claimed; the data is cut off */
} Member;

static char *scratch;

/* Unpacks the members into "in", which is reached through a link, beside the file "outside". */
static gboolean unpack(const Member *members, GError **error)
{
    static char bytes[1 << 16];
    struct archive *out = archive_write_new();
    size_t used = 0;

    g_assert_true(ns_tree_remove("real", NULL) && ns_folder_make("real", NULL));
    g_assert_true(ns_file_replace_text("outside", "untouched", NULL));
    archive_write_set_format_pax_restricted(out);
    archive_write_set_bytes_per_block(out, 0);
    archive_write_open_memory(out, bytes, sizeof bytes, &used);
    for (; members->name; members++) {
        struct archive_entry *entry = archive_entry_new();

        archive_entry_set_pathname(entry, members->name);
        archive_entry_set_mode(entry, (members->type == HARD_LINK ? AE_IFREG : members->type) | 06555);
        archive_entry_set_mtime(entry, STAMP, 0);
        archive_entry_set_size(entry, members->size ? members->size : members->type == AE_IFREG ? 4 : 0);
        if (members->type == HARD_LINK)
            archive_entry_set_hardlink(entry, members->target);
        else
            archive_entry_set_symlink(entry, members->target);
        g_assert_cmpint(archive_write_header(out, entry), ==, ARCHIVE_OK);
        archive_write_data(out, "data", 4);
        archive_entry_free(entry);
    }
    archive_write_free(out);
    g_assert_true(g_file_set_contents("test.tar", bytes, (gssize)used, NULL));

    const gboolean unpacked = ns_unpack("test.tar", "in", error);
    g_autoptr(GString) outside = ns_file_read("outside", 100, NULL);
    g_assert_cmpstr(outside->str, ==, "untouched");
    return unpacked;
}

static void test_times_and_links_are_kept(void)
{
    struct stat status;

    g_assert_true(unpack((Member[]){{"./top-1.0/", AE_IFDIR, NULL, 0},
                                    {"top-1.0/a", AE_IFREG, NULL, 0},
                                    {"top-1.0/soft", AE_IFLNK, "a", 0},
                                    {"top-1.0/hard", HARD_LINK, "top-1.0/a", 0},
                                    {0}},
                         NULL));
    g_assert_cmpint(stat("in/top-1.0/soft", &status), ==, 0);
    g_assert_cmpint(status.st_mtime, ==, STAMP);
    g_assert_cmpint(status.st_size, ==, 4);
    g_assert_cmpint(status.st_nlink, ==, 2);
    g_assert_cmpint(status.st_mode & (S_ISUID | S_ISGID | S_IRWXU), ==, S_IRWXU);

    g_autofree char *top = ns_unpack_top_name("test.tar");
    g_assert_cmpstr(top, ==, "top-1.0");
}

static void test_bad_archives_are_refused(void)
{
    g_autofree char *absolute = g_build_filename(scratch, "outside", NULL);
    const struct {
        Member members[3];
        const char *message;
    } cases[] = {
        {{{"good", AE_IFREG, NULL, 0}, {"../outside", AE_IFREG, NULL, 0}}, "'../outside' leads outside"},
        {{{"a/../../outside", AE_IFREG, NULL, 0}}, "leads outside"},
        {{{absolute, AE_IFREG, NULL, 0}}, "leads outside"},
        {{{"a", HARD_LINK, "../outside", 0}}, "leads outside"},
        {{{"up", AE_IFLNK, "..", 0}, {"up/outside", AE_IFREG, NULL, 0}}, "symlink"},
        {{{"up", AE_IFLNK, "..", 0}, {"a", HARD_LINK, "up/outside", 0}}, "symlink"},
        {{{"pipe", AE_IFIFO, NULL, 0}}, "is a device, pipe or socket"},
        {{{"huge", AE_IFREG, NULL, NS_MAX_SOURCE_BYTES + 1}}, "limit of 2 GiB"},
        {{{"cut", AE_IFREG, NULL, 100000}}, "Truncated"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;

        g_assert_false(unpack(cases[i].members, &error));
        g_assert_false(g_file_test("in/good", G_FILE_TEST_EXISTS));
        if (!strstr(error->message, cases[i].message))
            g_error("case %zu gave: %s", i, error->message);
    }
}

static void test_a_file_replaces_a_link(void)
{
    g_assert_true(unpack((Member[]){{"a", AE_IFLNK, "../outside", 0}, {"a", AE_IFREG, NULL, 0}, {0}}, NULL));
    g_assert_false(g_file_test("in/a", G_FILE_TEST_IS_SYMLINK));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    scratch = g_dir_make_tmp("unpack-XXXXXX", NULL);
    g_assert_true(chdir(scratch) == 0 && symlink("real", "in") == 0);
    g_test_add_func("/unpack/kept", test_times_and_links_are_kept);
    g_test_add_func("/unpack/refused", test_bad_archives_are_refused);
    g_test_add_func("/unpack/link-replaced", test_a_file_replaces_a_link);

    const int status = g_test_run();
    ns_tree_remove(scratch, NULL);
    return status;
}
