/* floors.h: the least loopback bandwidth of a healthy port. */
#pragma once
#include <glib.h>

typedef struct {
    double link_rate; /* Gb/s */
    gboolean ethernet;
    gboolean gpu_memory;
    const char *gpu_chip; /* its PCI device id, "0x2330"; may be NULL */
} NsFloorCase;

/* In Gb/s. */
double ns_floor_for(const NsFloorCase *link);
