/* port.h: this node's InfiniBand and RoCE ports, and the GID and pkey to use on each. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NSR_MAX_PORTS 128
#define NSR_MAX_PKEYS 128

/* Plain data, so that ranks can exchange it. */
typedef struct {
    char name[72];   /* the device's name; "mlx4_0:2" on a device with several ports */
    char device[64]; /* "mlx5_0" */
    unsigned number;
    bool ethernet; /* RoCE */
    bool active;
    char state[24];          /* "ACTIVE", "INIT", "DOWN" */
    char physical_state[32]; /* "LinkUp", "Polling" */
    double rate;             /* Gb/s; 0 if unknown */
    char model[64];          /* the board's id, or failing that the chip's; may be empty */
} NsrPort;

typedef struct {
    NsrPort at[NSR_MAX_PORTS];
    size_t count;
} NsrPorts;

/* Lists every port, active or not, in natural order. iWARP and EFA devices are left out: RC queue pairs
 * cannot be connected by hand on them. */
void nsr_ports_read(NsrPorts *ports);

/* Tells whether the first length bytes of name are the port's name or its device's. */
bool nsr_port_is_called(const NsrPort *port, const char *name, size_t length);

/* Returns the likely reason why a port is not active, such as "no subnet manager". */
const char *nsr_port_trouble(const NsrPort *port);

/* Returns the index of the GID to send from, or -1 if the port has none. RoCE v2 comes before v1, and within
 * each an IPv4 address before a global IPv6 one before a link-local one. */
int nsr_port_choose_gid(const NsrPort *port);

/* Reads the table of partition keys, in which unused entries are 0, and returns its length. */
size_t nsr_port_pkeys(const NsrPort *port, uint16_t pkeys[NSR_MAX_PKEYS]);

/* Returns the index of the partition `wanted`, or if that is 0 of the first partition, preferring an entry
 * with full membership. Returns -1 if there is none. */
int nsr_pkey_choose(const uint16_t *pkeys, size_t count, uint16_t wanted);
