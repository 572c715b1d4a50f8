#include "runners/record.h"

#ifdef NSR_HAVE_MPI
#include "runners/congestion/team.h"

#include <stdlib.h>
#include <string.h>

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Returns the node with this name, or else the one whose name differs only by a domain, or -1. */
static int find_node(const NsrSeating *seating, const char *host)
{
    const char **exact = bsearch(&host, seating->hosts, (size_t)seating->nodes, sizeof host, by_name);
    size_t length = strcspn(host, ".");

    if (exact)
        return (int)(exact - seating->hosts);
    for (int node = 0; node < seating->nodes; node++) {
        const char *name = seating->hosts[node];

        if (strncmp(name, host, length) == 0 && name[length] == (host[length] ? '\0' : '.'))
            return node;
    }
    return -1;
}

static void list_nodes(NsrSeating *seating, const NsrGroup *group)
{
    size_t nodes = (size_t)group->node_count;
    int *ranks = nsr_alloc(nodes, sizeof *ranks);

    *seating = (NsrSeating){
        .nodes = group->node_count,
        .hosts = nsr_alloc(nodes, sizeof *seating->hosts),
        .seats = nsr_alloc(nodes, sizeof *seating->seats),
    };
    for (size_t node = 0; node < nodes; node++)
        seating->hosts[node] = group->hosts[node];
    qsort(seating->hosts, nodes, sizeof *seating->hosts, by_name);
    for (int rank = 0; rank < group->size; rank++)
        ranks[group->node_of[rank]]++;
    for (size_t node = 0; node < nodes; node++)
        seating->seats[find_node(seating, group->hosts[node])].ranks = ranks[node];
    seating->mine = find_node(seating, group->hosts[group->node]);
    free(ranks);
}

/* Returns how many nodes `canary_hosts` names, or -1. */
static int choose_canaries(NsrSeating *seating, const NsrJob *job)
{
    char **hosts = nsr_job_list(job, "canary_hosts", NULL);
    int chosen = 0;

    for (char **host = hosts; *host && chosen >= 0; host++) {
        int node = find_node(seating, *host);

        if (node >= 0) {
            chosen += !seating->seats[node].chosen;
            seating->seats[node].chosen = true;
        } else {
            chosen = -1;
            if (job->group->rank == 0)
                nsr_fail(NSR_RESOURCES, "canary_hosts names %s, which is not among this job's %d nodes",
                         *host, seating->nodes);
        }
    }
    free(hosts);
    return chosen;
}

static int count_canaries(int nodes, const NsrSettings *settings)
{
    if (settings->mode == NSR_MODE_IMPACT)
        return nsr_canary_nodes(nodes, settings->share);
    return settings->mode == NSR_MODE_ISOLATED ? nodes : 0;
}

static int check_fit(const NsrJob *job, NsrMode mode, int canaries)
{
    int nodes = job->group->node_count;
    int least_canaries = mode == NSR_MODE_LOAD ? 0 : NSR_TEAM_NODES;
    int least_others = mode == NSR_MODE_ISOLATED ? 0 : NSR_TEAM_NODES;

    if (canaries >= least_canaries && nodes - canaries >= least_others)
        return 0;
    if (job->group->rank != 0)
        return -1;
    if (nodes < least_canaries + least_others)
        return nsr_fail(NSR_RESOURCES, "congestion in %s mode needs at least %d nodes but has %d",
                        nsr_job_text(job, "mode"), least_canaries + least_others, nodes);
    return nsr_fail(NSR_RESOURCES, "canary_hosts names %d of the %d nodes, which leaves the %s fewer than %d",
                    canaries, nodes, canaries < least_canaries ? "canaries" : "congestors", NSR_TEAM_NODES);
}

int nsr_seating_init(NsrSeating *seating, const NsrJob *job, const NsrSettings *settings)
{
    list_nodes(seating, job->group);

    int canaries = choose_canaries(seating, job);

    if (canaries == 0)
        canaries = count_canaries(seating->nodes, settings);
    if (canaries < 0 || check_fit(job, settings->mode, canaries) != 0)
        return -1;
    nsr_place(seating->seats, seating->nodes, canaries, settings->congestors, settings->seed);
    for (int node = 0; node < seating->nodes; node++)
        seating->team_nodes[seating->seats[node].role]++;
    return 0;
}

void nsr_seating_clear(NsrSeating *seating)
{
    free(seating->hosts);
    free(seating->seats);
    *seating = (NsrSeating){0};
}

NsrHeadcount nsr_seating_count(const NsrSeating *seating, int role)
{
    int total = 0, most = 0, second = 0;

    for (int node = 0; node < seating->nodes; node++) {
        int ranks = seating->seats[node].role == role ? seating->seats[node].ranks : 0;

        total += ranks;
        if (ranks > second)
            second = ranks < most ? ranks : most;
        if (ranks > most)
            most = ranks;
    }
    return (NsrHeadcount){.paired = total - (most - second), .unpaired = most - second, .slices = second};
}

void nsr_team_join(NsrTeam *team, const NsrSeating *seating, int local_rank)
{
    const NsrSeat *seat = &seating->seats[seating->mine];

    *team = (NsrTeam){.role = seat->role, .window = MPI_WIN_NULL};
    MPI_Comm_split(MPI_COMM_WORLD, seat->role, 0, &team->all);
    MPI_Comm_split(team->all, local_rank, seat->order, &team->slice);
    MPI_Comm_rank(team->slice, &team->rank);
    MPI_Comm_size(team->slice, &team->size);
}

void nsr_team_leave(NsrTeam *team)
{
    if (team->window != MPI_WIN_NULL)
        MPI_Win_free(&team->window);
    MPI_Comm_free(&team->slice);
    MPI_Comm_free(&team->all);
}

static bool allocate_window(NsrTeam *team, size_t bytes)
{
    MPI_Errhandler handler;
    void *base = NULL;

    MPI_Comm_get_errhandler(team->slice, &handler);
    MPI_Comm_set_errhandler(team->slice, MPI_ERRORS_RETURN);

    int opened =
        MPI_Win_allocate((MPI_Aint)bytes, 1, MPI_INFO_NULL, team->slice, &base, &team->window) == MPI_SUCCESS;

    MPI_Comm_set_errhandler(team->slice, handler);
    MPI_Errhandler_free(&handler);
    if (opened)
        memset(base, 0, bytes);
    MPI_Allreduce(MPI_IN_PLACE, &opened, 1, MPI_INT, MPI_MIN, team->slice);
    /* Freeing is collective, so a window that only some ranks got has to be abandoned. */
    if (!opened)
        team->window = MPI_WIN_NULL;
    return opened;
}

bool nsr_team_open_window(NsrTeam *team, size_t bytes)
{
    int opened = bytes == 0 || team->size < 2 || allocate_window(team, bytes);

    MPI_Allreduce(MPI_IN_PLACE, &opened, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    return opened;
}
#endif
