/* schedule.h: the lead's reading of the file that netsuite wrote. It exists only with NSR_HAVE_MPI. */
#pragma once
#include "runners/scan/meeting.h"

typedef struct NsrSchedule NsrSchedule;

/* names has each rank's host. Returns NULL after an error record. */
NsrSchedule *nsr_schedule_open(const char *path, char (*names)[NSR_HOST_MAX], int ranks);
void nsr_schedule_close(NsrSchedule *schedule); /* accepts NULL */

/* Fills an order for each rank; `last` is set once the rounds are over. Returns -1 after an error record. */
int nsr_schedule_next(NsrSchedule *schedule, NsrOrder *orders);
