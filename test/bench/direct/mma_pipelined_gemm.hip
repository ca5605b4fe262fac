#include "gemm.h"

extern "C" __global__ __launch_bounds__(128) void gemm(const half *a, const half *b, float *c,
                                                       int k)
{
    square_gemm<32>(a, b, c, 32, k);
}
