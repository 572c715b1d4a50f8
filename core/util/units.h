/* units.h: numbers with units, as people write them. MB is 10^6 bytes, MiB 2^20, Gb 10^9 bits. */
#pragma once
#include <glib.h>

typedef enum {
    NS_UNIT_NONE,
    NS_UNIT_TIME,      /* in seconds */
    NS_UNIT_SIZE,      /* in bytes */
    NS_UNIT_RATE,      /* in bytes a second */
    NS_UNIT_FREQUENCY, /* in events a second */
    NS_UNIT_PERCENT,   /* as a fraction */
    NS_UNIT_OTHER,     /* unknown here, such as GFLOPS: comparable only with itself */
} NsUnitKind;

typedef struct {
    NsUnitKind kind;
    double factor; /* to the kind's base unit */
} NsUnit;

/* Fails only for a spelling that could mean two things, such as gb/s. */
gboolean ns_unit_parse(const char *text, NsUnit *unit, GError **error);

/* Reads a finite decimal number that is the whole of text. */
gboolean ns_number_parse(const char *text, double *value);

/* Rounds to 15 digits, which removes the error of a conversion: 2500 ns is then exactly 2.5 us. */
double ns_number_tidy(double value);

/* Reads "2.5 us" or "2500ns" as a number of `unit`. A bare number is in that unit already. */
gboolean ns_quantity_parse(const char *text, const char *unit, double *value, GError **error);

/* Converts between two spellings of one kind of unit. */
gboolean ns_quantity_convert(double value, const char *from, const char *to, double *result, GError **error);

/* Reads a whole number of bytes. */
gboolean ns_size_parse(const char *text, gint64 *bytes, GError **error);

/* Reads "90", "8m", "1h30m" or "01:30:00" as seconds. */
gboolean ns_duration_parse(const char *text, double *seconds, GError **error);

/* Returned by value, so that a call can stand in an argument list: printf("%s", ns_size_text(8).text). */
typedef struct {
    char text[64];
} NsShortText;

NsShortText ns_quantity_text(double value, const char *unit); /* "19.2 us": four digits, or the whole part */
NsShortText ns_size_text(gint64 bytes);                       /* "8 B", "4 MiB", "1000 B" */
NsShortText ns_duration_text(double seconds);                 /* "0.25 s", "42 s", "8m00s", "1h05m" */
