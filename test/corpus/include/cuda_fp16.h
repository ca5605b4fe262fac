#pragma once

using __half = _Float16;
using __half2 = _Float16 __attribute__((ext_vector_type(2)));

extern "C" __device__ __half2 __ocml_exp_2f16(__half2 x);

INLINE float __half2float(__half x)
{
    return x;
}
INLINE __half __float2half(float x)
{
    return x;
}
INLINE __half2 __float2half2_rn(float x)
{
    return __half2(__half(x));
}
INLINE float2 __half22float2(__half2 x)
{
    return {x.x, x.y};
}
INLINE __half2 __lowhigh2highlow(__half2 x)
{
    return x.yx;
}
INLINE __half2 __hneg2(__half2 x)
{
    return -x;
}
INLINE __half2 __hadd2(__half2 a, __half2 b)
{
    return a + b;
}
INLINE __half2 __hmul2(__half2 a, __half2 b)
{
    return a * b;
}
INLINE __half2 __h2div(__half2 a, __half2 b)
{
    return a / b;
}
INLINE __half2 __hmin2(__half2 a, __half2 b)
{
    return __builtin_elementwise_minnum(a, b);
}
INLINE __half2 __hgt2(__half2 a, __half2 b)
{
    return {__half(a.x > b.x), __half(a.y > b.y)};
}
INLINE __half2 h2exp(__half2 x)
{
    return __ocml_exp_2f16(x);
}

INLINE __half2 __hfma2_relu(__half2 a, __half2 b, __half2 c)
{
    return __builtin_elementwise_maxnum(__builtin_elementwise_fma(a, b, c), __half2(0));
}

INLINE __half2 atomicAdd(__half2 *address, __half2 value)
{
    unsigned *word = (unsigned *)address, old = *word;
    while (!__hip_atomic_compare_exchange_strong(
        word, &old, __builtin_bit_cast(unsigned, __builtin_bit_cast(__half2, old) + value),
        __ATOMIC_RELAXED, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT))
        ;
    return __builtin_bit_cast(__half2, old);
}
