#include "device/device.h"

/* Rounds to the nearest finite e4m3 (3 fraction bits) or e5m2 (2). */
ALWAYS_INLINE uint32_t float8_encode(float x, uint32_t fraction_bits, bool relu)
{
    uint32_t bias = fraction_bits == 3 ? 7 : 15, dropped = 23 - fraction_bits;
    float magnitude = __builtin_fminf(__builtin_fabsf(x), fraction_bits == 3 ? 448.0F : 57344.0F);
    uint32_t bits = __builtin_bit_cast(uint32_t, magnitude);
    uint32_t normal =
        (bits - ((127 - bias) << 23) + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1)) >>
        dropped;
    /* Adding a number whose last bit is worth the least subnormal does the rounding. */
    uint32_t anchor = (128 - bias + dropped) << 23;
    uint32_t subnormal =
        __builtin_bit_cast(uint32_t, magnitude + __builtin_bit_cast(float, anchor)) - anchor;
    uint32_t code = bits < (128 - bias) << 23 ? subnormal : normal;
    if (__builtin_isnan(x))
        return 0x7f;
    return !__builtin_signbit(x) ? code : relu ? 0 : code | 0x80;
}
