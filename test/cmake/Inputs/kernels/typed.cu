#include "pair.h"

__device__ int variable = 99;

__global__ void settings(double *out)
{
    out[0] = FROM_CALL;
    out[1] = FROM_FILE;
    out[2] = FROM_TARGET;
}

namespace mixed
{
__global__ void scalars(double *out, signed char small, float real, unsigned long long large, bool)
{
    out[0] = small;
    out[1] = real;
    out[2] = large;
}
} // namespace mixed

__global__ void by_value(double *out, pair both)
{
    *out = both.first * both.second;
}

template <typename T, int N> __global__ void times(T *out, T value)
{
    *out = N * value;
}
template __global__ void times<double, 2>(double *, double);

__global__ void overloaded(double *out, int value)
{
    *out = value;
}

__global__ void overloaded(pair *out)
{
    out->first = variable++;
}
