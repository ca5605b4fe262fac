// C = A B for a square C, by 128 threads, with two buffers of 32 along k in shared memory.
#pragma once

#include "tiles.h"

template <unsigned size>
INLINE void square_gemm(const half *a, const half *b, float *c, unsigned n, int k)
{
    constexpr unsigned across = 128 / WAVE / 2, rows = size / 32, columns = size / 16 / across;
    __shared__ __align__(16) half as[2][size][40], bs[2][32][size + 8];
    unsigned top = wave() / across * rows * 16, left = wave() % across * columns * 16;
    auto fetch = [&](int k0) {
        if (k0 < k) {
            stage<128, size, 32>(as[k0 / 32 & 1], a + k0, k);
            stage<128, 32, size>(bs[k0 / 32 & 1], b + k0 * n, n);
        }
    };
    Sums sums[rows][columns] = {};
    fetch(0);
    for (int k0 = 0; k0 < k; k0 += 32) {
        fetch(k0 + 32);
        __syncthreads();
#pragma unroll
        for (unsigned step = 0; step < 32; step += 16)
            for (unsigned j = 0; j < columns; j++) {
                Input y = load_down(&bs[k0 / 32 & 1][step][left + 16 * j], size + 8);
                for (unsigned i = 0; i < rows; i++)
                    sums[i][j] = multiply(load_along(&as[k0 / 32 & 1][top + 16 * i][step], 40), y,
                                          sums[i][j]);
            }
        __syncthreads();
    }
#pragma unroll
    for (unsigned i = 0; i < rows * columns; i++)
        store(c + (top + i / columns * 16) * n + left + i % columns * 16, n,
              sums[i / columns][i % columns]);
}
