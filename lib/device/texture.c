/* Texture sampling in software, since some GPUs have no image instructions and the others round
 * differently. The arithmetic is that of an H100, bit for bit, as its outputs show it. */
#include "format/texture.h"
#include "device/device.h"

typedef const CONSTANT struct texture *texture;
typedef uint32_t words __attribute__((ext_vector_type(4)));

enum { BORDER = -1, ONE = 256 }; /* an index outside the texture, and the weights' unit */
static const uint32_t SIGN = 1U << 31, INFINITE = 0x7f800000, LEAST_NORMAL = 0x00800000;

/* The two texels that a coordinate lies between, and the weight of the second. */
struct span {
    int32_t low, high;
    uint32_t weight;
};

INLINE float as_float(uint32_t bits)
{
    return __builtin_bit_cast(float, bits);
}

INLINE uint32_t as_bits(float real)
{
    return __builtin_bit_cast(uint32_t, real);
}

INLINE uint32_t flush(uint32_t bits)
{
    return bits & INFINITE ? bits : bits & SIGN;
}

INLINE float clamp(float x, float limit)
{
    return __builtin_fminf(__builtin_fmaxf(x, -limit), limit);
}

/* In 512ths of a texel, rounded down. */
INLINE int32_t position(texture t, unsigned axis, float x)
{
    x = __builtin_isnan(x) ? 0 : as_float(flush(as_bits(x)));
    if (!(t->flags & TEXTURE_NORMALIZED_COORDINATES))
        return __builtin_floorf(clamp(x, 0x1p20F) * 512);
    uint32_t bits = t->fraction_bits, mode = t->address_mode[axis];
    bool repeats = mode == ADDRESS_WRAP || mode == ADDRESS_MIRROR;
    if (repeats) /* exact, and in (-2, 2) */
        x = __builtin_fabsf(x) < 0x1p24F ? x - 2 * __builtin_truncf(x / 2) : 0;
    int32_t fixed = __builtin_floorf(__builtin_ldexpf(clamp(x, 16), bits));
    return (int64_t)fixed * t->size[axis] >> (bits - 9);
}

INLINE int32_t apply_address_mode(texture t, unsigned axis, int32_t i)
{
    int32_t size = t->size[axis];
    uint32_t mode = t->address_mode[axis];
    if ((uint32_t)i < (uint32_t)size)
        return i;
    if (mode == ADDRESS_BORDER || mode == ADDRESS_CLAMP)
        return mode == ADDRESS_BORDER ? BORDER : i < 0 ? 0 : size - 1;
    int32_t period = mode == ADDRESS_MIRROR ? 2 * size : size;
    i %= period;
    i += i < 0 ? period : 0;
    return i < size ? i : period - 1 - i;
}

/* Offsets have four bits each. */
INLINE int32_t offset_along(uint32_t offsets, unsigned axis)
{
    return (int32_t)(offsets << (28 - 4 * axis)) >> 28;
}

INLINE struct span find_span(texture t, unsigned axis, float x, uint32_t offsets, bool between)
{
    int32_t at = position(t, axis, x), from_centre = between ? (at - 255) >> 1 : at >> 9 << 8;
    int32_t low = (from_centre >> 8) + offset_along(offsets, axis);
    struct span span = {apply_address_mode(t, axis, low), 0, from_centre & (ONE - 1)};
    if (between)
        span.high = apply_address_mode(t, axis, low + 1);
    if (span.low == span.high && t->address_mode[axis] == ADDRESS_CLAMP)
        span.weight = 0;
    return span;
}

INLINE struct span find_layer(texture t, uint32_t layer)
{
    return (struct span){layer < t->size[2] ? layer : t->size[2] - 1, 0, 0};
}

/* A half becomes a float, and a signed integer is extended. */
INLINE uint32_t read_channel(texture t, int32_t x, int32_t y, int32_t z, unsigned channel)
{
    uint32_t bytes = t->channel_bytes, raw = t->border[channel];
    if ((x | y | z) >= 0) {
        uint64_t address = t->texels + (uint32_t)z * t->slice_bytes +
                           (uint64_t)(uint32_t)y * t->row_bytes +
                           (uint64_t)(uint32_t)x * (t->channels * bytes) + channel * bytes;
        raw = bytes == 4   ? *(GLOBAL uint32_t *)address
              : bytes == 2 ? *(GLOBAL uint16_t *)address
                           : *(GLOBAL uint8_t *)address;
    }
    if (t->kind == TEXEL_FLOAT && bytes == 2)
        return as_bits(__builtin_bit_cast(_Float16, (uint16_t)raw));
    unsigned unused = t->kind == TEXEL_SIGNED ? 32 - 8 * bytes : 0;
    return (int32_t)(raw << unused) >> unused;
}

/* The quotient, correctly rounded by one step of refinement, and at least -1. */
INLINE uint32_t normalize(int32_t integer, float most)
{
    float quotient = (float)integer * (1 / most);
    quotient = __builtin_fmaf(__builtin_fmaf(-quotient, most, (float)integer), 1 / most, quotient);
    return as_bits(__builtin_fmaxf(quotient, -1));
}

INLINE uint32_t read_value(texture t, int32_t x, int32_t y, int32_t z, unsigned channel)
{
    uint32_t value = read_channel(t, x, y, z, channel);
    if (!(t->flags & TEXTURE_NORMALIZED_VALUES))
        return value;
    if (t->kind == TEXEL_UNSIGNED)
        return normalize(t->channel_bytes == 1 ? value * 257 : value, 65535);
    return t->channel_bytes == 1 ? normalize(value, 127) : normalize(value, 32767);
}

INLINE words read_texel(texture t, int32_t x, int32_t y, int32_t z)
{
    words texel = 0;
    for (unsigned channel = 0; channel < t->channels; channel++)
        texel[channel] = read_value(t, x, y, z, channel);
    return texel;
}

/* Shares a slice's weight among its four texels, so that the rounded parts still add up. */
INLINE words share_weight(uint32_t whole, uint32_t x, uint32_t y)
{
    uint32_t right = (whole * x + ONE / 2) / ONE, left = whole - right;
    uint32_t first = (left * (ONE - y) + ONE / 2) / ONE, last = (right * y + ONE / 2) / ONE;
    return (words){first, right - last, left - first, last};
}

struct sum {
    int32_t integer;
    double real;
    uint32_t signs; /* what all values have in common, for a sum of zeros */
};

/* The values are aligned to the largest, and keep four bits more than their format has. */
INLINE double weigh_reals(words values, words weights, bool half)
{
    uint32_t top = half ? as_bits(0x1p-14F) : LEAST_NORMAL;
    for (unsigned i = 0; i < 4; i++)
        top = __builtin_elementwise_max(top, values[i] & INFINITE);
    if (top == INFINITE)
        return (double)as_float(values.x) + as_float(values.y) + as_float(values.z) +
               as_float(values.w);
    int32_t scale = (half ? 14 : 27) + 127 - (int32_t)(top >> 23);
    int64_t sum = 0;
    for (unsigned i = 0; i < 4; i++)
        sum += (int64_t)(int32_t)__builtin_ldexpf(as_float(flush(values[i])), scale) *
               (int32_t)weights[i];
    return __builtin_ldexp((double)sum, -scale - 8);
}

/* To the texels' own format, with ties away from zero. */
INLINE uint32_t round_real(struct sum sum, bool half)
{
    if (__builtin_isnan(sum.real))
        return half ? 0x7fffe000 : 0x7fffffff;
    if (sum.real == 0)
        return sum.signs & SIGN;
    int32_t exponent = __builtin_amdgcn_frexp_exp(sum.real) - 1;
    int32_t scale = half ? 10 - (exponent < -14 ? -14 : exponent) : 23 - exponent;
    return flush(
        as_bits((float)__builtin_ldexp(__builtin_round(__builtin_ldexp(sum.real, scale)), -scale)));
}

/* Integers are filtered to 16 bits. */
INLINE uint32_t round_integer(texture t, int32_t sum)
{
    bool bytes = t->channel_bytes == 1;
    if (t->kind == TEXEL_UNSIGNED)
        return normalize(((bytes ? sum * 257 : sum) + ONE / 2) >> 8, 65535);
    return normalize(bytes ? sum + (((sum >> 4) + (sum >> 12) + 4) >> 3) : (sum + ONE / 2) >> 8,
                     32767);
}

INLINE uint32_t filter(texture t, struct span x, struct span y, struct span z, unsigned channel)
{
    struct sum sum = {0, 0, SIGN};
    bool half = t->channel_bytes == 2;
#pragma clang loop unroll(disable)
    for (unsigned slice = 0; slice < (z.weight ? 2 : 1); slice++) {
        words weights = share_weight(slice ? z.weight : ONE - z.weight, x.weight, y.weight);
        words values = 0;
        for (unsigned i = 0; i < 4; i++) {
            if (!weights[i])
                continue;
            values[i] = read_channel(t, i & 1 ? x.high : x.low, i & 2 ? y.high : y.low,
                                     slice ? z.high : z.low, channel);
            sum.signs &= values[i];
        }
        if (t->kind == TEXEL_FLOAT)
            sum.real += weigh_reals(values, weights, half);
        else
            sum.integer += __builtin_reduce_add(values * weights);
    }
    return t->kind == TEXEL_FLOAT ? round_real(sum, half) : round_integer(t, sum.integer);
}

/* `dimensions` does not count the layer, which is 0 where there is none. */
words texture_sample(texture t, uint32_t dimensions, float x, float y, float z, uint32_t layer,
                     uint32_t offsets)
{
    if (t->flags & TEXTURE_BUFFER)
        return 0;
    bool linear = t->flags & TEXTURE_LINEAR_FILTER;
    struct span across = find_span(t, 0, x, offsets, linear);
    struct span down = dimensions > 1 ? find_span(t, 1, y, offsets, linear) : (struct span){0};
    struct span deep = dimensions > 2 ? find_span(t, 2, z, offsets, linear) : find_layer(t, layer);
    if (!linear)
        return read_texel(t, across.low, down.low, deep.low);
    words texel = 0;
    for (unsigned channel = 0; channel < t->channels; channel++)
        texel[channel] = filter(t, across, down, deep, channel);
    return texel;
}

/* Integer coordinates bypass the sampler, and what lies outside is 0. */
words texture_fetch(texture t, uint32_t x, uint32_t y, uint32_t z, uint32_t layer, uint32_t offsets)
{
    x += offset_along(offsets, 0);
    y += offset_along(offsets, 1);
    z += offset_along(offsets, 2) + layer;
    if (x >= t->size[0] || y >= t->size[1] || z >= t->size[2])
        return 0;
    __builtin_assume((int32_t)(x | y | z) >= 0);
    return read_texel(t, x, y, z);
}

/* One channel of the four texels that filtering would use, anticlockwise from the lower left. */
words texture_gather(texture t, uint32_t channel, float x, float y, uint32_t layer,
                     uint32_t offsets)
{
    struct span across = find_span(t, 0, x, offsets, true),
                down = find_span(t, 1, y, offsets, true);
    words texels = 0;
#pragma clang loop unroll(disable)
    for (unsigned i = 0; i < 4 && channel < t->channels; i++)
        texels[i] = read_value(t, i == 1 || i == 2 ? across.high : across.low,
                               i < 2 ? down.high : down.low, find_layer(t, layer).low, channel);
    return texels;
}
