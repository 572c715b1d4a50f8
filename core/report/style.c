#include "report/style.h"

#include "util/text.h"

void ns_paint(GString *out, const NsReportStyle *style, NsTone tone, const char *text)
{
    static const char *const codes[] = {[NS_TONE_GOOD] = "32",
                                        [NS_TONE_BAD] = "1;31",
                                        [NS_TONE_WARN] = "33",
                                        [NS_TONE_FAINT] = "2",
                                        [NS_TONE_STRONG] = "1"};
    g_autofree char *printable = ns_text_printable(text, -1);

    if (style && style->colour && tone != NS_TONE_PLAIN && *text)
        g_string_append_printf(out, "\033[%sm%s\033[0m", codes[tone], printable);
    else
        g_string_append(out, printable);
}

char *ns_markup(const char *text)
{
    g_autofree char *printable = ns_text_printable(text, -1);

    return g_markup_escape_text(printable, -1);
}

guint ns_text_width(const char *text)
{
    guint width = 0;

    for (; *text; text = g_utf8_offset_to_pointer(text, 1)) {
        const gunichar c = g_utf8_get_char(text);

        width += c < 0x80 ? 1 : !g_unichar_iszerowidth(c) + g_unichar_iswide(c);
    }
    return width;
}
