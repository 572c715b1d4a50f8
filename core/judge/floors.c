#include "judge/floors.h"

#define HOST_SHARE 0.95
#define GPU_SHARE 0.90

/* InfiniBand before EDR states its signalling rate, of which encoding takes up to a fifth. */
#define EDR_RATE 100
#define OLD_INFINIBAND_SHARE 0.70

#define NDR_RATE 400
#define H100_SXM "0x2330"

/* The shares give Azure's floors for EDR, HDR and the H200. Its other two are higher. */
double ns_floor_for(const NsFloorCase *link)
{
    if (link->link_rate == NDR_RATE && !link->gpu_memory)
        return 390;
    if (link->link_rate == NDR_RATE && g_strcmp0(link->gpu_chip, H100_SXM) == 0)
        return 380;
    if (link->link_rate < EDR_RATE && !link->ethernet)
        return link->link_rate * OLD_INFINIBAND_SHARE;
    return link->link_rate * (link->gpu_memory ? GPU_SHARE : HOST_SHARE);
}
