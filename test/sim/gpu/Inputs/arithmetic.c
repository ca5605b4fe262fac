/* The same C on a GPU and on the host. The kernels write their results; the host program reads
 * them from standard input and compares them with its own. */
#include <stdint.h>

enum { CASES = 1024, MAX_RESULTS = 256 };

typedef _Float16 half;
typedef half half2 __attribute__((ext_vector_type(2)));
typedef float float2 __attribute__((ext_vector_type(2)));
typedef int16_t short2 __attribute__((ext_vector_type(2)));
typedef uint16_t ushort2 __attribute__((ext_vector_type(2)));
typedef uint8_t uchar4 __attribute__((ext_vector_type(4)));
typedef uint32_t uint16 __attribute__((ext_vector_type(16)));

struct result {
    uint64_t value, line;
};

#define AS(type, ...) __builtin_bit_cast(type, __VA_ARGS__)
#define INLINE static inline __attribute__((always_inline))
#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max

/* Random bits, often with the sign, the exponent or the mantissa at an extreme. */
INLINE uint64_t input(uint32_t index)
{
    uint64_t bits = (index + 1) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    bits ^= bits >> 32;
    static const uint64_t clear[8] = {0,
                                      0,
                                      0x7fc000007f007800,
                                      0x000fffff007f03ff,
                                      ~UINT64_C(0x3f),
                                      0x7fffffff7fff7fff,
                                      0x7f0000007c007000};
    static const uint64_t set[8] = {0, 0, 0, 0, 0, 0, 0x4000000040004000, 0x7fc000007f007800};
    return (bits & ~clear[bits >> 20 & 7]) | set[bits >> 20 & 7];
}

/* Which NaN comes out differs between machines. */
#define INTEGER(expression) (*out++ = (struct result){(uint64_t)(expression), __LINE__})
#define REAL(type, bits, expression)                   \
    do {                                               \
        type value = (expression);                     \
        INTEGER(value != value ? 1 : AS(bits, value)); \
    } while (0)
#define HALF(expression) REAL(half, uint16_t, expression)
#define FLOAT(expression) REAL(float, uint32_t, expression)
#define DOUBLE(expression) REAL(double, uint64_t, expression)
#define PAIR(ELEMENT, expression)        \
    do {                                 \
        __auto_type pair = (expression); \
        ELEMENT(pair.x);                 \
        ELEMENT(pair.y);                 \
    } while (0)

#define INTEGERS(U, S, bits)                                            \
    do {                                                                \
        const U a = x, b = y, c = z;                                    \
        const S sa = a, sb = b, sc = c;                                 \
        INTEGER((U)(a + b - c));                                        \
        INTEGER((U)(1u * a * b + c));                                   \
        INTEGER(b ? a / b : 0);                                         \
        INTEGER(sb > 0 ? sa % sb : 0);                                  \
        INTEGER((U)(1u * a << b % (bits)));                             \
        INTEGER(a >> b % (bits));                                       \
        INTEGER(sa >> b % (bits));                                      \
        INTEGER((U)((a & b) | (~a & c)));                               \
        INTEGER((U)(~(a ^ b) | ~c));                                    \
        INTEGER(MIN(MIN(a, b), c));                                     \
        INTEGER(MAX(MIN(sa, sb), MIN(MAX(sa, sb), sc)));                \
        INTEGER(__builtin_elementwise_add_sat(a, b));                   \
        INTEGER(__builtin_elementwise_sub_sat(sa, sb));                 \
        INTEGER((a < b) + 2 * (sa <= sc) + 4 * (b == c));               \
        INTEGER(__builtin_popcountg(a) + (__builtin_clzg(b, 99) << 8) + \
                (__builtin_ctzg(c, 99) << 16));                         \
        INTEGER(__builtin_elementwise_bitreverse(a));                   \
        FLOAT(a);                                                       \
        DOUBLE(sa);                                                     \
    } while (0)

INLINE struct result *integers(struct result *out, uint64_t x, uint64_t y, uint64_t z)
{
    INTEGERS(uint16_t, int16_t, 16);
    INTEGERS(uint32_t, int32_t, 32);
    INTEGERS(uint64_t, int64_t, 64);
    INTEGER((unsigned __int128)x * y >> 64);
    INTEGER((int64_t)(int32_t)x * (int32_t)y + z);
    INTEGER((x & 0xffffff) * (y & 0xffffff));
    INTEGER((int32_t)x >> 8 ^ (int8_t)(y >> 8) * (int16_t)(z >> 16));
    INTEGER(__builtin_rotateleft32(x, y));
    INTEGER(__builtin_bswap64(x));
    const uint32_t a = x, b = y;
    INTEGER(AS(uint32_t, AS(uchar4, a).wxxz + AS(uchar4, b)));
    INTEGER(AS(uint32_t, AS(ushort2, a).yx *AS(ushort2, b) + 7));
    INTEGER(AS(uint32_t, MAX(AS(short2, a), AS(short2, b).yy) >> (short2){3, 5}));
    uint16 table = (uint16){1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16} * a;
    table[y % 16] = z;
    INTEGER(table[z % 16]);
    return out;
}

#define REALS(T, CHECK, bits, f)                                                     \
    do {                                                                             \
        const T a = AS(T, (bits)x), b = AS(T, (bits)y), c = AS(T, (bits)z);          \
        CHECK(a + b);                                                                \
        CHECK(-a * __builtin_elementwise_abs(b));                                    \
        CHECK(a / b);                                                                \
        CHECK(__builtin_elementwise_sqrt(a));                                        \
        CHECK(__builtin_elementwise_floor(a));                                       \
        CHECK(__builtin_elementwise_ceil(b));                                        \
        CHECK(__builtin_elementwise_trunc(c));                                       \
        CHECK(__builtin_elementwise_roundeven(a));                                   \
        CHECK(__builtin_elementwise_minimum(a, b));                                  \
        CHECK(__builtin_elementwise_maximumnum(a, b) + 0);                           \
        CHECK(__builtin_ldexp##f(a, (int8_t)y));                                     \
        INTEGER((a < b) + 2 * !(a >= c) + 4 * (b != c) + 8 * __builtin_isnormal(a)); \
        INTEGER(a > -2e9 && a < 2e9 ? (int32_t)a : 0);                               \
        INTEGER(a >= 0 && a < 1e19 ? (uint64_t)a : 0);                               \
        HALF(a);                                                                     \
        FLOAT(b);                                                                    \
        DOUBLE(c);                                                                   \
    } while (0)

INLINE struct result *reals(struct result *out, uint64_t x, uint64_t y, uint64_t z)
{
    REALS(half, HALF, uint16_t, f);
    REALS(float, FLOAT, uint32_t, f);
    REALS(double, DOUBLE, uint64_t, );
    const half2 a = AS(half2, (uint32_t)x), b = AS(half2, (uint32_t)y);
    PAIR(HALF, a.yx * -b);
    PAIR(HALF, a + (half)2);
    PAIR(FLOAT, AS(float2, x).yx * AS(float2, y));
    PAIR(FLOAT, AS(float2, x) - 4);
    FLOAT(__builtin_fmaf(a.y, -b.x, AS(float2, z).x));
    FLOAT(__builtin_fmaf(AS(float2, x).x, AS(float2, y).x, 3.25f));
    DOUBLE(__builtin_fma(AS(double, x), AS(double, y), AS(double, z)));
    return out;
}

/* Recursion and a private array, through a generic pointer. */
static __attribute__((noinline)) uint32_t descend(const uint8_t *bytes, uint32_t depth)
{
    uint8_t copy[12];
    for (uint32_t i = 0; i < sizeof copy; i++)
        copy[(i + bytes[0]) % sizeof copy] = bytes[i] * 3 + depth;
    return depth ? descend(copy, depth - 1) * 31 + copy[depth] : bytes[5];
}

INLINE void compute(struct result *out, uint32_t index)
{
    const uint64_t inputs[] = {input(3 * index), input(3 * index + 1), input(3 * index + 2)};
    out = integers(out, inputs[0], inputs[1], inputs[2]);
    out = reals(out, inputs[0], inputs[1], inputs[2]);
    INTEGER(descend((const uint8_t *)inputs, index % 4));
}

#ifdef __AMDGCN__
__attribute__((amdgpu_kernel)) void divergent(struct result *results)
{
    uint32_t index = __builtin_amdgcn_workgroup_id_x() * 128 + __builtin_amdgcn_workitem_id_x();
    compute(results + index * MAX_RESULTS, index);
}

__attribute__((amdgpu_kernel)) void uniform(struct result *results)
{
    uint32_t index = __builtin_amdgcn_workgroup_id_x();
    compute(results + index * MAX_RESULTS, index);
}
#else
#include <inttypes.h>
#include <stdio.h>

int main(void)
{
    int wrong = 0;
    for (uint32_t index = 0; index < CASES; index++) {
        struct result got[MAX_RESULTS], expected[MAX_RESULTS] = {0};
        if (fread(got, sizeof got, 1, stdin) != 1)
            return 1;
        compute(expected, index);
        for (int i = 0; i < MAX_RESULTS; i++)
            if ((got[i].value != expected[i].value || got[i].line != expected[i].line) &&
                wrong++ < 5)
                printf("result %d, line %" PRIu64 ", of %" PRIx64 " %" PRIx64 " %" PRIx64
                       ": %" PRIx64 ", not %" PRIx64 "\n",
                       i, expected[i].line, input(3 * index), input(3 * index + 1),
                       input(3 * index + 2), got[i].value, expected[i].value);
    }
    return wrong != 0;
}
#endif
