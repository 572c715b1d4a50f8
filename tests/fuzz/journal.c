/* Any run folder is refused with a message, or can be judged and shown in every format. The input is the
 * plan, an empty line, and the journal. */
#include "fuzz.h"
#include "judge/judge.h"
#include "report/report.h"
#include "store/store.h"

#include <string.h>

static void put(const char *folder, const char *name, const uint8_t *bytes, size_t size)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    FILE *file = fopen(path, "w");

    g_assert_true(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(GStrv) formats = g_strsplit(NS_REPORT_FORMAT_LIST, ", ", -1);
    static char *folder;
    static FILE *nowhere;
    const uint8_t *gap = memmem(data, size, "\n\n", 2);
    g_autoptr(GError) error = NULL;

    if (!gap)
        return 0;
    if (!folder) {
        folder = g_dir_make_tmp("netsuite-fuzz-XXXXXX", NULL);
        nowhere = fopen("/dev/null", "w");
    }
    put(folder, NS_PLAN_FILE, data, gap + 1 - data);
    put(folder, NS_JOURNAL_FILE, gap + 2, data + size - gap - 2);

    g_autoptr(NsRun) run = ns_store_load(folder, &error);
    g_assert_true(!run != !error);
    if (!run)
        return 0;
    ns_judge_run(run);
    for (size_t i = 0; formats[i]; i++)
        ns_report_format_find(formats[i], NULL)->write_run(nowhere, run, &(NsReportStyle){0});
    return 0;
}
