#include "runners/sysfs/counters.h"

#include "runners/sysfs/file.h"

/* port_xmit_wait and port_xmit_discards are absent on purpose: they rise with congestion elsewhere. */
const NsrCounterKind nsr_counter_kinds[NSR_COUNTERS] = {
    {"link_downed", "the link was lost", 255},
    {"link_error_recovery", "the link retrained", 255},
    {"symbol_error", "bit errors from the cable or optics", 65535},
    {"port_rcv_errors", "damaged packets from the cable or optics", 65535},
    {"local_link_integrity_errors", "error bursts from the cable or optics", 15},
    {"port_rcv_remote_physical_errors", "packets damaged upstream", 65535},
    {"excessive_buffer_overrun_errors", "flow control is failing", 15},
    {"port_xmit_constraint_errors", "pkey violations", 255},
    {"port_rcv_constraint_errors", "pkey violations", 255},
};

static double read_counter(const NsrPort *port, const char *folder, const char *name)
{
    return nsr_sysfs_number(-1, "sys/class/infiniband/%s/ports/%u/%s/%s", port->device, port->number, folder,
                            name);
}

NsrCounters nsr_counters_read(const NsrPort *port)
{
    NsrCounters counters;

    for (size_t i = 0; i < NSR_COUNTERS; i++) {
        counters.values[i] = read_counter(port, "counters", nsr_counter_kinds[i].name);
        if (counters.values[i] < 0)
            counters.values[i] = read_counter(port, "hw_counters", nsr_counter_kinds[i].name);
    }
    return counters;
}

double nsr_counter_rise(const NsrCounters *before, const NsrCounters *after, size_t index)
{
    const double from = before->values[index], to = after->values[index];

    return from >= 0 && to > from ? to - from : 0;
}

bool nsr_counter_is_stuck(const NsrCounters *counters, size_t index)
{
    return counters->values[index] == nsr_counter_kinds[index].ceiling;
}
