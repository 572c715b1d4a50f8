/* journal.h: writing a run's folder.
 *
 * Every function accepts a NULL journal, which is a run kept in memory. The first write that fails is
 * remembered, and nothing is written after it.
 */
#pragma once
#include "model/run.h"

typedef struct NsJournal NsJournal;

/* A file that the run's folder keeps a copy of. */
typedef struct {
    const char *name;
    const char *text; /* NULL to leave it out */
} NsKeptFile;

/* Makes a folder in results with the files (ending at a NULL name), the plan and the journal's first record,
 * and sets the run's id and folder. The folder appears whole or not at all. */
NsJournal *ns_journal_create(const char *results, NsRun *run, json_t *request, const NsKeptFile *files,
                             GError **error);

/* Takes a stored run over, unless it is still live. Load it after this, then call ns_journal_resume(). */
NsJournal *ns_journal_reopen(const char *folder, GError **error);
void ns_journal_resume(NsJournal *journal, gboolean afresh); /* afresh: with a new plan, and no attempts */

void ns_journal_free(NsJournal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsJournal, ns_journal_free)

/* Returns the write that failed, or NULL. */
const GError *ns_journal_failure(const NsJournal *journal);

/* Replaces the plan, which is right only while no case has an attempt. */
void ns_journal_plan(NsJournal *journal, const NsRun *run);

void ns_journal_job(NsJournal *journal, const char *job_name);
void ns_journal_nodes(NsJournal *journal, const NsRun *run,
                      guint slots); /* its hosts and the untested ones */
void ns_journal_facts(NsJournal *journal, const NsRun *run);
void ns_journal_attempt(NsJournal *journal, const NsResult *result); /* its last one */
void ns_journal_changes(NsJournal *journal, json_t *changes);        /* all that are not undone */
void ns_journal_end(NsJournal *journal, const NsRun *run);

/* Appends to one stream's log of a launch of the case `id`. *log is NULL at first; the file is made with the
 * first bytes, and *log then gets its path within the run's folder. */
void ns_journal_log(NsJournal *journal, const char *id, const char *suffix, char **log, const char *bytes,
                    gsize length);
