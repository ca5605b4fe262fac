/* The vector ALU's integer operations. */
#include "sim/gpu/lanes.h"

#include <sys/param.h>

/* Written out, because an inner loop would keep the lane loop from being vectorised. */
#define FOR_4(join, function, ...)                                                        \
    (function(0, __VA_ARGS__) join function(1, __VA_ARGS__) join function(2, __VA_ARGS__) \
         join function(3, __VA_ARGS__))

/* Bits 0 and 1 of `signs` say whether the elements of `a` and of `b` are signed. */
#define DOT4(signs) FOR_4(+, product, a, b, 8, signs)
#define DOT8(signs) \
    (FOR_4(+, product, a, b, 4, signs) + FOR_4(+, product, a >> 16, b >> 16, 4, signs))

static inline uint32_t ones(uint32_t count)
{
    return (1u << (count & 31)) - 1;
}

static inline int32_t signed_field(uint32_t value, unsigned first, unsigned width)
{
    return (int32_t)(value << (32 - first - width)) >> (32 - width);
}

static inline int64_t u24(uint32_t value)
{
    return value & 0xffffff;
}

static inline int64_t i24(uint32_t value)
{
    return signed_field(value, 0, 24);
}

static inline int64_t saturate(int64_t value, enum type type)
{
    int64_t span = INT64_C(1) << type_bits(type), low = type == I16 || type == I32 ? -span / 2 : 0;
    return clamp_integer(value, low, low + span - 1);
}

static inline uint64_t add_65_bits(int64_t a, int64_t b, uint32_t *top)
{
    uint64_t sum = (uint64_t)a + b;
    *top = (a < 0) ^ (b < 0) ^ (sum < (uint64_t)a);
    return sum;
}

static inline uint32_t truth_rows(unsigned ab, uint32_t a, uint32_t b, uint32_t c, uint32_t table)
{
    uint32_t rows = table >> 2 * ab;
    return (ab & 2 ? a : ~a) & (ab & 1 ? b : ~b) & ((rows & 2 ? c : 0) | (rows & 1 ? ~c : 0));
}

static inline uint32_t truth_table(uint32_t a, uint32_t b, uint32_t c, uint32_t table)
{
    return FOR_4(|, truth_rows, a, b, c, table);
}

static inline uint32_t byte(uint32_t value, unsigned index)
{
    return value >> 8 * index & 0xff;
}

static inline uint32_t pick_byte(unsigned index, uint32_t high, uint32_t low, uint32_t selectors)
{
    uint32_t selector = byte(selectors, index);
    uint32_t plain = byte(selector & 4 ? high : low, selector & 3);
    uint32_t sign = (selector & 2 ? high : low) >> (selector & 1 ? 31 : 15) & 1 ? 0xff : 0;
    return (selector < 8 ? plain : selector < 12 ? sign : selector == 12 ? 0 : 0xff) << 8 * index;
}

static inline uint32_t average_byte(unsigned index, uint32_t a, uint32_t b, uint32_t rounding)
{
    return (byte(a, index) + byte(b, index) + (byte(rounding, index) & 1)) >> 1 << 8 * index;
}

static inline uint32_t distance(uint32_t a, uint32_t b)
{
    return a > b ? a - b : b - a;
}

static inline uint32_t byte_distance(unsigned index, uint32_t a, uint32_t b, bool masked)
{
    return masked && !byte(b, index) ? 0 : distance(byte(a, index), byte(b, index));
}

static inline int32_t product(unsigned index, uint32_t a, uint32_t b, unsigned width,
                              unsigned signs)
{
    return (signed_field(a, index * width, width) & (signs & 1 ? -1 : (int32_t)ones(width))) *
           (signed_field(b, index * width, width) & (signs & 2 ? -1 : (int32_t)ones(width)));
}

#define OP(id, names, D, A, B, C, flags, result) LANE_LOOP(loop_##id, D, A, B, C, flags, result)
#define EXACT(id, names, D, A, B, C, flags, result) \
    LANE_LOOP(loop_##id, D, A, B, C, flags, result) \
    LANE_LOOP(saturating_##id, D, A, B, C, flags, saturate(result, D))
#include "sim/gpu/integer.def"
#undef OP
#undef EXACT

const struct operation integer_operations[] = {
#define OP(id, names, D, A, B, C, flags, result) {names, loop_##id, NULL, {D, A, B, C}, flags},
#define EXACT(id, names, D, A, B, C, flags, result) \
    {names, loop_##id, saturating_##id, {D, A, B, C}, flags},
#include "sim/gpu/integer.def" // NOLINT(readability-duplicate-include)
    {0}};
