/* scan.h: everything that a scan knows: its hosts, what it measured, and whom it lost.
 *
 * This folder is pure. plan.h chooses the next pairs from an NsScan, verdict.h names its suspects, and
 * details.h keeps it with the run. All const strings are interned.
 */
#pragma once
#include "util/hostlist.h"

/* A launch for each; one that has nothing to ask is left out. */
typedef enum {
    NS_SCAN_SURVEY,  /* everyone meets its neighbours */
    NS_SCAN_PROBE,   /* what looked slow meets partners that are known to be good */
    NS_SCAN_CONFIRM, /* what still looks slow is measured without competing traffic */
    NS_SCAN_STAGES,
} NsScanStage;
extern const char *const ns_scan_stage_names[];

/* Two ends that meet, as planned and then as measured. */
typedef struct {
    guint hosts[2];         /* places in the scan's hosts */
    const char *devices[2]; /* NULL over MPI. In a plan for RDMA, NULL stands for every rail in turn */
    NsScanStage stage;
    guint round;         /* from 0: in a plan within its launch, afterwards within the scan */
    double bandwidth[2]; /* MB/s that each end sent */
    double latency;      /* us */
    const char *fault;   /* why there are no figures: "hung"; or NULL */
} NsMeeting;

typedef struct {
    const char *route;   /* as from ns_topology_route() */
    const char *devices; /* its active RDMA devices with commas between; NULL until they are known */
    const char *lost;    /* why the scan went on without it, which makes it a suspect; or NULL */
    gboolean set_aside;  /* left out through no fault of its own: it is one end of a severed pair */
} NsScanHost;

/* Two live hosts that could not exchange the messages that keep the rounds in step. */
typedef struct {
    guint hosts[2];
} NsSevered;

typedef struct {
    NsHostlist *hosts;
    NsScanHost *about; /* for each of them */
    gboolean rdma, full;
    double tolerance;         /* the least shortfall of bandwidth that counts, as a fraction */
    double latency_tolerance; /* the least excess of latency that counts, likewise */
    const GArray *limits;     /* NsLimit: the case's, borrowed; may be NULL */
    GArray *meetings;         /* NsMeeting, measured */
    GArray *severed;          /* NsSevered */
    guint rounds, launches;
    gboolean finished; /* every stage ran to its end */
} NsScan;

/* Copies hosts, and takes the builtin's default tolerances. */
NsScan *ns_scan_new(const NsHostlist *hosts);
void ns_scan_free(NsScan *scan); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsScan, ns_scan_free)

gboolean ns_scan_is_present(const NsScan *scan, guint host); /* neither lost nor set aside */

/* Returns FALSE if the pair was known to be severed. */
gboolean ns_scan_sever(NsScan *scan, guint a, guint b);

/* Sets of unordered pairs of numbers, such as hosts. A pair may carry a pointer. */
GHashTable *ns_pair_table_new(void);
gpointer ns_pair_table_get(GHashTable *table, guint a, guint b);
gboolean ns_pair_table_has(GHashTable *table, guint a, guint b);
void ns_pair_table_put(GHashTable *table, guint a, guint b, gpointer value);

/* Returns the set of the pairs of hosts that have met. */
GHashTable *ns_scan_met(const NsScan *scan);

/* Tells whether any pair hung, broke or delivered wrong data. */
gboolean ns_scan_had_fault(const NsScan *scan);
