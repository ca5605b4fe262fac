#include "gemm.h"

extern "C" __global__ __launch_bounds__(128) void matmul_kernel(const half *a, const half *b,
                                                                float *c, int n, int k)
{
    square_gemm<64>(a, b, c, n, k);
}
