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

/* Returns how many hosts it knows; 0 if topology is NULL. */
guint ns_topology_size(const NsTopology *topology);

/* Returns the switches above a host, the highest first, with spaces between: "spine leaf1". The text is
 * interned; it is NULL if topology is NULL or does not know the host. Of several switches that list a host or
 * a lower switch, the first counts. */
const char *ns_topology_route(const NsTopology *topology, const char *host);
