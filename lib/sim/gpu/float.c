/* The vector ALU's float operations. The host's rounding mode is the instruction's. */
#include "sim/gpu/division.h"
#include "sim/gpu/lanes.h"

#define MIN(a, b, bits) float_select(a, b, bits, false, ieee)
#define MAX(a, b, bits) float_select(a, b, bits, true, ieee)
#define MINIMUM(a, b, bits) select_or_nan(a, b, bits, false)
#define MAXIMUM(a, b, bits) select_or_nan(a, b, bits, true)
#define DOT2(value) ((double)value(a) * value(b) + (double)value(a >> 16) * value(b >> 16))

/* Before gfx10 the domain is 256 turns each way, which the immediate says. */
#define SINE(quarters) \
    (immediate && isfinite(a) && fabsf(a) > 256 ? (quarters) : sine_of_turns(a, quarters))

static inline uint64_t select_or_nan(uint64_t a, uint64_t b, unsigned bits, bool greater)
{
    uint64_t nan = (float_is_nan(a, bits) ? a : b) | float_quiet_bit(bits);
    return float_is_nan(a, bits) || float_is_nan(b, bits)
               ? nan
               : float_select(a, b, bits, greater, false);
}

static inline uint64_t median(uint64_t a, uint64_t b, uint64_t c, unsigned bits, bool ieee)
{
    if (float_is_nan(a, bits) || float_is_nan(b, bits) || float_is_nan(c, bits))
        return MIN(MIN(a, b, bits), c, bits);
    return MAX(MIN(a, b, bits), MIN(MAX(a, b, bits), c, bits), bits);
}

/* Signalling NaN, quiet NaN, then -infinity, -normal, -denormal, -0 and their mirror images. */
static inline unsigned class_of(uint64_t value, unsigned bits)
{
    uint64_t magnitude = value & ~float_sign(bits), infinity = float_infinity(bits);
    unsigned size = (magnitude != 0) + ((magnitude & infinity) != 0) + (magnitude == infinity);
    if (magnitude > infinity)
        return !float_is_signalling(value, bits);
    return magnitude == value ? 6 + size : 5 - size;
}

static inline float flushed(float value)
{
    return as_f32(float_flush(f32_bits(value), 32));
}

/* The hardware's f64 reciprocals and roots are first guesses, up to 2^29 ulp off. */
static inline double estimate(double value)
{
    return as_f64(f64_bits(value) & ~low_bits(27));
}

static inline double below_one(double value, unsigned bits)
{
    double limit = 1 - (bits == 16 ? 0x1p-11 : bits == 32 ? 0x1p-24 : 0x1p-53);
    return value > limit ? limit : value;
}

static inline double power_of_two(int32_t exponent, int32_t limit)
{
    return as_f64((uint64_t)(1023 + clamp_integer(exponent, -limit, limit)) << 52);
}

static inline int exponent_of(double value)
{
    return isfinite(value) && value != 0 ? ilogb(value) + 1 : 0;
}

/* Compilers convert unsigned integers by a subtraction, which rounding down makes -0 of. */
static inline float from_unsigned(uint32_t value)
{
    return fmaf((int32_t)(value >> 16), 0x1p16f, (int32_t)(value & 0xffff));
}

static inline double within(double value, double low, double high)
{
    return isnan(value) ? 0 : value < low ? low : value > high ? high : value;
}

static inline int32_t to_i32(double value)
{
    return within(value, INT32_MIN, INT32_MAX);
}

static inline uint32_t normalised(float value, double low, double scale)
{
    return (uint16_t)(int32_t)rint(within(value, low, 1) * scale);
}

static double fp8_dot(uint32_t a, uint32_t b, unsigned formats)
{
    double sum = 0;
    for (unsigned shift = 0; shift < 32; shift += 8)
        sum += fp8_value(a >> shift, formats & 3) * fp8_value(b >> shift, formats >> 2);
    return sum;
}

#define OP(id, names, D, A, B, C, flags, result) LANE_LOOP(loop_##id, D, A, B, C, flags, result)
#include "sim/gpu/float.def"
#undef OP

const struct operation float_operations[] = {
#define OP(id, names, D, A, B, C, flags, result) {names, loop_##id, NULL, {D, A, B, C}, flags},
#include "sim/gpu/float.def" // NOLINT(readability-duplicate-include)
    {0}};
