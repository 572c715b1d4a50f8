/* job.h: what a builtin was asked to do. Each rank's entry point gets a job of its own.
 *
 * The runner prints `start` before it calls the entry point and `end` after it, and has already held every
 * argument and the number of ranks to the builtin's spec.
 */
#pragma once
#include "runners/buffer.h"
#include "runners/group.h"
#include "runners/spec.h"

struct NsrJob {
    const NsrBuiltin *builtin;
    const NsrGroup *group;
    size_t *sizes; /* as given, else the spec's default_size; none if the builtin takes no sizes */
    size_t size_count;
    bool validate;
    NsrMemory memory;
    int thread_ranks; /* `ranks=N`; 0 if not given */

    char *const *arguments; /* KEY=VALUE, then NULL */
};

/* Reads a builtin's name and its KEY=VALUE words, which end at NULL and must outlive the job. Returns -1
 * after an error record. Clear the job either way. */
int nsr_job_parse(NsrJob *job, const char *builtin, char *const *arguments);
void nsr_job_clear(NsrJob *job);

/* One rank's whole work, as an NsrRankBody whose data is the parsed job. */
int nsr_job_run(const NsrGroup *group, void *parsed);

/* Emits the `start` record. */
void nsr_job_announce(const NsrJob *job);

/* These return what the test set, or else the builtin's own choice. */
long nsr_job_iterations(const NsrJob *job, long fallback);
long nsr_job_warmup(const NsrJob *job, long fallback);
size_t nsr_job_largest_size(const NsrJob *job);

/* An option's value, else its fallback, else false, 0 or NULL. A name that the spec lacks, or a getter of
 * the wrong type, is a bug and aborts. */
bool nsr_job_has(const NsrJob *job, const char *name); /* tells whether it has a value or a fallback */
bool nsr_job_flag(const NsrJob *job, const char *name);
long long nsr_job_integer(const NsrJob *job, const char *name); /* COUNT, SIZE */
double nsr_job_number(const NsrJob *job, const char *name);     /* SECONDS, FRACTION, RATE */
const char *nsr_job_text(const NsrJob *job, const char *name);  /* WORD; WORDS and HOSTS with their commas */
int nsr_job_choice(const NsrJob *job, const char *name); /* a WORD's place in its choices; -1 if unset */

/* Returns the items of WORDS or HOSTS, then NULL, in one block for free(). count may be NULL. */
char **nsr_job_list(const NsrJob *job, const char *name, size_t *count);
