#include "runners/rdma/verbs.h"

#ifdef NSR_HAVE_VERBS
#include "runners/rdma/wire.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

int nsr_wire_refused(const NsrHca *hca, const char *action, int error, NsrFault *fault)
{
    struct rlimit limit;

    if ((error == ENOMEM || error == EPERM) && getrlimit(RLIMIT_MEMLOCK, &limit) == 0 &&
        limit.rlim_cur != RLIM_INFINITY)
        return nsr_fault_set(fault, NSR_RESOURCES,
                             "%s cannot %s: locked memory is limited to %llu KiB; set `ulimit -l unlimited` "
                             "(under Slurm, LimitMEMLOCK=infinity for slurmd)",
                             hca->port.name, action, (unsigned long long)limit.rlim_cur / 1024);
    return nsr_fault_set(fault, NSR_RESOURCES, "%s cannot %s: %s", hca->port.name, action, strerror(error));
}

static int open_context(NsrHca *hca, NsrFault *fault)
{
    struct ibv_device **devices = ibv_get_device_list(NULL);
    size_t index = 0;

    while (devices && devices[index] && strcmp(ibv_get_device_name(devices[index]), hca->port.device) != 0)
        index++;

    const bool listed = devices && devices[index];
    hca->context = listed ? ibv_open_device(devices[index]) : NULL;
    const int error = errno;
    if (devices)
        ibv_free_device_list(devices);
    if (!listed)
        return nsr_fault_set(fault, NSR_RESOURCES,
                             "libibverbs does not list %s; load ib_uverbs, install the device's provider "
                             "library, and check that /dev/infiniband is there",
                             hca->port.device);
    if (!hca->context)
        return nsr_fault_set(fault, NSR_RESOURCES, "%s cannot be opened through /dev/infiniband: %s",
                             hca->port.device, strerror(error));
    return 0;
}

static int choose_gid(NsrHca *hca, int index, NsrFault *fault)
{
    static const union ibv_gid unused;
    union ibv_gid gid;

    if (index == NSR_AUTOMATIC)
        index = nsr_port_choose_gid(&hca->port);
    if (index < 0 || index > UINT8_MAX)
        return nsr_fault_set(fault, NSR_RESOURCES, "%s has no GID; give its network interface an address",
                             hca->port.name);
    if (ibv_query_gid(hca->context, (uint8_t)hca->port.number, index, &gid) != 0 ||
        memcmp(gid.raw, unused.raw, sizeof gid.raw) == 0)
        return nsr_fault_set(fault, NSR_RESOURCES, "%s has no GID at index %d; leave gid_index out",
                             hca->port.name, index);
    memcpy(hca->route.gid, gid.raw, sizeof gid.raw);
    hca->route.gid_index = (uint8_t)index;
    return 0;
}

static int choose_pkey(NsrHca *hca, uint16_t wanted, NsrFault *fault)
{
    uint16_t pkeys[NSR_MAX_PKEYS];
    const size_t count = nsr_port_pkeys(&hca->port, pkeys);
    const int index = nsr_pkey_choose(pkeys, count, wanted);

    if (index < 0 && wanted)
        return nsr_fault_set(fault, NSR_RESOURCES, "%s is no member of the partition 0x%04x", hca->port.name,
                             wanted);
    if (index < 0 && count > 0)
        return nsr_fault_set(fault, NSR_RESOURCES, "%s is in no partition; check the subnet manager",
                             hca->port.name);
    hca->pkey_index = index < 0 ? 0 : (uint16_t)index;
    hca->route.pkey = index < 0 ? UINT16_MAX : pkeys[index];
    return 0;
}

static int query(NsrHca *hca, NsrFault *fault)
{
    struct ibv_port_attr port;
    int error = ibv_query_device(hca->context, &hca->limits);

    if (error == 0)
        error = ibv_query_port(hca->context, (uint8_t)hca->port.number, &port);
    if (error != 0)
        return nsr_wire_refused(hca, "be queried", error, fault);
    if (port.state != IBV_PORT_ACTIVE)
        return nsr_fault_set(fault, NSR_RESOURCES, "the port of %s is down (%s)", hca->port.name,
                             ibv_port_state_str(port.state));

    hca->route.ethernet = port.link_layer == IBV_LINK_LAYER_ETHERNET;
    hca->route.lid = port.lid;
#ifdef IBV_QPF_GRH_REQUIRED
    hca->route.needs_grh = port.flags & IBV_QPF_GRH_REQUIRED;
#endif

    hca->route.mtu = (uint16_t)(128 << port.active_mtu);
    hca->route.reads =
        hca->limits.max_qp_rd_atom < UINT8_MAX ? (uint8_t)hca->limits.max_qp_rd_atom : UINT8_MAX;
    hca->domain = ibv_alloc_pd(hca->context);
    return hca->domain ? 0 : nsr_wire_refused(hca, "allocate a protection domain", errno, fault);
}

static void allow_locked_memory(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_MEMLOCK, &limit) == 0)
        setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

NsrHca *nsr_hca_open(const NsrPort *port, int gid_index, uint16_t pkey, NsrFault *fault)
{
    NsrHca *hca = nsr_alloc(1, sizeof *hca);

    hca->port = *port;
    allow_locked_memory();
    if (open_context(hca, fault) == 0 && query(hca, fault) == 0 && choose_gid(hca, gid_index, fault) == 0 &&
        choose_pkey(hca, pkey, fault) == 0)
        return hca;
    nsr_hca_close(hca);
    return NULL;
}

void nsr_hca_close(NsrHca *hca)
{
    if (hca && hca->domain)
        ibv_dealloc_pd(hca->domain);
    if (hca && hca->context)
        ibv_close_device(hca->context);
    free(hca);
}

void nsr_hca_set_priority(NsrHca *hca, uint8_t service_level, uint8_t traffic_class)
{
    hca->service_level = service_level;
    hca->traffic_class = traffic_class;
}

NsrRoute nsr_hca_route(const NsrHca *hca)
{
    return hca->route;
}
#endif
