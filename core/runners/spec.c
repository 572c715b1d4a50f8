#include "runners/spec.h"

#include <string.h>

/* core/runners/NAME/spec.c defines nsr_NAME_builtins, an array that ends at a NULL name. */
#define FAMILIES(X) X(mpi) X(rdma) X(congestion) X(scan)

#define DECLARE(name) extern const NsrBuiltin nsr_##name##_builtins[];
#define LIST(name) nsr_##name##_builtins,
FAMILIES(DECLARE)
static const NsrBuiltin *const families[] = {FAMILIES(LIST)};

const NsrBuiltin *nsr_builtin_at(size_t index)
{
    for (size_t i = 0; i < sizeof families / sizeof families[0]; i++)
        for (const NsrBuiltin *builtin = families[i]; builtin->name; builtin++)
            if (index-- == 0)
                return builtin;
    return NULL;
}

const NsrBuiltin *nsr_builtin_find(const char *name)
{
    const NsrBuiltin *builtin = NULL;

    for (size_t i = 0; (builtin = nsr_builtin_at(i)); i++)
        if (strcmp(builtin->name, name) == 0)
            break;
    return builtin;
}

const NsrOptionSpec *nsr_builtin_option(const NsrBuiltin *builtin, const char *name)
{
    for (const NsrOptionSpec *option = builtin->options; option && option->name; option++)
        if (strcmp(option->name, name) == 0)
            return option;
    return NULL;
}

const NsrMetricSpec *nsr_builtin_metric(const NsrBuiltin *builtin, const char *name)
{
    for (const NsrMetricSpec *metric = builtin->metrics; metric && metric->name; metric++)
        if (strcmp(metric->name, name) == 0)
            return metric;
    return NULL;
}

const char *nsr_option_value(const NsrOptionSpec *option, const char *const *arguments)
{
    const size_t length = strlen(option->name);
    const char *value = option->fallback;

    for (; arguments && *arguments; arguments++)
        if (strncmp(*arguments, option->name, length) == 0 && (*arguments)[length] == '=')
            value = *arguments + length + 1;
    return value;
}

int nsr_find_item(const char *items, const char *separator, const char *word, size_t length)
{
    for (int place = 0; items && *items; place++) {
        const size_t span = strcspn(items, separator);

        if (span == length && memcmp(items, word, length) == 0)
            return place;
        items += span + (items[span] != '\0');
    }
    return -1;
}
