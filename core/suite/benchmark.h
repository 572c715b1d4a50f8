/* benchmark.h: what can be measured: OSU's catalogue, the builtins, and a user's command. */
#pragma once
#include "model/result.h"
#include "runners/spec.h"

typedef enum {
    NS_BUFFERS_NONE,      /* it moves no data */
    NS_BUFFERS_DEVICE,    /* -d puts them on the device */
    NS_BUFFERS_EACH_SIDE, /* -d, and a D or H for each side */
    NS_BUFFERS_HOST_ONLY, /* it uses host memory whatever it is told */
} NsBuffers;

/* Benchmarks live as long as the program, and their strings are interned. */
typedef struct {
    const char *name; /* NULL for a command */
    NsKind kind;
    const char *group; /* OSU's: pt2pt, one-sided or collective */

    guint min_tasks;
    guint max_tasks;     /* 0 for any number */
    guint default_tasks; /* 0 for one on every node */
    gboolean even_tasks;

    gint64 default_size; /* NS_NO_SIZE if it takes none */
    gint64 min_size;     /* every size is a multiple of it */
    gint64 all_size;     /* where `sizes: all` ends */
    gint64 max_size;

    GArray *metrics;         /* NsMetric without values; may be NULL */
    const char *main_metric; /* may be NULL */
    NsBuffers buffers;
    const char *validate_from; /* the first OSU release that can check its data; NULL if none can */
    const NsrBuiltin *builtin;
} NsBenchmark;

extern const NsBenchmark ns_command_benchmark;

/* Returns OSU's benchmarks, or the builtins that a suite may name. */
const GPtrArray *ns_benchmarks(NsKind kind);

/* Returns their names in the same order, then those of their groups. Free them with g_strfreev(). */
char **ns_benchmark_names(NsKind kind);

/* Returns an OSU benchmark's name without its osu_. */
const char *ns_bare_benchmark(const char *name);

/* A column of OSU's tables. */
typedef struct {
    NsMetric metric;
    char **headers;
    const char *option; /* that adds the column; NULL if it needs none */
} NsColumn;

const GArray *ns_osu_columns(void);

gboolean ns_benchmark_accepts_tasks(const NsBenchmark *benchmark, guint tasks);

/* Returns "exactly 2 tasks", "an even number of tasks" or "at least 2 tasks". The caller frees it. */
char *ns_benchmark_describe_tasks(const NsBenchmark *benchmark);

/* A NULL release, which is one that could not be told, counts as the newest. */
gboolean ns_benchmark_validates(const NsBenchmark *benchmark, const char *release);
