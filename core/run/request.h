/* request.h: what the user asks of a run, besides the suite and the site. */
#pragma once
#include "suite/suite.h"

/* Nothing here is owned. Unset members are NULL or 0. */
typedef struct {
    const char *const *sets; /* kept for `resume`; the suite is already read with them */
    const char *const *only;
    const char *launcher;
    const char *nodes; /* a number or "all" */
    const char *hosts;
    int slots, jobs, allow_missing;
    gboolean single_node, disruptive, learn;
    NsSchedulerOptions scheduler; /* on top of the site's */

    const char *results; /* absolute; NULL keeps the run in memory */
    const char *cache;   /* absolute */
    const char *runner;  /* a runner without MPI, to use in place of the fixture; its ranks are threads */
} NsRequest;

/* Returns what `resume` needs to repeat the request, without the credentials in URLs. */
json_t *ns_request_encode(const NsRequest *request, const NsSuite *suite, const NsSiteFile *site);

/* Returns a shell command that makes the request anew. folder is that of a run of the suite, whose copies
 * stand in for what is no file. The caller frees it. */
char *ns_request_command(const NsRequest *request, const NsSuite *suite, const NsSiteFile *site,
                         const char *folder);

/* A stored request, with the suite and site that it was made with. */
typedef struct {
    NsRequest request;
    NsSiteFile *site;
    NsSuite *suite;
    json_t *json;
    char **sets, **only;
} NsStoredRequest;

/* sets, which may be NULL, go on top of the stored ones. Fails if a task would get a URL that lost its
 * credentials. */
NsStoredRequest *ns_request_restore(json_t *json, const char *folder, const char *const *sets,
                                    GError **error);
void ns_stored_request_free(NsStoredRequest *stored); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsStoredRequest, ns_stored_request_free)

/* Sets those of the options that are unset from `fallback`. */
void ns_scheduler_options_fill(NsSchedulerOptions *options, const NsSchedulerOptions *fallback);
