/* How a queue pair is addressed on InfiniBand, which Soft-RoCE cannot show. These stand in for libibverbs. */
#include "runners/rdma/wire.h"

#include <glib.h>

#undef ibv_query_port

static struct ibv_port_attr port_answer;
static struct ibv_qp_attr ready_to_receive;

struct ibv_device **ibv_get_device_list(G_GNUC_UNUSED int *num_devices)
{
    static struct ibv_device device = {.name = "ib0"}, *list[] = {&device, NULL};

    return list;
}

void ibv_free_device_list(G_GNUC_UNUSED struct ibv_device **list)
{
}

struct ibv_context *ibv_open_device(G_GNUC_UNUSED struct ibv_device *device)
{
    static struct ibv_context context;

    return &context;
}

int ibv_query_device(G_GNUC_UNUSED struct ibv_context *context,
                     G_GNUC_UNUSED struct ibv_device_attr *device_attr)
{
    return 0;
}

int ibv_query_port(G_GNUC_UNUSED struct ibv_context *context, G_GNUC_UNUSED uint8_t port_num,
                   struct _compat_ibv_port_attr *port_attr)
{
    memcpy(port_attr, &port_answer, sizeof port_answer);
    return 0;
}

int ibv_query_gid(G_GNUC_UNUSED struct ibv_context *context, G_GNUC_UNUSED uint8_t port_num,
                  G_GNUC_UNUSED int index, union ibv_gid *gid)
{
    *gid = (union ibv_gid){{0xfe, 0x80, [15] = (uint8_t)port_answer.lid}};
    return 0;
}

struct ibv_pd *ibv_alloc_pd(G_GNUC_UNUSED struct ibv_context *context)
{
    static struct ibv_pd domain;

    return &domain;
}

int ibv_modify_qp(G_GNUC_UNUSED struct ibv_qp *qp, struct ibv_qp_attr *attr, G_GNUC_UNUSED int attr_mask)
{
    if (attr->qp_state == IBV_QPS_RTR)
        ready_to_receive = *attr;
    return 0;
}

static NsrHca open_port(uint16_t lid, enum ibv_mtu mtu, uint8_t flags)
{
    NsrFault fault;

    port_answer = (struct ibv_port_attr){.state = IBV_PORT_ACTIVE,
                                         .link_layer = IBV_LINK_LAYER_INFINIBAND,
                                         .lid = lid,
                                         .active_mtu = mtu,
                                         .flags = flags};

    g_autofree NsrHca *hca =
        nsr_hca_open(&(NsrPort){.name = "ib0", .device = "ib0", .number = 1}, NSR_AUTOMATIC, 0, &fault);
    g_assert_nonnull(hca);
    return *hca;
}

/* Returns the fault, or NULL. */
static const char *connect_to(NsrHca own, NsrRoute peer)
{
    static NsrFault fault;
    NsrEndpoint endpoint = {.region = &(NsrRegion){.hca = &own}, .spec.queue_pairs = 1};

    return nsr_endpoint_connect(&endpoint, &(NsrAddress){.route = peer, .queue_pairs = 1}, "ib1", &fault)
               ? fault.text
               : NULL;
}

static void test_within_subnet(void)
{
    const struct ibv_ah_attr *path = &ready_to_receive.ah_attr;
    NsrHca own = open_port(3, IBV_MTU_4096, 0);

    nsr_hca_set_priority(&own, 5, 0);
    g_assert_null(connect_to(own, open_port(7, IBV_MTU_2048, 0).route));
    g_assert_true(!path->is_global && path->dlid == 7 && path->sl == 5);
    g_assert_cmpint(ready_to_receive.path_mtu, ==, IBV_MTU_2048);
}

static void assert_global(NsrHca own, NsrRoute peer)
{
    const struct ibv_ah_attr *path = &ready_to_receive.ah_attr;

    g_assert_null(connect_to(own, peer));
    g_assert_true(path->is_global && path->dlid == peer.lid && path->grh.hop_limit > 1);
    g_assert_cmpmem(path->grh.dgid.raw, sizeof peer.gid, peer.gid, sizeof peer.gid);
}

static void test_global_header(void)
{
    const NsrHca plain = open_port(3, IBV_MTU_4096, 0),
                 strict = open_port(7, IBV_MTU_4096, IBV_QPF_GRH_REQUIRED);
    NsrRoute other_subnet = open_port(9, IBV_MTU_4096, 0).route;

    other_subnet.gid[7] = 1;
    assert_global(plain, strict.route);
    assert_global(strict, plain.route);
    assert_global(plain, other_subnet);
}

static void test_mismatches(void)
{
    NsrHca own = open_port(3, IBV_MTU_4096, 0);

    own.route.pkey = 0x0005;
    g_assert_null(connect_to(own, (NsrRoute){.pkey = 0x8005}));
    g_assert_nonnull(strstr(connect_to(own, (NsrRoute){.pkey = 0x0005}), "a full member"));
    g_assert_nonnull(strstr(connect_to(own, (NsrRoute){.pkey = 0x8006}), "one partition"));
    g_assert_nonnull(
        strstr(connect_to(own, (NsrRoute){.pkey = 0x8005, .ethernet = true}), "the other Ethernet"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/rdma-path/within-subnet", test_within_subnet);
    g_test_add_func("/rdma-path/global-header", test_global_header);
    g_test_add_func("/rdma-path/mismatches", test_mismatches);
    return g_test_run();
}
