#include "runners/sysfs/port.h"

#include "runners/sysfs/file.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEVICE "sys/class/infiniband/%s"
#define PORT DEVICE "/ports/%u"

enum { NODE_TYPE_CHANNEL_ADAPTER = 1, STATE_ACTIVE = 4, FULL_MEMBER = 0x8000 };

/* The kernel keeps a GID table packed but for the addresses that were removed, and it may have 1024 entries.
 */
#define MAX_GID_GAP 32

/* "4: ACTIVE" gives "ACTIVE". */
static void read_state(char *state, size_t size, const NsrPort *port, const char *file)
{
    char line[64];

    nsr_sysfs_text(line, sizeof line, PORT "/%s", port->device, port->number, file);
    const char *word = line + strspn(line, "0123456789: ");
    snprintf(state, size, "%.*s", (int)size - 1, word[0] ? word : "unknown");
}

static void read_port(NsrPort *port)
{
    static const char *const model_files[] = {"board_id", "hca_type", "device/device"};
    char layer[32];

    nsr_sysfs_text(layer, sizeof layer, PORT "/link_layer", port->device, port->number);
    port->ethernet = strcmp(layer, "Ethernet") == 0;
    port->active = nsr_sysfs_number(0, PORT "/state", port->device, port->number) == STATE_ACTIVE;
    read_state(port->state, sizeof port->state, port, "state");
    read_state(port->physical_state, sizeof port->physical_state, port, "phys_state");
    port->rate = nsr_sysfs_number(0, PORT "/rate", port->device, port->number);
    for (size_t i = 0; i < sizeof model_files / sizeof model_files[0] && !port->model[0]; i++)
        nsr_sysfs_text(port->model, sizeof port->model, DEVICE "/%s", port->device, model_files[i]);
}

static void read_device(NsrPorts *ports, const char *device)
{
    NsrListing numbers = nsr_sysfs_list(DEVICE "/ports", device);

    for (size_t i = 0; i < numbers.count && ports->count < NSR_MAX_PORTS; i++) {
        NsrPort *port = &ports->at[ports->count++];

        memset(port, 0, sizeof *port);
        snprintf(port->device, sizeof port->device, "%.63s", device);
        port->number = (unsigned)strtoul(numbers.entries[i]->d_name, NULL, 10);
        if (numbers.count == 1)
            snprintf(port->name, sizeof port->name, "%.63s", device);
        else
            snprintf(port->name, sizeof port->name, "%.63s:%.3s", device, numbers.entries[i]->d_name);
        read_port(port);
    }
    nsr_listing_free(&numbers);
}

void nsr_ports_read(NsrPorts *ports)
{
    NsrListing devices = nsr_sysfs_list("sys/class/infiniband");

    ports->count = 0;
    for (size_t i = 0; i < devices.count; i++) {
        const char *device = devices.entries[i]->d_name;

        if (nsr_sysfs_number(NODE_TYPE_CHANNEL_ADAPTER, DEVICE "/node_type", device) ==
            NODE_TYPE_CHANNEL_ADAPTER)
            read_device(ports, device);
    }
    nsr_listing_free(&devices);
}

bool nsr_port_is_called(const NsrPort *port, const char *name, size_t length)
{
    return (strlen(port->name) == length && strncmp(port->name, name, length) == 0) ||
           (strlen(port->device) == length && strncmp(port->device, name, length) == 0);
}

const char *nsr_port_trouble(const NsrPort *port)
{
    if (strcmp(port->state, "INIT") == 0 || strcmp(port->state, "ARMED") == 0)
        return "no subnet manager has configured it";
    if (strcmp(port->physical_state, "Polling") == 0)
        return "no link partner; check the cable and the switch port";
    if (strcmp(port->physical_state, "Disabled") == 0)
        return port->ethernet ? "its interface is down or has no carrier" : "it was disabled";
    return "the link did not come up";
}

/* Returns 0 for an unused entry, and more for a better one. */
static int rate_gid(const NsrPort *port, int index)
{
    enum { LINK_LOCAL = 1, IPV4_LINK_LOCAL, GLOBAL, IPV4, VERSION_2 = IPV4 };
    char text[64];
    struct in6_addr gid;

    nsr_sysfs_text(text, sizeof text, PORT "/gids/%d", port->device, port->number, index);
    /* Old drivers show an unused entry as the bare link-local prefix. */
    if (inet_pton(AF_INET6, text, &gid) != 1 || IN6_IS_ADDR_UNSPECIFIED(&gid) ||
        strcmp(text, "fe80:0000:0000:0000:0000:0000:0000:0000") == 0)
        return 0;

    nsr_sysfs_text(text, sizeof text, PORT "/gid_attrs/types/%d", port->device, port->number, index);
    const int version = strcmp(text, "RoCE v2") == 0 ? VERSION_2 : 0;
    if (IN6_IS_ADDR_V4MAPPED(&gid))
        return version + (gid.s6_addr[12] == 169 && gid.s6_addr[13] == 254 ? IPV4_LINK_LOCAL : IPV4);
    return version + (IN6_IS_ADDR_LINKLOCAL(&gid) ? LINK_LOCAL : GLOBAL);
}

int nsr_port_choose_gid(const NsrPort *port)
{
    int best = -1, best_rating = 0;

    if (!port->ethernet)
        return 0;
    /* In a container the entries of other namespaces read as unused, so look on until one is found. */
    for (int index = 0, last_used = -1; last_used < 0 ? index < 256 : index - last_used <= MAX_GID_GAP;
         index++) {
        const int rating = rate_gid(port, index);

        if (rating > 0)
            last_used = index;
        if (rating > best_rating) {
            best = index;
            best_rating = rating;
        }
    }
    return best;
}

size_t nsr_port_pkeys(const NsrPort *port, uint16_t pkeys[NSR_MAX_PKEYS])
{
    size_t count = 0;

    for (; count < NSR_MAX_PKEYS; count++) {
        const double pkey = nsr_sysfs_number(-1, PORT "/pkeys/%zu", port->device, port->number, count);

        if (pkey < 0 || pkey > UINT16_MAX)
            break;
        pkeys[count] = (uint16_t)pkey & ~FULL_MEMBER ? (uint16_t)pkey : 0;
    }
    return count;
}

int nsr_pkey_choose(const uint16_t *pkeys, size_t count, uint16_t wanted)
{
    int limited = -1;

    for (size_t i = 0; i < count; i++) {
        if (pkeys[i] == 0 || (wanted && (pkeys[i] | FULL_MEMBER) != (wanted | FULL_MEMBER)))
            continue;
        if (pkeys[i] & FULL_MEMBER)
            return (int)i;
        if (limited < 0)
            limited = (int)i;
    }
    return limited;
}
