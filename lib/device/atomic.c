/* 128-bit atomics, which AMD GPUs lack: they all take one lock. */
#include "device/device.h"

typedef uint64_t pair __attribute__((vector_size(16)));

pair atomic_swap128(volatile pair *place, bool compares, pair expected, pair wanted)
{
    if (!services())
        __asm__ volatile("s_trap 2");
    pair old = {0, 0};
    each_lane_locked (&services()->lock) {
        old = *place;
        if (!compares || (old[0] == expected[0] && old[1] == expected[1]))
            *place = wanted;
    }
    return old;
}
