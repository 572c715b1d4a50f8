/* reading.h: what the readers of each kind of output share. For core/extract only. */
#pragma once
#include "extract/extract.h"

/* What a reader found wrong, in rising order of weight. It keeps the first fault of the greatest weight. */
typedef enum {
    NS_FAULT_NONE,
    NS_FAULT_INCOMPLETE, /* matters only if the program ended well, since a crash explains it */
    NS_FAULT_ENDED,      /* it did not end with status 0 */
    NS_FAULT_ABSENT,     /* it said that a node lacks what it needs */
    NS_FAULT_REPORTED,   /* it said that something else went wrong */
    NS_FAULT_MISLAUNCHED,
    NS_FAULT_CORRUPT,
} NsFaultWeight;

typedef struct {
    const NsEvidence *evidence;
    const char *out, *err; /* without NULs inside */
    NsAttempt *attempt;
    NsFaultWeight weight;
    NsCause cause;
    char *message;
} NsReading;

void ns_reading_fault(NsReading *reading, NsFaultWeight weight, NsCause cause, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Adds a row whose value is `text`, or notes why it is no measurement. */
void ns_reading_add_text(NsReading *reading, NsMetric row, const char *text);
gboolean ns_reading_parse_value(NsReading *reading, NsMetric *row, const char *text);
void ns_reading_add(NsReading *reading, const NsMetric *row);

/* Notes that `worlds` separate programs ran where there should be one. */
void ns_reading_mislaunched(NsReading *reading, guint worlds);

/* Returns the next line of *text, stripped and at most 1 MiB long, or NULL. The caller frees it. */
char *ns_next_line(const char **text);

void ns_read_osu(NsReading *reading);
void ns_read_records(NsReading *reading);
void ns_read_patterns(NsReading *reading);

/* Explains an ending other than status 0, with the weight NS_FAULT_ENDED or above. */
void ns_read_ending(NsReading *reading);
