/* session.h: all that a run in progress has at hand. For core/run and core/doctor. */
#pragma once
#include "fixture/need.h"
#include "history/history.h"
#include "launch/detect.h"
#include "launch/pool.h"
#include "run/run.h"
#include "site/topology.h"
#include "store/journal.h"

typedef struct {
    const NsSuite *suite;
    const NsSiteFile *site;
    NsRequest request; /* with the site's scheduler options filled in */
    NsObserver observer;
    gboolean dry; /* it only plans */

    char **forwarded; /* the variables that the site set */
    NsToolchain *toolchain;
    NsLauncherChoice choice;
    char *mpi_plugin;
    char *one_sided[2]; /* for several hosts and for one; see ns_session_one_sided() */
    gboolean one_sided_known[2];
    NsWorkshop workshop;
    GPtrArray *needs; /* NsNeed, for run/fixtures.c */

    NsHostlist *asked, *excluded; /* --hosts and --exclude; may be NULL */
    NsPoolRequest pool_request;
    NsPool *pool;
    NsHostlist *lost;     /* the pool's hosts that have died since */
    NsTopology *topology; /* may be NULL */

    NsRun *run;
    GArray *plan; /* NsPlanned */
    guint planned_slots;
    NsJournal *journal;
    NsHistory *history;
    json_t *changes; /* see run/undo.h */
    guint launches;
} NsSession;

/* Applies the site to the environment, and detects the toolchain and the launcher. */
NsSession *ns_session_new(const NsSuite *suite, const NsSiteFile *site, const NsRequest *request,
                          const NsObserver *observer, GError **error);

/* Gives the nodes back. Accepts NULL. */
void ns_session_free(NsSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsSession, ns_session_free)

/* Sets the pool, by the request or, if they are not NULL or 0, for these hosts or that many nodes. */
void ns_session_survey(NsSession *session, const NsHostlist *hosts, guint nodes);

/* The rest of ns_run_start(), once the pool is set. */
NsRun *ns_session_run(NsSession *session, GError **error);

/* Takes the allocation if one is needed, and reads the topology. */
gboolean ns_session_acquire(NsSession *session, GError **error);

/* Replaces the plan, and run's cases, with those for the given nodes. */
gboolean ns_session_plan(NsSession *session, const NsHostlist *hosts, guint slots, NsRun *run,
                         GError **error);

/* Ends the run early, unless something already has: the unfinished cases get this cause and message. */
void ns_session_stop(NsSession *session, NsCause cause, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Tells whether to start nothing more: after ns_session_stop(), a signal, or a write that failed. */
gboolean ns_session_stopped(NsSession *session);

/* Goes on without these hosts, and lists those that are not lost already as untested for this reason. */
void ns_session_lose(NsSession *session, const NsHostlist *hosts, const char *reason);

void ns_session_say(const NsSession *session, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Returns ns_one_sided_setting(), which is worked out once. */
const char *ns_session_one_sided(NsSession *session, gboolean one_host);
