#include "runners/clock.h"

#ifdef NSR_HAVE_MPI
#include "runners/scan/meeting.h"

static void *refuse(const NsrJob *job, int *rails)
{
    (void)job;
    *rails = 0;
    nsr_fail(NSR_ABSENT, "scan cannot use RDMA: this netsuite-runner was built without libibverbs");
    return NULL;
}

const NsrTransport nsr_scan_over_rdma = {.open = refuse};
#endif
