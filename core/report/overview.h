/* overview.h: what there is to say about a whole run, in words that the formats share.
 * The caller frees each result. */
#pragma once
#include "report/detail.h"

/* "3 passed, 1 failed; 2 passes had no limit to meet", or why nothing was measured. */
char *ns_overview_summary(const NsRun *run);

/* "2027-01-04T10:15:00Z" */
NsShortText ns_time_text(gint64 seconds);

/* Returns NsFields that say what was tested, when, and with which software. They borrow from the run. */
GArray *ns_overview_facts(const NsRun *run);

/* Cases that have one thing in common. */
typedef struct {
    char *key;
    GPtrArray *members; /* NsResult, borrowed from the run */
} NsGroup;

/* Returns NsGroups of the cases that did not pass, those with one cause and message together: fails, then
 * errors, then skips. */
GPtrArray *ns_overview_problems(const NsRun *run);

const NsResult *ns_group_first(const NsGroup *group);
char *ns_group_name(const NsGroup *group);  /* "a, b, c and 7 more" */
char *ns_group_hosts(const NsGroup *group); /* "n[1-4]", or "" */

/* Returns the NsFields "untested", "warning" and "note": what the reader must know beside the verdicts. */
GArray *ns_overview_remarks(const NsRun *run);

/* Returns NULL if there is no suspect. */
NsTable *ns_overview_suspects(const NsRun *run);

/* Returns every suspect's hosts, like "n[3,7]", or NULL if there is none. */
char *ns_overview_exclude(const NsRun *run);

/* Returns the same as an option for a shell: --exclude='n[3,7]'. */
char *ns_overview_exclude_option(const NsRun *run);
