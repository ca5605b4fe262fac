/* Surfaces: where an access lands, and the conversion of a formatted store. */
#include "device/device.h"
#include "format/texture.h"

typedef const CONSTANT struct texture *surface;
typedef uint32_t words __attribute__((ext_vector_type(4)));

INLINE int32_t clamp(int32_t i, int32_t least, int32_t most)
{
    return i < least ? least : i > most ? most : i;
}

/* The address of `bytes` bytes, or 0 if they lie outside. x counts bytes, but with `bytes` 0 it
 * counts texels and one is meant. */
ALWAYS_INLINE uint64_t surface_address(surface s, int32_t x, int32_t y, int32_t z, uint32_t bytes,
                                       bool clamps)
{
    uint32_t step = bytes ? bytes : s->channels * s->channel_bytes;
    int32_t columns = bytes ? s->row_bytes / bytes : s->size[0];
    x = bytes ? x >> __builtin_ctz(bytes) : x;
    if (clamps) {
        x = clamp(x, 0, columns - 1);
        y = clamp(y, 0, s->size[1] - 1);
        z = clamp(z < 0 && s->flags & TEXTURE_LAYERED ? INT32_MAX : z, 0, s->size[2] - 1);
    }
    if ((uint32_t)x >= (uint32_t)columns || (uint32_t)y >= s->size[1] || (uint32_t)z >= s->size[2])
        return 0;
    return s->texels + (uint32_t)z * s->slice_bytes + (uint64_t)(uint32_t)y * s->row_bytes +
           x * step;
}

INLINE uint32_t narrow(surface s, uint32_t value)
{
    uint32_t most = (1U << 8 * s->channel_bytes) - 1;
    if (s->kind == TEXEL_FLOAT)
        return __builtin_bit_cast(uint32_t,
                                  __builtin_amdgcn_cvt_pkrtz(__builtin_bit_cast(float, value), 0));
    if (s->kind == TEXEL_SIGNED)
        return clamp(value, -(int32_t)(most / 2) - 1, most / 2);
    return value < most ? value : most;
}

void surface_store(surface s, uint64_t address, words values)
{
    for (unsigned i = 0; i < s->channels; i++) {
        if (s->channel_bytes == 4)
            ((GLOBAL uint32_t *)address)[i] = values[i];
        else if (s->channel_bytes == 2)
            ((GLOBAL uint16_t *)address)[i] = narrow(s, values[i]);
        else
            ((GLOBAL uint8_t *)address)[i] = narrow(s, values[i]);
    }
}
