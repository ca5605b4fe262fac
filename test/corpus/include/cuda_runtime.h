// Enough of CUDA's device API, over clang's builtins and ROCm's device libraries, for clang to
// compile a .cu file straight to AMDGPU. It is written as HIP's headers would do it, except that a
// warp has 32 lanes on every GPU.
#pragma once

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(threads, ...) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#define INLINE __device__ __forceinline__

using size_t = decltype(sizeof 0);

#define VECTORS(name, type)                                       \
    struct alignas(2 * sizeof(type)) name##2                      \
    {                                                             \
        type x, y;                                                \
    };                                                            \
    struct name##3                                                \
    {                                                             \
        type x, y, z;                                             \
    };                                                            \
    struct alignas(16) name##4                                    \
    {                                                             \
        type x, y, z, w;                                          \
    };                                                            \
    INLINE name##2 make_##name##2(type x, type y)                 \
    {                                                             \
        return {x, y};                                            \
    }                                                             \
    INLINE name##4 make_##name##4(type x, type y, type z, type w) \
    {                                                             \
        return {x, y, z, w};                                      \
    }
VECTORS(int, int)
VECTORS(uint, unsigned)
VECTORS(float, float)
VECTORS(double, double)

// Indices.

extern "C" __device__ __attribute__((const)) size_t __ockl_get_local_id(unsigned axis),
    __ockl_get_group_id(unsigned axis), __ockl_get_local_size(unsigned axis),
    __ockl_get_num_groups(unsigned axis);

#define INDEX(query) (uint3{unsigned(query(0)), unsigned(query(1)), unsigned(query(2))})
#define threadIdx INDEX(__ockl_get_local_id)
#define blockIdx INDEX(__ockl_get_group_id)
#define blockDim INDEX(__ockl_get_local_size)
#define gridDim INDEX(__ockl_get_num_groups)

// Synchronisation and memory.

INLINE void __threadfence()
{
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
}
INLINE void __threadfence_block()
{
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
}

INLINE void __syncthreads()
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

INLINE void __syncwarp(unsigned = ~0U)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

template <class T, class U> INLINE T atomicAdd(T *address, U value)
{
    return __hip_atomic_fetch_add(address, T(value), __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

template <class T, class U> INLINE T atomicExch(T *address, U value)
{
    return __hip_atomic_exchange(address, T(value), __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

template <class T, class U, class V> INLINE T atomicCAS(T *address, U expected, V value)
{
    T old = expected;
    __hip_atomic_compare_exchange_strong(address, &old, T(value), __ATOMIC_RELAXED,
                                         __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    return old;
}

template <class T> INLINE T __ldg(const T *address)
{
    return *address;
}
INLINE bool __isShared(const void *address)
{
    return __builtin_amdgcn_is_shared(address);
}
INLINE bool __isLocal(const void *address)
{
    return __builtin_amdgcn_is_private(address);
}
INLINE bool __isGlobal(const void *address)
{
    return !__isShared(address) && !__isLocal(address);
}

// Warps.

constexpr int warpSize = 32;

INLINE unsigned wave_lane()
{
    return __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
}

template <class T> INLINE T read_wave_lane(T value, unsigned lane)
{
    int words[(sizeof value + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof value);
    for (int &word : words)
        word = __builtin_amdgcn_ds_bpermute(lane * 4, word);
    __builtin_memcpy(&value, words, sizeof value);
    return value;
}

template <class T> INLINE T __shfl_sync(unsigned, T value, int lane, int width = warpSize)
{
    return read_wave_lane(value, (wave_lane() & -width) | (lane & (width - 1)));
}

template <class T> INLINE T __shfl_xor_sync(unsigned, T value, int bits)
{
    return read_wave_lane(value, wave_lane() ^ bits);
}

template <class T>
INLINE T __shfl_down_sync(unsigned, T value, unsigned distance, unsigned width = warpSize)
{
    unsigned lane = wave_lane();
    return read_wave_lane(value, lane % width + distance < width ? lane + distance : lane);
}

INLINE unsigned __ballot_sync(unsigned, bool predicate)
{
    unsigned long long lanes = __builtin_amdgcn_ballot_w64(predicate);
    return __builtin_amdgcn_wavefrontsize() == 32 ? lanes : lanes >> (wave_lane() & 32);
}

// Integers.

template <class T, class U> INLINE auto min(T a, U b)
{
    return a < b ? a : b;
}
template <class T, class U> INLINE auto max(T a, U b)
{
    return a > b ? a : b;
}
INLINE int __popc(unsigned x)
{
    return __builtin_popcount(x);
}
INLINE int __popcll(unsigned long long x)
{
    return __builtin_popcountll(x);
}
INLINE int __clzll(unsigned long long x)
{
    return __builtin_clzg(x, 64);
}
INLINE int __ffs(int x)
{
    return __builtin_ffs(x);
}
INLINE unsigned __brev(unsigned x)
{
    return __builtin_bitreverse32(x);
}

INLINE unsigned long long __umul64hi(unsigned long long a, unsigned long long b)
{
    return (unsigned __int128)a * b >> 64;
}

INLINE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift)
{
    return __builtin_elementwise_fshl(high, low, shift);
}

INLINE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift)
{
    return __builtin_elementwise_fshr(high, low, shift);
}

INLINE unsigned __byte_perm(unsigned low, unsigned high, unsigned s)
{
    unsigned bytes = (s & 7) | (s & 0x70) << 4 | (s & 0x700) << 8 | (s & 0x7000) << 12;
    return __builtin_amdgcn_perm(high, low, bytes);
}

// Four bytes in a word.

using u8x4 = unsigned char __attribute__((ext_vector_type(4)));
using s8x4 = signed char __attribute__((ext_vector_type(4)));

#define BYTEWISE(name, type, expression)                                       \
    INLINE unsigned name(unsigned x, unsigned y)                               \
    {                                                                          \
        type a = __builtin_bit_cast(type, x), b = __builtin_bit_cast(type, y); \
        return __builtin_bit_cast(unsigned, expression);                       \
    }
BYTEWISE(__vaddus4, u8x4, __builtin_elementwise_add_sat(a, b))
BYTEWISE(__vmaxu4, u8x4, __builtin_elementwise_max(a, b))
BYTEWISE(__vabsdiffu4, u8x4, __builtin_elementwise_max(a, b) - __builtin_elementwise_min(a, b))
BYTEWISE(__vcmpgtu4, u8x4, a > b)

INLINE unsigned __vsub4(unsigned a, unsigned b)
{
    constexpr unsigned signs = 0x80808080;
    return ((a | signs) - (b & ~signs)) ^ ((a ^ ~b) & signs);
}

INLINE unsigned __vsubss4(unsigned a, unsigned b)
{
    unsigned wrapped = __vsub4(a, b), limits = 0x7f7f7f7f + (a >> 7 & 0x01010101);
    unsigned overflows = (((a ^ b) & (a ^ wrapped)) >> 7 & 0x01010101) * 0xff;
    return (wrapped & ~overflows) | (limits & overflows);
}

INLINE unsigned __vavgu4(unsigned a, unsigned b)
{
    return __builtin_amdgcn_lerp(a, b, 0x01010101);
}
INLINE unsigned __vsadu4(unsigned a, unsigned b)
{
    return __builtin_amdgcn_sad_u8(a, b, 0);
}

extern "C" __device__ int __ockl_sdot4(s8x4 a, s8x4 b, int sum, bool saturate);

INLINE int __dp4a(int a, int b, int sum)
{
    return __ockl_sdot4(__builtin_bit_cast(s8x4, a), __builtin_bit_cast(s8x4, b), sum, false);
}

// Floating point.

#define INFINITY __builtin_inff()

// Under --use_fast_math, the single-precision function comes from the `fast` family.
#ifdef __FAST_MATH__
#define SINGLE(name, fast) __ocml_##fast##_f32
#else
#define SINGLE(name, fast) __ocml_##name##_f32
#endif

#define UNARY_AS(name, ocml, fast)                            \
    extern "C" __device__ float SINGLE(ocml, fast)(float);    \
    extern "C" __device__ double __ocml_##ocml##_f64(double); \
    INLINE float name##f(float x)                             \
    {                                                         \
        return SINGLE(ocml, fast)(x);                         \
    }                                                         \
    INLINE float name(float x)                                \
    {                                                         \
        return name##f(x);                                    \
    }                                                         \
    INLINE double name(double x)                              \
    {                                                         \
        return __ocml_##ocml##_f64(x);                        \
    }
#define UNARY(name) UNARY_AS(name, name, name)
#define BINARY(name)                                               \
    extern "C" __device__ float __ocml_##name##_f32(float, float); \
    INLINE float name##f(float x, float y)                         \
    {                                                              \
        return __ocml_##name##_f32(x, y);                          \
    }

UNARY_AS(sin, sin, native_sin)
UNARY_AS(cos, cos, native_cos)
UNARY_AS(exp, exp, native_exp)
UNARY_AS(log, log, native_log)
UNARY_AS(cyl_bessel_i0, i0, i0)
UNARY_AS(normcdfinv, ncdfinv, ncdfinv)
UNARY(acos)
UNARY(asin)
UNARY(asinh)
UNARY(cbrt)
UNARY(erf)
UNARY(erfc)
UNARY(erfcx)
UNARY(erfinv)
UNARY(expm1)
UNARY(j0)
UNARY(j1)
UNARY(lgamma)
UNARY(log1p)
UNARY(log2)
UNARY(rcbrt)
UNARY(rsqrt)
UNARY(sinh)
UNARY(sinpi)
UNARY(tan)
UNARY(tanh)
UNARY(tgamma)
UNARY(y0)
BINARY(atan2)
BINARY(fmod)
BINARY(hypot)
#ifdef __FAST_MATH__
INLINE float powf(float x, float y)
{
    return __builtin_amdgcn_exp2f(y * __builtin_amdgcn_logf(x));
}
#else
BINARY(pow)
#endif

INLINE float sqrtf(float x)
{
    return __builtin_sqrtf(x);
}
INLINE double sqrt(double x)
{
    return __builtin_sqrt(x);
}
INLINE float fmaxf(float x, float y)
{
    return __builtin_fmaxf(x, y);
}
INLINE float __saturatef(float x)
{
    return __builtin_amdgcn_fmed3f(x, 0, 1);
}
INLINE float __expf(float x)
{
    return __builtin_amdgcn_exp2f(x * 0x1.715476p0F);
}

#define PRIVATE __attribute__((address_space(5)))
extern "C" __device__ float __ocml_sincos_f32(float x, PRIVATE float *cosine);

INLINE void sincosf(float x, float *sine, float *cosine)
{
    float result;
    *sine = __ocml_sincos_f32(x, (PRIVATE float *)&result);
    *cosine = result;
}
