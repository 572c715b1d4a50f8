/* index.h: the runs of a results folder, without reading more of them than is needed.
 *
 * RESULTS/.index holds a catalogue of the runs and a digest of each run that was read. Both are checked
 * against the size and time of each run's files, so they never change an answer. Of two processes that write
 * at once the last one wins, and what the other had learnt is read again some day.
 */
#pragma once
#include "history/digest.h"

typedef struct NsIndex NsIndex;
typedef struct NsIndexed NsIndexed; /* one run; the index owns it */

typedef struct {
    gint64 started;
    guint statuses[NS_STATUSES]; /* how many cases have each */
    NsStatus verdict;
    gboolean founds_history; /* it measured something, and was not refused for want of history */
} NsRunSummary;

/* live is the id of a run to leave out, or NULL. */
NsIndex *ns_index_open(const char *results, const char *live);
void ns_index_close(NsIndex *index); /* saves what it has learnt; accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsIndex, ns_index_close)

/* A series is the runs of one suite on one site, as a GPtrArray of NsIndexed, newest first. The index owns
 * it. The first function returns NULL if there is no such run; the second, an array of every series, the
 * latest first. */
const GPtrArray *ns_index_series(const NsIndex *index, const char *suite, const char *site);
const GPtrArray *ns_index_all_series(const NsIndex *index);

const char *ns_indexed_id(const NsIndexed *run);
char *ns_index_folder(const NsIndex *index, const NsIndexed *run); /* the caller frees it */

/* These return NULL for a run that turns out to be damaged. The first returns the judged run, which the
 * caller frees; the index owns the others' results. */
NsRun *ns_index_load(NsIndex *index, NsIndexed *run);
const GArray *ns_index_digest(NsIndex *index, NsIndexed *run);
const NsDigestRow *ns_index_row(NsIndex *index, NsIndexed *run, guint64 key); /* or if it has no such row */
const NsRunSummary *ns_index_summary(NsIndex *index, NsIndexed *run);

/* Adds a sentence (char *) on each of the newest damaged runs, and one that counts the rest. A journal that
 * is cut off or has no header is always known; damage within one, once it has been read. */
void ns_index_name_damage(const NsIndex *index, GPtrArray *notes);
