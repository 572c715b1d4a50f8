#include "runners/clock.h"
#include "runners/scan/protocol.h"

#ifdef NSR_HAVE_MPI
#include "runners/scan/meeting.h"

#include <sys/param.h>

#define AGREEMENT 0.98

/* Tags below the first are the lead's, and MPI promises them only up to 32767. */
enum { FIRST_TAG = 16, TAG_PAIRS = 16000 };

bool nsr_bursts_add(NsrBursts *bursts, const NsrJob *job, int ordered, double rate, double seconds)
{
    bursts->count++;
    bursts->second = MAX(bursts->second, MIN(bursts->best, rate));
    bursts->best = MAX(bursts->best, rate);
    bursts->seconds += seconds;
    return bursts->seconds < NSR_SCAN_MOST_BURSTS * ordered * nsr_job_number(job, "duration") &&
           (bursts->count < ordered || bursts->second < AGREEMENT * bursts->best);
}

void nsr_meeting_report(const NsrOrder *order, const char *first_device, const char *second_device,
                        const NsrFigures *figures)
{
    NsrRecord *record = nsr_record_begin("pair");

    nsr_record_integer(record, "id", order->id);
    if (first_device) {
        nsr_record_array(record, "devices");
        nsr_record_text(record, NULL, first_device);
        nsr_record_text(record, NULL, second_device);
        nsr_record_close(record);
    }
    if (*figures->fault) {
        nsr_record_text(record, "fault", figures->fault);
    } else {
        nsr_record_number(record, "latency", figures->latency * 1e6);
        nsr_record_array(record, "bandwidth");
        nsr_record_number(record, NULL, figures->bandwidth[0] / 1e6);
        nsr_record_number(record, NULL, figures->bandwidth[1] / 1e6);
    }
    nsr_record_emit(record);
}

double nsr_meeting_allowance(const NsrJob *job, int bursts)
{
    return nsr_scan_allowance(nsr_job_number(job, "patience"), nsr_job_number(job, "duration"), bursts);
}

NsrTalk nsr_meeting_talk(const NsrJob *job, const NsrOrder *order)
{
    /* With tags of its own, a meeting cannot take what an abandoned one left behind. */
    return (NsrTalk){.peer = order->partner,
                     .tag = FIRST_TAG + 2 * (order->id % TAG_PAIRS),
                     .deadline = nsr_now() + nsr_meeting_allowance(job, order->bursts)};
}
#endif
