#include "device/device.h"

/* fns: the position of the nth set bit from `base`, upwards or downwards. */
uint32_t bits_find_nth(uint32_t mask, uint32_t base, int32_t nth)
{
    if (!nth)
        return base < 32 && mask >> base & 1 ? base : UINT32_MAX;
    int32_t step = nth > 0 ? 1 : -1;
    for (uint32_t position = base; position < 32; position += step)
        if (mask >> position & 1 && !(nth -= step))
            return position;
    return UINT32_MAX;
}
