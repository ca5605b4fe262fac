/* match and redux. */
#include "device/device.h"

uint32_t warp_match(uint64_t key)
{
    return lanes_with_key(key);
}

/* A whole warp takes a butterfly. Otherwise each lane walks its members; all stay in the loop,
 * since only an active lane can be read. */
#define REDUCTION(name, identity, combine)                                 \
    uint32_t name(uint32_t own, uint32_t mask)                             \
    {                                                                      \
        uint32_t members = mask & warp_ballot(true), a = own, b;           \
        if (!wave_ballot(members != UINT32_MAX)) {                         \
            for (uint32_t distance = 1; distance < 32; distance *= 2) {    \
                b = warp_read(a, wave_lane() % 32 ^ distance);             \
                a = combine;                                               \
            }                                                              \
            return a;                                                      \
        }                                                                  \
        for (a = identity; wave_ballot(members); members &= members - 1) { \
            b = warp_read(own, __builtin_ctz(members | 1U << 31));         \
            a = members ? (combine) : a;                                   \
        }                                                                  \
        return a;                                                          \
    }

REDUCTION(warp_add, 0, a + b)
REDUCTION(warp_min, UINT32_MAX, a < b ? a : b)
REDUCTION(warp_max, 0, a > b ? a : b)
REDUCTION(warp_and, UINT32_MAX, (a & b))
REDUCTION(warp_or, 0, a | b)
REDUCTION(warp_xor, 0, a ^ b)
