/* Sparse matrices, and mma.m8n8k4 on halves. */
#include "device/device.h"

typedef uint32_t four_words __attribute__((ext_vector_type(4)));
typedef uint32_t two_words __attribute__((ext_vector_type(2)));
typedef _Float16 four_halves __attribute__((ext_vector_type(4)));
typedef float eight_floats __attribute__((ext_vector_type(8)));

INLINE uint32_t quad_read(uint32_t word, uint32_t lane)
{
    return wave_permute(((wave_lane() & ~3U) + lane) * 4, word);
}

/* These make four dense tiles, rows fastest, of the stored tiles of the upper and lower rows. Each
 * nibble of metadata holds the places of two stored elements among four. A tf32 counts as two
 * halves, and two 4-bit numbers as a byte. `owner` is the first lane of a quad with the metadata.
 */

four_words matrix_expand_halves(uint32_t upper, uint32_t lower, uint32_t metadata, uint32_t owner)
{
    four_words dense;
    uint32_t own = wave_lane() % 4;
    metadata = quad_read(metadata, owner);
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t group = (i & 2) + own / 2, places = metadata >> (i % 2 * 16 + group * 4);
        uint32_t stored = quad_read(i % 2 ? lower : upper, group);
        uint64_t spread = (uint64_t)(stored & 0xffff) << places % 4 * 16 |
                          (uint64_t)(stored >> 16) << places / 4 % 4 * 16;
        dense[i] = spread >> own % 2 * 32;
    }
    return dense;
}

four_words matrix_expand_bytes(uint32_t upper, uint32_t lower, uint32_t metadata, uint32_t owner)
{
    four_words dense;
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t group = i / 2 * 4 + wave_lane() % 4;
        uint32_t places = quad_read(metadata, owner + i % 2) >> group * 4;
        uint32_t stored = quad_read(i % 2 ? lower : upper, group / 2) >> group % 2 * 16;
        dense[i] = (stored & 255) << places % 4 * 8 | (stored >> 8 & 255) << places / 4 % 4 * 8;
    }
    return dense;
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
