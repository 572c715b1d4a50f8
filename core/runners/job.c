#include "runners/job.h"

#include "runners/watchdog.h"

#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_KEY = 64 };

#if defined(NSR_HAVE_MPI)
#define MISSING_LIBRARY "libibverbs"
#elif defined(NSR_HAVE_VERBS)
#define MISSING_LIBRARY "MPI"
#else
#define MISSING_LIBRARY "MPI and libibverbs"
#endif

/* The keys that are not in a builtin's own table. */
static const NsrOptionSpec sizes_key = {.name = "sizes", .type = NSR_OPTION_WORDS};
static const NsrOptionSpec iterations_key = {
    .name = "iterations", .type = NSR_OPTION_COUNT, .min = 1, .max = INT_MAX};
static const NsrOptionSpec warmup_key = {.name = "warmup", .type = NSR_OPTION_COUNT, .max = INT_MAX};
static const NsrOptionSpec validate_key = {.name = "validate", .type = NSR_OPTION_FLAG, .fallback = "true"};
static const NsrOptionSpec ranks_key = {.name = "ranks", .type = NSR_OPTION_COUNT, .min = 1, .max = 1024};
static const NsrOptionSpec memory_key = {
    .name = "memory", .type = NSR_OPTION_WORD, .fallback = "host", .choices = NSR_MEMORY_CHOICES};

static const NsrOptionSpec *find_option(const NsrBuiltin *builtin, const char *name)
{
    const NsrOptionSpec *own = nsr_builtin_option(builtin, name);
    const NsrOptionSpec *const common[] = {
        &validate_key,
        &ranks_key,
        builtin->default_size ? &sizes_key : NULL,
        builtin->takes_iterations ? &iterations_key : NULL,
        builtin->takes_iterations ? &warmup_key : NULL,
        builtin->takes_variant ? &memory_key : NULL,
    };

    for (size_t i = 0; !own && i < sizeof common / sizeof common[0]; i++)
        if (common[i] && strcmp(common[i]->name, name) == 0)
            return common[i];
    return own;
}

static bool read_integer(const char *text, long long *value)
{
    errno = 0;
    *value = strtoll(text, NULL, 10);
    return *text && !text[strspn(text, "0123456789")] && errno == 0;
}

static int check_number(const NsrOptionSpec *option, const char *text)
{
    const bool whole = option->type == NSR_OPTION_COUNT || option->type == NSR_OPTION_SIZE;
    long long integer = 0;
    char *end = NULL;
    const double value = strtod(text, &end);

    if (end == text || *end || !isfinite(value) || value < 0 || (whole && !read_integer(text, &integer)))
        return nsr_fail(NSR_CRASH, "%s=%s is not a plain %s of 0 or more", option->name, text,
                        whole ? "whole number" : "number");
    if ((option->min != 0 || option->max != 0) && (value < option->min || value > option->max))
        return nsr_fail(NSR_CRASH, "%s=%s is not from %.15g to %.15g", option->name, text, option->min,
                        option->max);
    return 0;
}

static int check_words(const NsrOptionSpec *option, const char *text, const char *separator,
                       const char *choices)
{
    for (const char *word = text; choices; word++) {
        const size_t length = strcspn(word, separator);

        if (nsr_find_item(choices, "|", word, length) < 0)
            return nsr_fail(NSR_CRASH, "%s=%s is not among %s", option->name, text, choices);
        word += length;
        if (!*word)
            break;
    }
    return 0;
}

static int check_argument(const NsrBuiltin *builtin, const char *argument)
{
    const size_t length = strcspn(argument, "=");
    char key[MAX_KEY] = "";

    if (!argument[length])
        return nsr_fail(NSR_CRASH, "'%s' is not KEY=VALUE", argument);
    if (length < sizeof key)
        memcpy(key, argument, length);

    const NsrOptionSpec *option = find_option(builtin, key);
    const char *value = argument + length + 1;
    if (!option)
        return nsr_fail(NSR_CRASH, "%s takes no '%.*s'", builtin->name, (int)length, argument);
    switch (option->type) {
    case NSR_OPTION_FLAG:
        return check_words(option, value, "", "true|false");
    case NSR_OPTION_WORD:
        return check_words(option, value, "", option->choices);
    case NSR_OPTION_WORDS:
    case NSR_OPTION_HOSTS:
        return check_words(option, value, ",", option->choices);
    default:
        return check_number(option, value);
    }
}

static int check_together(const NsrJob *job)
{
    if (!job->builtin->foresee)
        return 0;

    const NsrOutlook outlook = job->builtin->foresee((const char *const *)job->arguments);
    return outlook.option ? nsr_fail(NSR_CRASH, "%s %s", outlook.option, outlook.fault) : 0;
}

static int read_sizes(NsrJob *job)
{
    const NsrBuiltin *builtin = job->builtin;
    const long long most = builtin->max_size ? (long long)builtin->max_size : LLONG_MAX;
    char **items = nsr_job_list(job, "sizes", &job->size_count);
    int status = 0;

    job->sizes = nsr_alloc(job->size_count + 1, sizeof *job->sizes);
    for (size_t i = 0; items[i] && status == 0; i++) {
        long long size = 0;

        if (!read_integer(items[i], &size) || (size_t)size < builtin->min_size || size > most)
            status = nsr_fail(NSR_CRASH, "the size '%s' is not a number of bytes from %zu to %lld", items[i],
                              builtin->min_size, most);
        job->sizes[i] = (size_t)size;
    }
    if (job->size_count == 0)
        job->sizes[job->size_count++] = builtin->default_size;
    free(items);
    return status;
}

int nsr_job_parse(NsrJob *job, const char *builtin, char *const *arguments)
{
    *job = (NsrJob){.builtin = nsr_builtin_find(builtin), .arguments = arguments};
    if (!job->builtin)
        return nsr_fail(NSR_CRASH, "there is no builtin '%s'", builtin);
    for (char *const *argument = arguments; *argument; argument++)
        if (check_argument(job->builtin, *argument) != 0)
            return -1;
    if (check_together(job) != 0)
        return -1;

    /* A builtin may offer further choices, such as `auto`, which it settles itself. */
    const char *memory = find_option(job->builtin, "memory") ? nsr_job_text(job, "memory") : "host";
    const int kind = nsr_find_item(NSR_MEMORY_CHOICES, "|", memory, strlen(memory));
    job->memory = kind < 0 ? NSR_MEMORY_HOST : (NsrMemory)kind;
    job->validate = nsr_job_flag(job, "validate");
    job->thread_ranks = (int)nsr_job_integer(job, "ranks");
    return job->builtin->default_size ? read_sizes(job) : 0;
}

void nsr_job_clear(NsrJob *job)
{
    free(job->sizes);
    *job = (NsrJob){0};
}

void nsr_job_announce(const NsrJob *job)
{
    NsrRecord *record = nsr_record_begin("start");

    nsr_record_text(record, "builtin", job->builtin->name);
    nsr_record_integer(record, "ranks", job->group->size);
    nsr_record_array(record, "hosts");
    for (int node = 0; node < job->group->node_count; node++)
        nsr_record_text(record, NULL, job->group->hosts[node]);
    nsr_record_emit(record);
}

static int check_runnable(const NsrBuiltin *builtin, unsigned ranks)
{
    if (!builtin->run)
        return nsr_fail(NSR_ABSENT, "%s cannot run: this netsuite-runner was built without " MISSING_LIBRARY,
                        builtin->name);
    if (ranks < builtin->min_tasks)
        return nsr_fail(NSR_RESOURCES, "%s needs at least %u ranks but has %u", builtin->name,
                        builtin->min_tasks, ranks);
    if (builtin->max_tasks && ranks > builtin->max_tasks)
        return nsr_fail(NSR_RESOURCES, "%s takes at most %u ranks but has %u", builtin->name,
                        builtin->max_tasks, ranks);
    return 0;
}

int nsr_job_run(const NsrGroup *group, void *parsed)
{
    NsrJob job = *(const NsrJob *)parsed;

    job.group = group;
    if (job.builtin->meets_by_itself && job.builtin->run)
        return job.builtin->run(&job) != 0 || nsr_has_failed() ? -1 : 0;
    if (group->rank == 0) {
        nsr_job_announce(&job);
        if (check_runnable(job.builtin, (unsigned)group->size) != 0)
            return -1;
    }
    nsr_group_barrier(group);
    if (job.builtin->run(&job) != 0 || nsr_has_failed())
        return -1;
    nsr_watch_end();
    nsr_group_barrier(group);
    if (group->rank == 0)
        nsr_record_emit(nsr_record_begin("end"));
    return 0;
}

long nsr_job_iterations(const NsrJob *job, long fallback)
{
    return nsr_job_has(job, "iterations") ? (long)nsr_job_integer(job, "iterations") : fallback;
}

long nsr_job_warmup(const NsrJob *job, long fallback)
{
    return nsr_job_has(job, "warmup") ? (long)nsr_job_integer(job, "warmup") : fallback;
}

size_t nsr_job_largest_size(const NsrJob *job)
{
    size_t largest = 0;

    for (size_t i = 0; i < job->size_count; i++)
        if (job->sizes[i] > largest)
            largest = job->sizes[i];
    return largest;
}

#define TYPE(name) (1U << NSR_OPTION_##name)

static const char *typed_value(const NsrJob *job, const char *name, unsigned types)
{
    const NsrOptionSpec *option = find_option(job->builtin, name);

    assert(option && (types >> option->type & 1));
    return nsr_option_value(option, (const char *const *)job->arguments);
}

bool nsr_job_has(const NsrJob *job, const char *name)
{
    return typed_value(job, name, UINT_MAX) != NULL;
}

bool nsr_job_flag(const NsrJob *job, const char *name)
{
    const char *value = typed_value(job, name, TYPE(FLAG));

    return value && strcmp(value, "true") == 0;
}

long long nsr_job_integer(const NsrJob *job, const char *name)
{
    const char *value = typed_value(job, name, TYPE(COUNT) | TYPE(SIZE));

    return value ? strtoll(value, NULL, 10) : 0;
}

double nsr_job_number(const NsrJob *job, const char *name)
{
    const char *value = typed_value(job, name, TYPE(SECONDS) | TYPE(FRACTION) | TYPE(RATE));

    return value ? strtod(value, NULL) : 0;
}

const char *nsr_job_text(const NsrJob *job, const char *name)
{
    return typed_value(job, name, TYPE(WORD) | TYPE(WORDS) | TYPE(HOSTS));
}

int nsr_job_choice(const NsrJob *job, const char *name)
{
    const char *value = typed_value(job, name, TYPE(WORD));

    return value ? nsr_find_item(find_option(job->builtin, name)->choices, "|", value, strlen(value)) : -1;
}

char **nsr_job_list(const NsrJob *job, const char *name, size_t *count)
{
    const char *value = typed_value(job, name, TYPE(WORDS) | TYPE(HOSTS));
    const char *text = value ? value : "";
    const size_t text_size = strlen(text) + 1;
    size_t length = *text != '\0';

    for (const char *at = text; *at; at++)
        length += *at == ',';

    char **items = nsr_alloc(1, (length + 1) * sizeof *items + text_size);
    char *rest = memcpy(items + length + 1, text, text_size);
    for (size_t i = 0; i < length; i++)
        items[i] = strsep(&rest, ",");
    if (count)
        *count = length;
    return items;
}
