/* fabric.h: one network as a tree of the parts that a scan can tell apart.
 *
 * A part is a link: an end's own, or a switch's uplink. Over MPI there is one fabric, whose ends are the
 * hosts. Over RDMA each rail is a fabric, and on a single host its devices form one.
 */
#pragma once
#include "scan/scan.h"

#define NS_MAX_PATH 40 /* parts between two ends, the ends included */

/* What can be slow about a part. For a pair, sending and receiving are those of its first end. */
typedef enum { NS_SENDING, NS_RECEIVING, NS_LATENCY, NS_ASPECTS } NsAspect;

typedef struct NsPart NsPart;
struct NsPart {
    NsPart *parent;      /* NULL for the root, which has no link */
    GPtrArray *children; /* NULL for an end */
    guint first, count;  /* the ends below it */
    guint height;        /* 0 for an end */
    guint index;         /* among the fabric's parts, which start with its ends */
    const char *name;    /* a switch's. For an end, that of a switch with no other tested host; or NULL */
    guint host;          /* for an end */
    const char *device;

    /* Filled by evidence.h. */
    guint pairs;                  /* that crossed it */
    double best[NS_ASPECTS];      /* of those pairs' scores */
    double surveyed[NS_ASPECTS];  /* the best in the survey alone; for an end */
    gboolean cleared[NS_ASPECTS]; /* one of them was fast, so this part is */
};

typedef struct {
    const char *rail; /* the device that all ends use, or NULL */
    GPtrArray *parts; /* NsPart: the ends, neighbours side by side; then the switches; the root last */
    guint ends;
    int *end_of_host; /* -1 for a host that is not in it */
} NsFabric;

/* Returns the fabric of the present hosts, whatever their devices. */
NsFabric *ns_fabric_of_hosts(const NsScan *scan);
void ns_fabric_free(NsFabric *fabric);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsFabric, ns_fabric_free)

/* Returns the scan's fabrics that have at least two ends. */
GPtrArray *ns_fabrics_of(const NsScan *scan);

/* Returns the names of the devices that at least half of the present hosts have. */
GPtrArray *ns_rails_of(const NsScan *scan);
char **ns_scan_host_devices(const NsScanHost *host); /* free them with g_strfreev() */
gboolean ns_scan_host_has(const NsScanHost *host, const char *device);

static inline NsPart *ns_fabric_part(const NsFabric *fabric, guint index)
{
    return fabric->parts->pdata[index];
}

/* Returns NULL if that side of the meeting is no end of this fabric. */
NsPart *ns_fabric_end(const NsFabric *fabric, const NsMeeting *meeting, guint side);

/* Returns a meeting of two ends that is yet to be measured. */
NsMeeting ns_meeting_of(const NsPart *a, const NsPart *b, NsScanStage stage, guint round);

static inline gboolean ns_part_holds(const NsPart *part, const NsPart *end)
{
    return end->first >= part->first && end->first < part->first + part->count;
}

typedef struct {
    NsPart *parts[NS_MAX_PATH];
    guint length;
    guint turn; /* the parts before this one are on the first end's side */
} NsPath;

NsPath ns_path_between(NsPart *a, NsPart *b);

/* Translates an aspect of the pair into that of one of its parts, and back. */
NsAspect ns_path_aspect(const NsPath *path, guint step, NsAspect aspect);
