#pragma once

struct alignas(4) __nv_bfloat162 {
    __bf16 x, y;
};

INLINE float2 __bfloat1622float2(__nv_bfloat162 v)
{
    return {float(v.x), float(v.y)};
}
INLINE __nv_bfloat162 __floats2bfloat162_rn(float x, float y)
{
    return {__bf16(x), __bf16(y)};
}
INLINE __nv_bfloat162 __hmul2(__nv_bfloat162 a, __nv_bfloat162 b)
{
    return {a.x * b.x, a.y * b.y};
}
