// Tiles of 16 by 16 in the layouts of WMMA and MFMA, one to a wavefront.
#pragma once

using half = _Float16;
template <typename T, int count> using Vector = T __attribute__((ext_vector_type(count)));

#if defined(__GFX11__)
constexpr int WAVE = 32, INPUTS = 16, SUMS = 8;
#elif defined(__GFX12__)
constexpr int WAVE = 32, INPUTS = 8, SUMS = 8;
#else
constexpr int WAVE = 64, INPUTS = 4, SUMS = 4;
#endif

using Input = Vector<half, INPUTS>;
using Sums = Vector<float, SUMS>;

INLINE Sums multiply(Input a, Input b, Sums c)
{
#if defined(__GFX11__)
    return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, c);
#elif defined(__GFX12__)
    return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a, b, c);
#else
    return __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0);
#endif
}

INLINE unsigned wave()
{
    return threadIdx.x / WAVE;
}

// The row of A, or the column of B and of the sums, that this lane holds.
INLINE unsigned line()
{
    return threadIdx.x % 16;
}

INLINE unsigned group()
{
    return threadIdx.x % WAVE / 16;
}

INLINE unsigned first_k()
{
    return group() * INPUTS % 16;
}

INLINE unsigned sum_row(unsigned i)
{
    return INPUTS == 16 ? 2 * i + group() : SUMS * group() + i;
}

// From memory in which k runs along the rows, or down the columns.
INLINE Input load_along(const half *tile, unsigned stride)
{
    using Aligned = Input __attribute__((aligned(INPUTS == 4 ? 8 : 16)));
    return *(const Aligned *)(tile + line() * stride + first_k());
}

INLINE Input load_down(const half *tile, unsigned stride)
{
    Input input;
    tile += first_k() * stride + line();
    for (unsigned k = 0; k < INPUTS; k++)
        input[k] = tile[k * stride];
    return input;
}

INLINE void store(float *tile, unsigned stride, Sums sums)
{
    for (unsigned i = 0; i < SUMS; i++)
        tile[sum_row(i) * stride + line()] = sums[i];
}

// The block's threads copy a matrix into padded shared memory, 16 bytes at a time.
template <unsigned threads, unsigned rows, unsigned columns>
INLINE void stage(half (&to)[rows][columns + 8], const half *from, unsigned stride)
{
    constexpr unsigned pieces = columns / 8;
    for (unsigned i = 0; i < rows * pieces / threads; i++) {
        unsigned row = (i * threads + threadIdx.x) / pieces, column = threadIdx.x % pieces * 8;
        *(uint4 *)&to[row][column] = *(const uint4 *)(from + row * stride + column);
    }
}
