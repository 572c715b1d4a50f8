#include "runners/scan/protocol.h"

#ifdef NSR_HAVE_MPI
#include "runners/scan/schedule.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct NsrSchedule {
    FILE *file;
    const char *path;
    int ranks, bursts;
    int *rank_of; /* by host */
    int meetings; /* read so far */
    char word[NSR_HOST_MAX];
};

typedef struct {
    const char *name;
    int rank;
} Member;

/* Returns "" at the end of the file. */
static const char *read_word(NsrSchedule *schedule)
{
    return fscanf(schedule->file, "%255s", schedule->word) == 1 ? schedule->word : "";
}

/* Returns -1 unless the word is a number below limit. */
static int to_number(const char *word, int limit)
{
    char *end = NULL;
    const long number = strtol(word, &end, 10);

    return *word && !*end && number >= 0 && number < limit ? (int)number : -1;
}

static int reject(const NsrSchedule *schedule)
{
    return nsr_fail(NSR_RESOURCES, "%s is no schedule for %d ranks; let netsuite start the scan",
                    schedule->path, schedule->ranks);
}

/* One side may know a host with its domain and the other without. */
static int compare_members(const void *a, const void *b)
{
    const char *x = ((const Member *)a)->name, *y = ((const Member *)b)->name;
    const size_t x_length = strcspn(x, "."), y_length = strcspn(y, ".");

    return x_length == y_length ? memcmp(x, y, x_length) : x_length < y_length ? -1 : 1;
}

/* Where the nodes go by other names than the launcher's, the ranks follow the order of the hosts. */
static void match_hosts(NsrSchedule *schedule, char (*names)[NSR_HOST_MAX])
{
    const size_t count = (size_t)schedule->ranks;
    Member *members = nsr_alloc(count, sizeof *members);
    bool matched = true;

    for (int rank = 0; rank < schedule->ranks; rank++)
        members[rank] = (Member){names[rank], rank};
    qsort(members, count, sizeof *members, compare_members);
    for (int host = 0; host < schedule->ranks; host++) {
        Member *member =
            bsearch(&(Member){read_word(schedule), 0}, members, count, sizeof *members, compare_members);

        matched &= member && member->rank != NSR_NOBODY;
        if (matched) {
            schedule->rank_of[host] = member->rank;
            member->rank = NSR_NOBODY;
        }
    }
    for (int host = 0; !matched && host < schedule->ranks; host++)
        schedule->rank_of[host] = host;
    free(members);
}

NsrSchedule *nsr_schedule_open(const char *path, char (*names)[NSR_HOST_MAX], int ranks)
{
    NsrSchedule *schedule = nsr_alloc(1, sizeof *schedule);

    *schedule = (NsrSchedule){.path = path, .ranks = ranks, .rank_of = nsr_alloc((size_t)ranks, sizeof(int))};
    schedule->file = fopen(path, "re");
    if (!schedule->file) {
        nsr_fail(NSR_RESOURCES, "cannot read %s: %s; give --results a folder that the nodes share", path,
                 strerror(errno));
    } else if (strcmp(read_word(schedule), NSR_SCAN_SCHEDULE) != 0 ||
               to_number(read_word(schedule), INT_MAX) != ranks ||
               (schedule->bursts = to_number(read_word(schedule), INT_MAX)) < 1) {
        reject(schedule);
    } else {
        match_hosts(schedule, names);
        return schedule;
    }
    nsr_schedule_close(schedule);
    return NULL;
}

void nsr_schedule_close(NsrSchedule *schedule)
{
    if (!schedule)
        return;
    if (schedule->file)
        fclose(schedule->file);
    free(schedule->rank_of);
    free(schedule);
}

static int read_meeting(NsrSchedule *schedule, NsrOrder *orders)
{
    char devices[2][NSR_RAIL_MAX] = {""};
    int ranks[2];

    for (int side = 0; side < 2; side++) {
        const int host = to_number(read_word(schedule), schedule->ranks);
        const size_t length = strlen(read_word(schedule));

        if (host < 0 || !length || length >= NSR_RAIL_MAX ||
            orders[schedule->rank_of[host]].partner != NSR_NOBODY)
            return reject(schedule);
        ranks[side] = schedule->rank_of[host];
        memcpy(devices[side], schedule->word, length);
    }
    for (int side = 0; side < 2; side++) {
        NsrOrder *order = &orders[ranks[side]];

        order->id = schedule->meetings;
        order->partner = ranks[!side];
        order->first = side == 0;
        memcpy(order->devices, devices, sizeof devices);
    }
    schedule->meetings++;
    return 0;
}

int nsr_schedule_next(NsrSchedule *schedule, NsrOrder *orders)
{
    const char *word = read_word(schedule);
    const bool last = strcmp(word, "end") == 0;
    const int meetings = last                         ? 0
                         : strcmp(word, "round") == 0 ? to_number(read_word(schedule), schedule->ranks + 1)
                                                      : -1;

    if (meetings < 0)
        return reject(schedule);
    for (int host = 0; host < schedule->ranks; host++)
        orders[schedule->rank_of[host]] =
            (NsrOrder){.host = host, .partner = NSR_NOBODY, .bursts = schedule->bursts, .last = last};
    for (int i = 0; i < meetings; i++)
        if (read_meeting(schedule, orders) != 0)
            return -1;
    return 0;
}
#endif
