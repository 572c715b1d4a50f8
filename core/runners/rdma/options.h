/* options.h: the options that every builtin which uses rail.h lists. */
#pragma once
#include "runners/spec.h"

/* clang-format off */
#define PORT_OPTIONS                                                                                         \
    {"only_devices", NSR_OPTION_WORDS, .help = "test these HCAs in place of all"},                           \
    {"port", NSR_OPTION_COUNT, NULL, 1, 255, .help = "test only this port of each HCA"},                     \
    {"gid_index", NSR_OPTION_COUNT, NULL, 0, 255, .help = "the GID to send from; the best one by default"},  \
    {"service_level", NSR_OPTION_COUNT, "0", 0, 15, .help = "the InfiniBand service level"},                 \
    {"traffic_class", NSR_OPTION_COUNT, "0", 0, 255, .help = "the RoCE traffic class: DSCP times 4"},        \
    {"pkey", NSR_OPTION_COUNT, NULL, 1, 0xffff, .help = "the partition; the port's first by default"}
/* clang-format on */
