/* store.h: reading the run folders in a results folder. docs/results.md describes the files. */
#pragma once
#include "model/run.h"

/* Returns the ids of the stored runs, oldest first, without opening any. A missing folder has none. */
GPtrArray *ns_store_list(const char *results);

/* Returns the absolute folder of a run given as an id, a folder, "last" or NULL. The caller frees it. */
char *ns_store_find(const char *results, const char *run, GError **error);

/* Returns what is stored, not yet judged (judge/judge.h). A journal that is cut off in its last line gives
 * the rest, with a note; any other damage is an error that names the file and line. */
NsRun *ns_store_load(const char *folder, GError **error);

/* Returns only what the journal's first record says, which is quick. A journal that is cut off is an error.
 */
NsRun *ns_store_peek(const char *folder, GError **error);

/* As ns_store_load(), and also what `resume` needs: an object with the "request" that started the run, the
 * last "process" and "job" that worked on it, and the "changes" to nodes that are not yet undone. */
NsRun *ns_store_load_state(const char *folder, json_t **state, GError **error);

#define NS_STORE_FORMAT 1
#define NS_JOURNAL_FILE "journal.jsonl"
#define NS_PLAN_FILE "plan.jsonl"
#define NS_SUITE_FILE "suite.yaml"
#define NS_SITE_FILE "site.yaml"
#define NS_LIMITS_FILE "limits.yaml"
