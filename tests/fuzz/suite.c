/* Any text is either planned, or refused with a message. */
#include "../unit/planning.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);

    /* A suite may name a limits file, and the fuzzer is not to read the machine's files. */
    g_autofree char *lower = g_ascii_strdown(text, -1);
    if (g_strrstr(lower, "limits") || g_strrstr(lower, "\\x") || g_strrstr(lower, "\\u"))
        return 0;

    g_autoptr(Planning) planning = plan_text(text, 5, NULL);
    g_assert_true(planning->plan ? !planning->error && planning->plan->len > 0 : planning->error != NULL);
    return 0;
}
