/* topology.h: which switch each host hangs from. */
#pragma once
#include "util/hostlist.h"

typedef struct NsTopology NsTopology;

/* Reads Slurm's topology.conf, or what `scontrol show topology` prints. name is what errors call the text. */
NsTopology *ns_topology_parse(const char *name, const char *text, GError **error);
void ns_topology_free(NsTopology *topology); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsTopology, ns_topology_free)

/* Returns how many leaf switches the hosts span; 0 if topology is NULL or does not know one of them. */
guint ns_topology_span(const NsTopology *topology, const NsHostlist *hosts);

/* Returns the interned name of the host's leaf switch; NULL if topology is NULL or does not know the host.
 * Of several leaves that list a host, the first counts. */
const char *ns_topology_leaf(const NsTopology *topology, const char *host);
