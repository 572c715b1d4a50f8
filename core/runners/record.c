#include "runners/record.h"

#include "runners/spec.h"

#include <assert.h>
#include <errno.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_DEPTH = 8, MAX_MESSAGE = 1024 };

struct NsrRecord {
    FILE *stream;
    char *line;
    size_t length;
    char closers[MAX_DEPTH];
    int depth;
    bool needs_comma;
};

static const char *const cause_names[] = {
    [NSR_VALIDATION] = "validation", [NSR_ABSENT] = "absent", [NSR_RESOURCES] = "resources",
    [NSR_TIMEOUT] = "timeout",       [NSR_CRASH] = "crash",
};

static atomic_bool failed;
static char host[NSR_HOST_MAX];

static void find_host(void)
{
    const char *scheduled = getenv("SLURMD_NODENAME");

    if (scheduled && *scheduled)
        snprintf(host, sizeof host, "%s", scheduled);
    else if (gethostname(host, sizeof host - 1) != 0)
        snprintf(host, sizeof host, "unknown");
}

const char *nsr_host(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, find_host);
    return host;
}

/* Exits if stdout is gone, since nothing that the runner does can matter after that. */
static void write_line(const char *line, size_t length)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&lock);
    while (length > 0) {
        const ssize_t written = write(STDOUT_FILENO, line, length);

        if (written >= 0) {
            line += written;
            length -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            perror("netsuite-runner: stdout");
            _exit(EXIT_FAILURE);
        }
    }
    pthread_mutex_unlock(&lock);
}

static _Noreturn void die_without_memory(void)
{
    fputs("netsuite-runner: out of memory\n", stderr);
    _exit(EXIT_FAILURE);
}

void *nsr_alloc(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size ? size : 1);

    if (memory)
        return memory;
    nsr_fail(NSR_RESOURCES, "out of memory for %zu items of %zu bytes", count, size);
    _exit(EXIT_FAILURE);
}

/* Returns the length of the well-formed UTF-8 sequence of two to four bytes at text, or 0. */
static size_t multibyte_length(const unsigned char *text)
{
    const size_t length = *text < 0xc2 || *text > 0xf4 ? 0 : 2 + (*text >= 0xe0) + (*text >= 0xf0);
    unsigned low = *text == 0xe0 ? 0xa0 : *text == 0xf0 ? 0x90 : 0x80;
    unsigned high = *text == 0xed ? 0x9f : *text == 0xf4 ? 0x8f : 0xbf;

    for (size_t i = 1; i < length; i++, low = 0x80, high = 0xbf)
        if (text[i] < low || text[i] > high)
            return 0;
    return length;
}

static void put_string(FILE *stream, const char *text)
{
    fputc('"', stream);
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        const size_t length = *at < 0x80 ? 1 : multibyte_length(at);

        if (length == 0)
            fputs("\\ufffd", stream);
        else if (*at == '"' || *at == '\\')
            fprintf(stream, "\\%c", *at);
        else if (*at < ' ')
            fprintf(stream, "\\u%04x", *at);
        else
            fwrite(at, 1, length, stream);
        at += length ? length : 1;
    }
    fputc('"', stream);
}

/* Returns the stream, ready for the field's value. */
static FILE *begin_field(NsrRecord *record, const char *key)
{
    if (record->needs_comma)
        fputc(',', record->stream);
    record->needs_comma = true;
    if (key) {
        put_string(record->stream, key);
        fputc(':', record->stream);
    }
    return record->stream;
}

static void open_container(NsrRecord *record, const char *key, const char brackets[2])
{
    assert(record->depth < MAX_DEPTH);
    fputc(brackets[0], begin_field(record, key));
    record->closers[record->depth++] = brackets[1];
    record->needs_comma = false;
}

NsrRecord *nsr_record_begin(const char *type)
{
    NsrRecord *record = calloc(1, sizeof *record);

    if (record)
        record->stream = open_memstream(&record->line, &record->length);
    if (!record || !record->stream)
        die_without_memory();
    nsr_record_object(record, NULL);
    nsr_record_integer(record, "netsuite", NSR_PROTOCOL);
    nsr_record_text(record, "type", type);
    return record;
}

void nsr_record_text(NsrRecord *record, const char *key, const char *text)
{
    if (text)
        put_string(begin_field(record, key), text);
    else
        fputs("null", begin_field(record, key));
}

void nsr_record_number(NsrRecord *record, const char *key, double value)
{
    if (isfinite(value))
        fprintf(begin_field(record, key), "%.9g", value);
    else
        nsr_record_text(record, key, NULL);
}

void nsr_record_integer(NsrRecord *record, const char *key, long long value)
{
    fprintf(begin_field(record, key), "%lld", value);
}

void nsr_record_flag(NsrRecord *record, const char *key, bool value)
{
    fputs(value ? "true" : "false", begin_field(record, key));
}

void nsr_record_array(NsrRecord *record, const char *key)
{
    open_container(record, key, "[]");
}

void nsr_record_object(NsrRecord *record, const char *key)
{
    open_container(record, key, "{}");
}

void nsr_record_close(NsrRecord *record)
{
    assert(record->depth > 0);
    fputc(record->closers[--record->depth], record->stream);
    record->needs_comma = true;
}

void nsr_record_emit(NsrRecord *record)
{
    while (record->depth > 0)
        nsr_record_close(record);
    fputc('\n', record->stream);

    const bool damaged = ferror(record->stream);
    if (fclose(record->stream) != 0 || damaged)
        die_without_memory();
    write_line(record->line, record->length);
    free(record->line);
    free(record);
}

static NSR_PRINTF(2, 0) void add_message(NsrRecord *record, const char *format, va_list arguments)
{
    char text[MAX_MESSAGE];

    vsnprintf(text, sizeof text, format, arguments);
    nsr_record_text(record, "text", text);
}

int nsr_fail(NsrCause cause, const char *format, ...)
{
    const int saved_errno = errno;
    NsrRecord *record = nsr_record_begin("error");
    va_list arguments;

    nsr_record_text(record, "cause", cause_names[cause]);
    va_start(arguments, format);
    add_message(record, format, arguments);
    va_end(arguments);
    nsr_record_text(record, "host", nsr_host());
    nsr_record_emit(record);
    /* Only now, since another thread that sees this ends the process. */
    failed = true;
    errno = saved_errno;
    return -1;
}

bool nsr_has_failed(void)
{
    return failed;
}

void nsr_note(const char *format, ...)
{
    NsrRecord *record = nsr_record_begin("note");
    va_list arguments;

    va_start(arguments, format);
    add_message(record, format, arguments);
    va_end(arguments);
    nsr_record_emit(record);
}

int nsr_metric(const char *name, long long size, const char *device, double value)
{
    if (!isfinite(value))
        return nsr_fail(NSR_CRASH, "the measured %s is not a finite number", name);

    NsrRecord *record = nsr_record_begin("metric");
    nsr_record_text(record, "name", name);
    nsr_record_number(record, "value", value);
    if (size != NSR_NO_SIZE)
        nsr_record_integer(record, "size", size);
    if (device)
        nsr_record_text(record, "device", device);
    nsr_record_emit(record);
    return 0;
}
