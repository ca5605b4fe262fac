// 16 by 64 halves times 64 by 32 four-bit weights, with a scale for each column.
#include "tiles.h"

extern "C" __global__ __launch_bounds__(128) void int4_matmul_kernel(const half *a,
                                                                     const uint2 *weights,
                                                                     const half *scales, float *c)
{
    __shared__ __align__(16) half b[32][72];
    uint2 packed = weights[threadIdx.x];
    half scale = scales[threadIdx.x / 4];
    for (unsigned i = 0; i < 16; i++)
        b[threadIdx.x / 4][threadIdx.x % 4 * 16 + i] =
            half(short(((i < 8 ? packed.x : packed.y) >> i % 8 * 4 & 15) - 8)) * scale;
    __syncthreads();
    if (wave() >= 2)
        return;
    Sums sums = 0;
    for (unsigned k = 0; k < 64; k += 16)
        sums = multiply(load_along(a + k, 64), load_along(&b[16 * wave()][k], 72), sums);
    store(c + 16 * wave(), 32, sums);
}
