#include "runners/rdma/mesh.h"

#ifdef NSR_HAVE_VERBS
#include "runners/sysfs/file.h"
#include "runners/watchdog.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int choose_rails(const NsrJob *job, NsrRails *rails)
{
    const NsrGroup *group = job->group;
    size_t count = 0;
    char **devices = nsr_job_list(job, "device", &count), **only = nsr_job_list(job, "only_devices", NULL);
    char *own[] = {count ? devices[(size_t)group->rank % count] : NULL, NULL};
    int status = 0;

    if (count > (size_t)group->size)
        status = nsr_fail(NSR_RESOURCES,
                          "device lists %zu HCAs, one for each rank, but there are %d ranks; to test several "
                          "HCAs in turn, use only_devices",
                          count, group->size);
    else
        status = nsr_rails_list_active(job, count ? own : only, group->rank == 0, rails);
    free(devices);
    free(only);
    return status;
}

/* Holds this rank's rails to the active ports of a rank that has no fewer. Hosts may name theirs differently.
 */
static int compare_rails(const NsrJob *job, const NsrRails *rails, const NsrPort *ports, size_t count,
                         const char *host)
{
    for (const NsrPort *port = ports; port < ports + count; port++) {
        if (nsr_rails_find(rails, port->name))
            continue;
        if (rails->count < count)
            return nsr_fail(NSR_RESOURCES,
                            "%s is missing or down: there are %zu active ports, and %zu on %s; only_devices "
                            "leaves it out",
                            port->name, rails->count, count, host);
        if (!nsr_job_has(job, "device") && nsr_sysfs_resolve("sys/class/infiniband/%s", port->device).text[0])
            return nsr_fail(NSR_RESOURCES, "%s is down here but active on %s, so the rails do not match",
                            port->name, host);
    }
    return 0;
}

/* Rails are matched by their order, so a rank that lacks one would pair the wrong ones. */
static int require_equal_rails(const NsrJob *job, const NsrRails *rails)
{
    const NsrGroup *group = job->group;
    size_t *counts = nsr_alloc((size_t)group->size, sizeof *counts);
    int most = 0;

    nsr_group_allgather(group, &rails->count, sizeof *counts, counts);
    for (int rank = 0; rank < group->size; rank++)
        most = counts[rank] > counts[most] ? rank : most;

    NsrPort *ports = nsr_alloc(counts[most], sizeof *ports);
    for (size_t i = 0; group->rank == most && i < rails->count; i++)
        ports[i] = rails->at[i].port;
    nsr_group_broadcast(group, ports, counts[most] * sizeof *ports, most);

    const int status = compare_rails(job, rails, ports, counts[most], nsr_group_host(group, most));
    free(ports);
    free(counts);
    return status;
}

typedef struct {
    int to; /* -1 for no one */
    char device[sizeof(NsrPort){0}.name];
    NsrAddress address;
} Offer;

typedef struct {
    const NsrMeshPlan *plan;
    NsrRail *rail;
    NsrMesh mesh;
} Wiring;

static void make_offer(const Wiring *wiring, size_t index, Offer *offer)
{
    memset(offer, 0, sizeof *offer);
    offer->to = -1;
    if (index >= wiring->mesh.count)
        return;
    offer->to = wiring->plan->peers[index];
    memcpy(offer->device, wiring->rail->port.name, sizeof offer->device);
    offer->address = nsr_endpoint_address(wiring->mesh.endpoints[index]);
}

static int take_offer(const Wiring *wiring, int from, const Offer *offer)
{
    const NsrGroup *group = wiring->mesh.job->group;
    char name[NSR_HOST_MAX + 96];
    NsrFault fault;

    for (size_t i = 0; offer->to == group->rank && i < wiring->mesh.count; i++) {
        if (wiring->plan->peers[i] != from)
            continue;
        snprintf(name, sizeof name, "%s on %s (rank %d)", offer->device, nsr_group_host(group, from), from);
        if (nsr_endpoint_connect(wiring->mesh.endpoints[i], &offer->address, name, &fault) != 0)
            return nsr_fault_report(&fault);
        if (group->rank == 0 && i == 0 && group->node_of[from] == 0 &&
            strcmp(offer->device, wiring->rail->port.name) == 0)
            nsr_note("ranks 0 and %d share %s, so their traffic does not leave it", from, offer->device);
    }
    return 0;
}

/* Rank 0 may have every other rank as a peer, so its offers go in one broadcast. */
static int spread_first_offers(const Wiring *wiring)
{
    const NsrGroup *group = wiring->mesh.job->group;
    size_t count = wiring->mesh.count;
    int status = 0;

    nsr_group_broadcast(group, &count, sizeof count, 0);
    Offer *offers = nsr_alloc(count, sizeof *offers);
    for (size_t i = 0; group->rank == 0 && i < count; i++)
        make_offer(wiring, i, &offers[i]);
    nsr_group_broadcast(group, offers, count * sizeof *offers, 0);
    for (size_t i = 0; i < count && status == 0; i++)
        status = take_offer(wiring, 0, &offers[i]);
    free(offers);
    return status;
}

static int exchange_other_offers(const Wiring *wiring)
{
    const NsrGroup *group = wiring->mesh.job->group;
    const size_t rounds =
        (size_t)nsr_mesh_highest(&wiring->mesh, group->rank ? (double)wiring->mesh.count : 0);
    Offer own, *offers = nsr_alloc((size_t)group->size, sizeof *offers);
    int status = 0;

    for (size_t round = 0; round < rounds && status == 0; round++) {
        make_offer(wiring, round, &own);
        nsr_group_allgather(group, &own, sizeof own, offers);
        for (int rank = 1; rank < group->size && status == 0; rank++)
            status = take_offer(wiring, rank, &offers[rank]);
    }
    free(offers);
    return status;
}

static int create_endpoints(Wiring *wiring)
{
    const NsrJob *job = wiring->mesh.job;
    NsrEndpointSpec spec = wiring->plan->endpoint;
    const unsigned lanes = spec.queue_pairs ? spec.queue_pairs : 1;
    const size_t size = job->size_count ? nsr_job_largest_size(job) : 1;
    NsrFault fault;

    if (nsr_rail_open(wiring->rail, job, size, lanes * (unsigned)wiring->mesh.count, &fault) != 0)
        return nsr_fault_report(&fault);
    spec.patience = nsr_job_number(job, "patience");
    for (size_t i = 0; i < wiring->mesh.count; i++, spec.first_sink += lanes) {
        wiring->mesh.endpoints[i] = nsr_endpoint_create(wiring->rail->region, &spec, &fault);
        if (!wiring->mesh.endpoints[i])
            return nsr_fault_report(&fault);
    }
    return 0;
}

static int connect_and_measure(Wiring *wiring)
{
    const NsrGroup *group = wiring->mesh.job->group;

    nsr_watch(NSR_SETUP_SECONDS, "connecting %s", wiring->rail->port.name);
    if (create_endpoints(wiring) != 0 || spread_first_offers(wiring) != 0 ||
        exchange_other_offers(wiring) != 0)
        return -1;
    if (group->rank <= 1)
        nsr_rail_describe(wiring->rail, wiring->mesh.label);
    nsr_group_barrier(group);
    nsr_watch_end();
    if (wiring->plan->measure(&wiring->mesh, wiring->plan->data) != 0)
        return -1;
    nsr_watch(NSR_SETUP_SECONDS, "disconnecting %s", wiring->rail->port.name);
    nsr_group_barrier(group);
    return 0;
}

static int run_rail(const NsrJob *job, const NsrMeshPlan *plan, NsrRail *rail)
{
    NsrPort first = rail->port;
    Wiring wiring = {
        plan, rail, {job, first.name, nsr_alloc(plan->peer_count, sizeof(NsrEndpoint *)), plan->peer_count}};

    nsr_group_broadcast(job->group, &first, sizeof first, 0);
    const int status = connect_and_measure(&wiring);
    /* After a failure the job is about to end. Were the endpoints closed first, peers would report that too.
     */
    for (size_t i = 0; status == 0 && i < wiring.mesh.count; i++)
        nsr_endpoint_destroy(wiring.mesh.endpoints[i]);
    if (status == 0)
        nsr_rail_close(rail);
    free(wiring.mesh.endpoints);
    return status;
}

int nsr_mesh_run(const NsrJob *job, const NsrMeshPlan *plan)
{
    NsrRails rails = {0};

    nsr_watch(NSR_SETUP_SECONDS, "finding the HCAs and GPUs");
    int status = choose_rails(job, &rails);
    if (status == 0)
        status = require_equal_rails(job, &rails);
    if (status == 0)
        status = nsr_rails_place(job, &rails, job->memory);
    for (size_t i = 0; i < rails.count && status == 0; i++)
        status = run_rail(job, plan, &rails.at[i]);
    free(rails.at);
    return status;
}

double nsr_mesh_highest(const NsrMesh *mesh, double value)
{
    const NsrGroup *group = mesh->job->group;
    double *values = nsr_alloc((size_t)group->size, sizeof *values);

    nsr_group_allgather(group, &value, sizeof value, values);
    for (int rank = 0; rank < group->size; rank++)
        value = values[rank] > value ? values[rank] : value;
    free(values);
    return value;
}
#endif
