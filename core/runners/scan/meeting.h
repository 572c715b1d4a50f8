/* meeting.h: one pair's measurement, over either transport. It exists only with NSR_HAVE_MPI. */
#pragma once
#include "runners/job.h"
#include "runners/scan/talk.h"

#define NSR_RAIL_MAX 72
#define NSR_NOBODY (-1)

/* What the lead tells a rank at the start of a round. Plain data. */
typedef struct {
    int id;                        /* the meeting's place in the schedule */
    int host;                      /* this rank's place among the schedule's hosts */
    int partner;                   /* a rank, which may be this one; or NSR_NOBODY */
    int bursts;                    /* timed ones in each direction, of which the best counts */
    int rails;                     /* the most that any rank has */
    bool first;                    /* this end sends first, and reports */
    bool last;                     /* there is no further round */
    bool spoilt;                   /* some rank's talk has failed */
    char devices[2][NSR_RAIL_MAX]; /* the first end's and the second's */
} NsrOrder;

typedef struct {
    double bandwidth[2]; /* bytes a second that the first and the second end sent */
    double latency;      /* seconds */
    char fault[256];     /* empty if the figures hold */
} NsrFigures;

/* The timed bursts of one direction. */
typedef struct {
    int count;
    double best, second; /* rates */
    double seconds;
} NsrBursts;

/* Adds one, and tells whether to time another: until there are as many as ordered, and beyond that while the
 * best two disagree, which shows that something disturbed them. */
bool nsr_bursts_add(NsrBursts *bursts, const NsrJob *job, int ordered, double rate, double seconds);

/* Emits a "pair" record. The devices are NULL over MPI. */
void nsr_meeting_report(const NsrOrder *order, const char *first_device, const char *second_device,
                        const NsrFigures *figures);

/* Returns nsr_scan_allowance() for the job's options. */
double nsr_meeting_allowance(const NsrJob *job, int bursts);

/* Returns a talk with the order's partner, which lasts for one allowance. */
NsrTalk nsr_meeting_talk(const NsrJob *job, const NsrOrder *order);

typedef struct {
    /* Returns NULL after an error record. *rails is how many this rank will measure in turn. */
    void *(*open)(const NsrJob *job, int *rails);
    void (*excuse)(const void *state); /* emits an error record on why there are no rails */
    void (*introduce)(const void *state,
                      int host); /* emits what netsuite must know of this host; may be NULL */
    bool (*meet)(void *state, const NsrOrder *order); /* reports, and returns false if a talk failed */
    void (*close)(void *state);
    double slack; /* a rail may take this many allowances */
} NsrTransport;

extern const NsrTransport nsr_scan_over_mpi, nsr_scan_over_rdma;
