#include "runners/rdma/survey.h"

#include <stdio.h>

static NsrRecord *begin_record(const char *type, const NsrPort *port)
{
    NsrRecord *record = nsr_record_begin(type);

    nsr_record_text(record, "device", port->name);
    return record;
}

static void add_pkeys(NsrRecord *record, const NsrPort *port)
{
    uint16_t pkeys[NSR_MAX_PKEYS];
    const size_t count = nsr_port_pkeys(port, pkeys);
    char text[8];

    nsr_record_array(record, "pkeys");
    for (size_t i = 0; i < count; i++) {
        snprintf(text, sizeof text, "0x%04x", pkeys[i]);
        if (pkeys[i])
            nsr_record_text(record, NULL, text);
    }
    nsr_record_close(record);
}

static void add_pcie(NsrRecord *record, const NsrRail *rail)
{
    const NsrPciLink link = nsr_pci_worst_link(&rail->place);

    if (link.speed == 0)
        return;
    nsr_record_number(record, "pcie_speed", link.best_speed);
    nsr_record_number(record, "pcie_width", link.best_width);
    nsr_metric("pcie_speed", NSR_NO_SIZE, rail->port.name, link.speed);
    nsr_metric("pcie_width", NSR_NO_SIZE, rail->port.name, link.width);
}

void nsr_survey_port(const NsrRail *rail)
{
    const NsrPort *port = &rail->port;
    NsrRecord *record = begin_record("port", port);

    nsr_metric("active", NSR_NO_SIZE, port->name, port->active);
    if (port->active)
        nsr_metric("link_rate", NSR_NO_SIZE, port->name, port->rate);
    nsr_record_text(record, "link_layer", port->ethernet ? "Ethernet" : "InfiniBand");
    nsr_record_text(record, "model", port->model);
    add_pkeys(record, port);
    add_pcie(record, rail);
    nsr_record_emit(record);
    if (port->active)
        return;

    record = begin_record("down", port);
    nsr_record_text(record, "state", port->state);
    nsr_record_text(record, "physical_state", port->physical_state);
    nsr_record_text(record, "text", nsr_port_trouble(port));
    nsr_record_emit(record);
}

void nsr_survey_counters(const NsrPort *port, const NsrCounters *before)
{
    const NsrCounters after = nsr_counters_read(port);
    NsrRecord *record = NULL;
    double errors = 0;
    bool any = false;

    for (size_t i = 0; i < NSR_COUNTERS; i++) {
        const NsrCounterKind *kind = &nsr_counter_kinds[i];
        const double rise = nsr_counter_rise(before, &after, i);

        any |= after.values[i] >= 0;
        if (nsr_counter_is_stuck(before, i))
            nsr_note(
                "%s of %s on %s is stuck at its ceiling and hides new errors; clear it with perfquery -R",
                kind->name, port->name, nsr_host());
        if (rise == 0)
            continue;
        if (!record) {
            record = begin_record("rise", port);
            nsr_record_array(record, "counters");
        }
        nsr_record_object(record, NULL);
        nsr_record_text(record, "name", kind->name);
        nsr_record_number(record, "rise", rise);
        nsr_record_text(record, "meaning", kind->meaning);
        nsr_record_close(record);
        errors += rise;
    }
    if (record)
        nsr_record_emit(record);
    if (any)
        nsr_metric("errors", NSR_NO_SIZE, port->name, errors);
}
