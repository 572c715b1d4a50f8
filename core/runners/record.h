/* record.h: the JSON lines that the runner prints (docs/runner.md). Any thread may call these, and each
 * record leaves in one write. Launchers may mix long lines of different ranks, so leave those to rank 0. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#define NSR_PRINTF(text, first) __attribute__((format(printf, text, first)))
#define NSR_HOST_MAX 256
#define NSR_NO_SIZE (-1LL)

typedef enum {
    NSR_VALIDATION, /* wrong data arrived */
    NSR_ABSENT,     /* this node has no such GPU, HCA or library */
    NSR_RESOURCES,
    NSR_TIMEOUT,
    NSR_CRASH,
} NsrCause;

/* Returns this node's name: the scheduler's if it gave one, else the kernel's. */
const char *nsr_host(void);

/* Emits an error record and returns -1. The runner then prints no `end`, and exits with status 1. */
int nsr_fail(NsrCause cause, const char *format, ...) NSR_PRINTF(2, 3);
bool nsr_has_failed(void);

void nsr_note(const char *format, ...) NSR_PRINTF(1, 2);

/* size may be NSR_NO_SIZE and device NULL. A value that is not finite becomes an error record, and -1. */
int nsr_metric(const char *name, long long size, const char *device, double value);

/* Returns zeroed memory. Without any, it emits an error record and exits. */
void *nsr_alloc(size_t count, size_t size) __attribute__((malloc, returns_nonnull));

/* A record of any other type, built field by field. Inside an array, the key is NULL:
 *
 *     NsrRecord *record = nsr_record_begin("pair");
 *     nsr_record_array(record, "hosts");
 *     nsr_record_text(record, NULL, "n1");
 *     nsr_record_close(record);
 *     nsr_record_emit(record);
 */
typedef struct NsrRecord NsrRecord;

NsrRecord *nsr_record_begin(const char *type);
void nsr_record_text(NsrRecord *record, const char *key, const char *text); /* null for NULL */
void nsr_record_number(NsrRecord *record, const char *key, double value);   /* null unless finite */
void nsr_record_integer(NsrRecord *record, const char *key, long long value);
void nsr_record_flag(NsrRecord *record, const char *key, bool value);
void nsr_record_array(NsrRecord *record, const char *key);
void nsr_record_object(NsrRecord *record, const char *key);
void nsr_record_close(NsrRecord *record); /* ends the innermost array or object */
void nsr_record_emit(NsrRecord *record);  /* closes what is open, prints the record and frees it */
