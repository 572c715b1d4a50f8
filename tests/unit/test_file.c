#include "util/file.h"

#include <sys/stat.h>
#include <unistd.h>

static void test_replacing_keeps_the_mode(void)
{
    g_autofree char *path = NULL;
    struct stat file;

    close(g_file_open_tmp("netsuite-XXXXXX", &path, NULL));
    g_assert_cmpint(chmod(path, 0644), ==, 0);
    umask(077);
    g_assert_true(ns_file_replace_text(path, "new", NULL));

    g_autoptr(GString) text = ns_file_read(path, 3, NULL);
    g_assert_cmpstr(text->str, ==, "new");
    g_assert_null(ns_file_read(path, 2, NULL));
    g_assert_cmpint(stat(path, &file), ==, 0);
    g_assert_cmpint(file.st_mode & 0777, ==, 0644);
    unlink(path);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/file/replacing-keeps-the-mode", test_replacing_keeps_the_mode);
    return g_test_run();
}
