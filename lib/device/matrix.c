/* Sparse matrices, and mma.m8n8k4 on halves. */
#include "device/matrix.h"

#include "device/device.h"

typedef uint32_t four_words __attribute__((ext_vector_type(4)));
typedef uint32_t two_words __attribute__((ext_vector_type(2)));
typedef _Float16 four_halves __attribute__((ext_vector_type(4)));
typedef float four_floats __attribute__((ext_vector_type(4)));
typedef float eight_floats __attribute__((ext_vector_type(8)));

INLINE uint32_t quad_read(uint32_t word, uint32_t lane)
{
    return wave_permute(((wave_lane() & ~3U) + lane) * 4, word);
}

/* A stored tile of the upper rows and one of the lower make four dense tiles, rows fastest; this is
 * the one at `place`. Each nibble of metadata holds the places of two stored elements among four. A
 * tf32 counts as two halves, and two 4-bit numbers as a byte. `owner` counts the lanes of a quad
 * that hold metadata, in twos for bytes. */
INLINE uint32_t expand(uint32_t stored, uint32_t metadata, uint32_t owner, bool bytes,
                       uint32_t place)
{
    uint32_t word = place / 2 * 4 + wave_lane() % 4;
    stored = quad_read(stored, word / 2);
    if (bytes) {
        uint32_t places = quad_read(metadata, 2 * owner + place % 2) >> word * 4;
        stored >>= word % 2 * 16;
        return (stored & 255) << places % 4 * 8 | (stored >> 8 & 255) << places / 4 % 4 * 8;
    }
    uint32_t places = quad_read(metadata, owner) >> (place % 2 * 16 + word / 2 * 4);
    uint64_t spread = (uint64_t)(stored & 0xffff) << places % 4 * 16 | (uint64_t)(stored >> 16)
                                                                           << places / 4 % 4 * 16;
    return spread >> word % 2 * 32;
}

#define EXPANSION(name, bytes)                                                         \
    four_words name(uint32_t upper, uint32_t lower, uint32_t metadata, uint32_t owner) \
    {                                                                                  \
        four_words dense;                                                              \
        for (uint32_t i = 0; i < 4; i++)                                               \
            dense[i] = expand(i % 2 ? lower : upper, metadata, owner, bytes, i);       \
        return dense;                                                                  \
    }

EXPANSION(matrix_expand_halves, false)
EXPANSION(matrix_expand_bytes, true)

INLINE float from_half(uint32_t bits)
{
    return __builtin_bit_cast(_Float16, (uint16_t)bits);
}

INLINE float lowest_element(uint32_t word, enum float_format format)
{
    switch (format) {
    case FORMAT_F16: return from_half(word);
    case FORMAT_BF16: return __builtin_bit_cast(float, word << 16);
    case FORMAT_TF32: return __builtin_bit_cast(float, word & ~0x1fffU);
    case FORMAT_E5M2: return from_half(word << 8);
    default:
        return ~word & 0x7f ? from_half((int8_t)word * 128 & 0xbf80) * 256 : __builtin_nanf("");
    }
}

/* A dense product makes NaN of a gap in A and an infinity or NaN in B, which a sparse one never
 * multiplies. So any sum in `d` that is NaN is made again from `c`, with the gaps left out. */
four_floats matrix_repair(four_floats d, four_floats c, four_words a, four_words b,
                          uint32_t metadata, uint32_t selector, uint32_t depth,
                          enum float_format a_format, enum float_format b_format)
{
    if (!wave_ballot(__builtin_isunordered(d.x, d.y) || __builtin_isunordered(d.z, d.w)))
        return d;
    uint32_t bits = a_format >= FORMAT_E4M3 ? 8 : a_format == FORMAT_TF32 ? 32 : 16;
#pragma nounroll
    for (uint32_t step = 0; step < 32 * depth; step++) {
        uint32_t i = step % 4, word = step / 4 % 4, tile = step / 16, k = tile / 2;
        uint32_t owner = selector * depth + k, place = tile % 2 * 2 + i / 2;
        uint32_t own = quad_read(expand(a[2 * k + i / 2], metadata, owner, bits == 8, place), word);
        uint32_t present = quad_read(expand(~0U, metadata, owner, bits == 8, place), word);
        uint32_t other = warp_read(b[tile], wave_lane() % 4 * 8 + i % 2 * 4 + word);
#pragma nounroll
        for (uint32_t shift = 0; shift < 32; shift += bits)
            if (present >> shift & 1)
                c[i] += lowest_element(own >> shift, a_format) *
                        lowest_element(other >> shift, b_format);
    }
    for (uint32_t i = 0; i < 4; i++)
        d[i] = __builtin_isnan(d[i]) ? c[i] : d[i];
    return d;
}

/* Quads q and q + 4 hold one product: row or column i of an input is in the ith of their lanes. */
INLINE four_halves quad_line(two_words line, uint32_t i)
{
    uint32_t lane = (wave_lane() & 12) + i % 4 + i / 4 * 16;
    return (four_halves)(two_words){warp_read(line.x, lane), warp_read(line.y, lane)};
}

INLINE uint32_t own_line(void)
{
    return wave_lane() % 4 + (wave_lane() & 16) / 4;
}

INLINE float add_products(four_halves a, four_halves b, float sum)
{
    for (uint32_t k = 0; k < 4; k++)
        sum += (float)a[k] * (float)b[k];
    return sum;
}

two_words matrix_quad_transpose(two_words line)
{
    four_halves across;
    for (uint32_t k = 0; k < 4; k++)
        across[k] = quad_line(line, (own_line() & 4) + k)[wave_lane() % 4];
    return (two_words)across;
}

/* With sums in halves, a lane holds a row. */
eight_floats matrix_quad_rows(two_words a, two_words b, eight_floats sums)
{
    for (uint32_t i = 0; i < 8; i++)
        sums[i] = add_products((four_halves)a, quad_line(b, i), sums[i]);
    return sums;
}

/* With sums in floats, bit 1 of the lane and bit 1 of the element have changed places. */
eight_floats matrix_quad_scattered(two_words a, two_words b, eight_floats sums)
{
    for (uint32_t i = 0; i < 8; i++)
        sums[i] = add_products(quad_line(a, (own_line() & 5) + (i & 2)),
                               quad_line(b, (i & 5) + (wave_lane() & 2)), sums[i]);
    return sums;
}

eight_floats matrix_quad_scatter(eight_floats rows)
{
    eight_floats scattered;
    uint32_t own = wave_lane() % 4;
    for (uint32_t i = 0; i < 8; i++) {
        float offered = own & 2 ? rows[i & 5] : rows[i | 2];
        uint32_t taken = quad_read(__builtin_bit_cast(uint32_t, offered), own ^ 2);
        scattered[i] = (own ^ i) & 2 ? __builtin_bit_cast(float, taken) : rows[i];
    }
    return scattered;
}
