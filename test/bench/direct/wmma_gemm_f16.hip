// C = 2 A B' + C, one wavefront to a tile.
#include "tiles.h"

extern "C" __global__ void gemm(const half *a, const half *b, float *c, int n, int k)
{
    unsigned row = blockIdx.x * 16, column = threadIdx.y * 16;
    Sums sums = 0;
    for (int k0 = 0; k0 < k; k0 += 16)
        sums = multiply(load_along(a + row * k + k0, k), load_along(b + column * k + k0, k), sums);
    c += row * n + column;
    for (unsigned i = 0; i < SUMS; i++)
        sums[i] = 2 * sums[i] + c[sum_row(i) * n + line()];
    store(c, n, sums);
}
