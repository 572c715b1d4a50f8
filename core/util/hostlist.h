/* hostlist.h: an ordered set of host names, written like "node[01-04],gpu7". */
#pragma once
#include <glib.h>

#define NS_MAX_HOSTS 200000

typedef struct NsHostlist NsHostlist;

NsHostlist *ns_hostlist_new(void);
NsHostlist *ns_hostlist_copy(const NsHostlist *hosts);
NsHostlist *ns_hostlist_first(const NsHostlist *hosts, guint count); /* a copy of at most that many */

/* Commas or white space separate names; a repeated name counts once. Returns NULL if text is malformed. */
NsHostlist *ns_hostlist_parse(const char *text, GError **error);

void ns_hostlist_free(NsHostlist *hosts); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsHostlist, ns_hostlist_free)

/* Appending a name that is already there does nothing. */
void ns_hostlist_add(NsHostlist *hosts, const char *name);
void ns_hostlist_add_all(NsHostlist *hosts, const NsHostlist *more);

/* Returns a new list of the hosts that are not in `unwanted`. */
NsHostlist *ns_hostlist_without(const NsHostlist *hosts, const NsHostlist *unwanted);

/* Puts n2 before n10. */
void ns_hostlist_sort(NsHostlist *hosts);

/* The functions below take NULL as the empty list. Names are interned, so they outlive the list. */
guint ns_hostlist_count(const NsHostlist *hosts);
const char *ns_hostlist_get(const NsHostlist *hosts, guint index);
int ns_hostlist_index(const NsHostlist *hosts, const char *name); /* -1 if absent */
gboolean ns_hostlist_contains(const NsHostlist *hosts, const char *name);

/* The caller frees both: "n[1-3]" and "n1,n2,n3". */
char *ns_hostlist_format(const NsHostlist *hosts);
char *ns_hostlist_join(const NsHostlist *hosts);
