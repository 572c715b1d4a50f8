#include "util/units.h"

#include "util/error.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *spellings;
    NsUnit unit;
} named_units[] = {
    {"ns nsec nsecs nanosecond nanoseconds", {NS_UNIT_TIME, 1e-9}},
    {"us \u00b5s \u03bcs usec usecs \u00b5sec \u03bcsec microsecond microseconds", {NS_UNIT_TIME, 1e-6}},
    {"ms msec msecs millisecond milliseconds", {NS_UNIT_TIME, 1e-3}},
    {"s sec secs second seconds", {NS_UNIT_TIME, 1}},
    {"m min mins minute minutes", {NS_UNIT_TIME, 60}},
    {"h hr hrs hour hours", {NS_UNIT_TIME, 3600}},
    {"d day days", {NS_UNIT_TIME, 86400}},
    {"% percent", {NS_UNIT_PERCENT, 0.01}},
    {"/s 1/s hz msg/s msgs/s messages/s ops/s pps", {NS_UNIT_FREQUENCY, 1}},
    {"k/s khz kmsg/s kops/s kpps", {NS_UNIT_FREQUENCY, 1e3}},
    {"m/s mhz mmsg/s mops/s mpps", {NS_UNIT_FREQUENCY, 1e6}},
    {"x", {NS_UNIT_NONE, 1}},
};

static const char *const kind_names[] = {
    [NS_UNIT_NONE] = "a plain number",   [NS_UNIT_TIME] = "a time",
    [NS_UNIT_SIZE] = "a size",           [NS_UNIT_RATE] = "a data rate",
    [NS_UNIT_FREQUENCY] = "a frequency", [NS_UNIT_PERCENT] = "a percentage",
    [NS_UNIT_OTHER] = "an unknown unit",
};

static gboolean is_among(const char *word, size_t length, const char *spellings)
{
    while (*spellings) {
        const size_t span = strcspn(spellings, " ");

        if (span == length && g_ascii_strncasecmp(word, spellings, length) == 0)
            return TRUE;
        spellings += span + (spellings[span] == ' ');
    }
    return FALSE;
}

/* Returns what follows a prefix such as k, M or Gi. */
static const char *read_prefix(const char *text, double *factor)
{
    static const char prefixes[] = "kmgt";
    const char *prefix = *text ? strchr(prefixes, g_ascii_tolower(*text)) : NULL;

    *factor = 1;
    if (!prefix)
        return text;

    const gboolean binary = g_ascii_tolower(text[1]) == 'i';
    *factor = pow(binary ? 1024 : 1000, (double)(prefix - prefixes + 1));
    return text + 1 + binary;
}

/* Returns where "/s", "/sec" or "ps" starts at the end of text, or NULL. */
static const char *find_per_second(const char *text)
{
    for (const char *at = text; *at; at++)
        if (is_among(at, strlen(at), "/s /sec /second ps"))
            return at;
    return NULL;
}

/* Leaves unit alone unless text is a size or a data rate. */
static gboolean parse_data_unit(const char *text, NsUnit *unit, GError **error)
{
    double factor = 1;
    const char *base = read_prefix(text, &factor);
    const char *per_second = find_per_second(base);
    const size_t length = per_second ? (size_t)(per_second - base) : strlen(base);
    gboolean bits = is_among(base, length, "bit bits");

    if (!bits && !is_among(base, length, "b byte bytes"))
        return TRUE;
    if (per_second && length == 1) {
        /* The letter's case tells bits from bytes only if the writer kept the case of the rest. */
        const gboolean lowered = base > text && g_ascii_islower(*text) && *text != 'k';
        const gboolean raised = g_ascii_isupper(per_second[1]);
        const char prefix = g_ascii_toupper(*text);

        if (base > text && (lowered || raised))
            return ns_fail(error, NS_ERROR_INPUT,
                           "'%s' could mean bits or bytes; write %cb/s for bits or %cB/s for bytes", text,
                           prefix, prefix);
        bits = *base == 'b';
    } else if (length == 1 && *base == 'b' && g_ascii_isupper(*text)) {
        return ns_fail(error, NS_ERROR_INPUT,
                       "'%s' is in bits, which is rare for a size; write %.*sB for bytes or %sit for bits",
                       text, (int)(base - text), text, text);
    }
    *unit = (NsUnit){per_second ? NS_UNIT_RATE : NS_UNIT_SIZE, bits ? factor / 8 : factor};
    return TRUE;
}

gboolean ns_unit_parse(const char *text, NsUnit *unit, GError **error)
{
    *unit = (NsUnit){*text ? NS_UNIT_OTHER : NS_UNIT_NONE, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(named_units); i++) {
        if (is_among(text, strlen(text), named_units[i].spellings)) {
            *unit = named_units[i].unit;
            return TRUE;
        }
    }
    return parse_data_unit(text, unit, error);
}

/* Returns what follows the number, or NULL if text does not start with a finite decimal one. */
static const char *read_number(const char *text, double *value)
{
    g_autofree char *decimal = g_strndup(text, strspn(text, "+-.0123456789eE"));
    char *end = NULL;

    *value = g_ascii_strtod(decimal, &end);
    return end > decimal && isfinite(*value) ? text + (end - decimal) : NULL;
}

gboolean ns_number_parse(const char *text, double *value)
{
    const char *end = read_number(text, value);

    return end && *end == '\0';
}

double ns_number_tidy(double value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    return g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, "%.15g", value), NULL);
}

/* Returns text without any white space, no-break spaces included. */
static char *without_spaces(const char *text)
{
    GString *kept = g_string_new(NULL);

    if (!g_utf8_validate(text, -1, NULL))
        return g_string_free(g_string_append(kept, text), FALSE);
    for (; *text; text = g_utf8_offset_to_pointer(text, 1))
        if (!g_unichar_isspace(g_utf8_get_char(text)))
            g_string_append_unichar(kept, g_utf8_get_char(text));
    return g_string_free(kept, FALSE);
}

/* Returns the unit's spelling, which the caller frees, or NULL. */
static char *split_quantity(const char *text, double *value, GError **error)
{
    const char *rest = read_number(text + strspn(text, " \t"), value);
    g_autofree char *unit = rest ? without_spaces(rest) : NULL;

    if (!unit)
        ns_fail(error, NS_ERROR_INPUT, "'%s' is not a number%s", text,
                *text == '$' ? "; declare it under 'vars', or pass it with --set" : "");
    else if (*unit && strchr(",_'.0123456789", *unit) && strcmp(unit, "1/s") != 0)
        ns_fail(error, NS_ERROR_INPUT,
                "'%s' has a separator inside its number; write digits only, with a point for decimals", text);
    else
        return g_steal_pointer(&unit);
    return NULL;
}

gboolean ns_quantity_convert(double value, const char *from, const char *to, double *result, GError **error)
{
    NsUnit source, target;

    if (!ns_unit_parse(from, &source, error) || !ns_unit_parse(to, &target, error))
        return FALSE;
    if (source.kind != target.kind || (source.kind == NS_UNIT_OTHER && !ns_keyword_equal(from, to)))
        return ns_fail(error, NS_ERROR_INPUT, "'%s' is %s, but %s%s%s is needed here", from,
                       kind_names[source.kind],
                       target.kind == NS_UNIT_OTHER ? "a number" : kind_names[target.kind],
                       *to ? " in a unit like " : "", to);

    *result = ns_number_tidy(value * source.factor / target.factor);
    return isfinite(*result) || ns_fail(error, NS_ERROR_INPUT, "%g %s is too large", value, from);
}

gboolean ns_quantity_parse(const char *text, const char *unit, double *value, GError **error)
{
    g_autofree char *written = split_quantity(text, value, error);
    g_autofree char *wanted = without_spaces(unit);

    return written && (*written == '\0' || ns_quantity_convert(*value, written, wanted, value, error));
}

gboolean ns_size_parse(const char *text, gint64 *bytes, GError **error)
{
    double value = 0, factor = 1;
    g_autofree char *unit = split_quantity(text, &value, error);

    if (!unit)
        return FALSE;
    if (strlen(unit) == 1 && *read_prefix(unit, &factor) == '\0')
        return ns_fail(error, NS_ERROR_INPUT,
                       "'%s' could count in 1000s or in 1024s; write %g %cB or %g %ciB", text, value,
                       g_ascii_toupper(*unit), value, g_ascii_toupper(*unit));
    if (*unit && !ns_quantity_convert(value, unit, "B", &value, error))
        return FALSE;
    if (value < 0 || value > 0x1p50 || value != floor(value))
        return ns_fail(error, NS_ERROR_INPUT, "'%s' is not a whole number of bytes from 0 to 1 PiB", text);
    *bytes = (gint64)value;
    return TRUE;
}

/* Rewrites 1:30:00 as 1h30m00s. */
static gboolean spell_out_clock(char **text, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(*text, ":", 4);

    if (g_strv_length(parts) != 3)
        return ns_fail(error, NS_ERROR_INPUT,
                       "'%s' could mean hours or minutes; write it like 1h30m or 01:30:00", *text);
    g_free(*text);
    *text = g_strdup_printf("%sh%sm%ss", parts[0], parts[1], parts[2]);
    return TRUE;
}

gboolean ns_duration_parse(const char *text, double *seconds, GError **error)
{
    g_autofree char *compact = without_spaces(text);

    if (!*compact || strchr(compact, ',') || ns_number_parse(compact, seconds))
        return ns_quantity_parse(text, "s", seconds, error);
    if (strchr(compact, ':') && !spell_out_clock(&compact, error))
        return FALSE;

    *seconds = 0;
    for (const char *rest = compact; *rest;) {
        double part = 0;
        const char *after = read_number(rest, &part);
        const size_t length = after ? strcspn(after, ".0123456789") : 0;
        g_autofree char *unit = g_strndup(after, length);

        if (length == 0)
            return ns_fail(error, NS_ERROR_INPUT, "'%s' is not a time; write it like 90s, 8m or 1h30m", text);
        if (!ns_quantity_convert(part, unit, "s", &part, error))
            return FALSE;
        *seconds += part;
        rest = after + length;
    }
    return TRUE;
}

NsShortText ns_quantity_text(double value, const char *unit)
{
    const gboolean whole = fabs(value) >= 1000 && fabs(value) < 1e15;
    NsShortText result;
    char number[G_ASCII_DTOSTR_BUF_SIZE];

    g_ascii_formatd(number, sizeof number, whole ? "%.0f" : "%.4g", value);
    g_snprintf(result.text, sizeof result.text, "%s%s%s", number, *unit && *unit != '%' ? " " : "", unit);
    return result;
}

NsShortText ns_size_text(gint64 bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    NsShortText result;
    size_t index = 0;

    for (; bytes > 0 && bytes % 1024 == 0 && index + 1 < G_N_ELEMENTS(units); index++)
        bytes /= 1024;
    g_snprintf(result.text, sizeof result.text, "%" G_GINT64_FORMAT " %s", bytes, units[index]);
    return result;
}

NsShortText ns_duration_text(double seconds)
{
    const long whole = lround(seconds);
    NsShortText result;

    if (whole < 10)
        g_snprintf(result.text, sizeof result.text, "%g s", round(seconds * 100) / 100);
    else if (whole < 60)
        g_snprintf(result.text, sizeof result.text, "%ld s", whole);
    else if (whole < 3600)
        g_snprintf(result.text, sizeof result.text, "%ldm%02lds", whole / 60, whole % 60);
    else
        g_snprintf(result.text, sizeof result.text, "%ldh%02ldm", whole / 3600, whole / 60 % 60);
    return result;
}
