/* Bit patterns and number formats. Branch-free where it counts, so that lane loops vectorise. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define BIT_CAST(from, to, value) \
    (((union {                    \
         from source;             \
         to result;               \
     }){.source = (value)})       \
         .result)

static inline float as_f32(uint32_t bits)
{
    return BIT_CAST(uint32_t, float, bits);
}

static inline uint32_t f32_bits(float value)
{
    return BIT_CAST(float, uint32_t, value);
}

static inline double as_f64(uint64_t bits)
{
    return BIT_CAST(uint64_t, double, bits);
}

static inline uint64_t f64_bits(double value)
{
    return BIT_CAST(double, uint64_t, value);
}

static inline float as_f16(uint16_t bits)
{
    return BIT_CAST(uint16_t, _Float16, bits);
}

/* Rounds as the host's mode says. */
static inline uint32_t f16_bits(float value)
{
    return BIT_CAST(_Float16, uint16_t, (_Float16)value);
}

static inline float as_bf16(uint16_t bits)
{
    return as_f32((uint32_t)bits << 16);
}

/* Rounds to nearest even. */
static inline uint32_t bf16_bits(float value)
{
    uint32_t bits = f32_bits(value);
    return isnan(value) ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

/* Narrows so that a second, coarser rounding gives what a single one would. */
static inline float round_to_odd(double value)
{
    const uint64_t dropped = (1 << 29) - 1, bits = f64_bits(value);
    return as_f64((bits | ((bits & dropped) + dropped)) & ~dropped);
}

static inline uint64_t low_bits(unsigned count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static inline int64_t sign_extend(uint64_t value, unsigned bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline int64_t clamp_integer(int64_t value, int64_t low, int64_t high)
{
    return value < low ? low : value > high ? high : value;
}

static inline uint64_t reverse_bits(uint64_t value, unsigned bits)
{
    value = (value & 0x5555555555555555) << 1 | (value >> 1 & 0x5555555555555555);
    value = (value & 0x3333333333333333) << 2 | (value >> 2 & 0x3333333333333333);
    value = (value & 0x0f0f0f0f0f0f0f0f) << 4 | (value >> 4 & 0x0f0f0f0f0f0f0f0f);
    return __builtin_bswap64(value) >> (64 - bits);
}

/* These three give -1 where there is no such bit. */
static inline int first_one_from_bottom(uint64_t value)
{
    return value ? __builtin_ctzll(value) : -1;
}

static inline int first_one_from_top(uint64_t value, unsigned bits)
{
    return value ? __builtin_clzll(value) - (64 - (int)bits) : -1;
}

static inline int first_non_sign_from_top(int64_t value, unsigned bits)
{
    return first_one_from_top(value < 0 ? ~value : value, bits);
}

/* The IEEE formats by their width, for work on their bits. */
static inline uint64_t float_sign(unsigned bits)
{
    return UINT64_C(1) << (bits - 1);
}

static inline uint64_t float_infinity(unsigned bits)
{
    return bits == 16 ? 0x7c00 : bits == 32 ? 0x7f800000 : 0x7ff0000000000000;
}

static inline uint64_t float_quiet_bit(unsigned bits)
{
    return (float_infinity(bits) & -float_infinity(bits)) >> 1;
}

static inline bool float_is_nan(uint64_t value, unsigned bits)
{
    return (value & (float_sign(bits) - 1)) > float_infinity(bits);
}

static inline bool float_is_signalling(uint64_t value, unsigned bits)
{
    return float_is_nan(value, bits) && !(value & float_quiet_bit(bits));
}

static inline uint64_t float_flush(uint64_t value, unsigned bits)
{
    return value & float_infinity(bits) ? value : value & float_sign(bits);
}

/* Orders numbers as unsigned integers, with -0 below +0. */
static inline uint64_t float_rank(uint64_t value, unsigned bits)
{
    return value ^ (value & float_sign(bits) ? low_bits(bits) : float_sign(bits));
}

/* The minimum or maximum. A number beats a NaN, except a signalling one in IEEE mode. */
static inline uint64_t float_select(uint64_t a, uint64_t b, unsigned bits, bool greater, bool ieee)
{
    uint64_t result = (float_rank(a, bits) > float_rank(b, bits)) == greater ? a : b;
    result = float_is_nan(a, bits) ? b : result;
    result = float_is_nan(b, bits) ? a : result;
    result = ieee && float_is_signalling(b, bits) ? b : result;
    result = ieee && float_is_signalling(a, bits) ? a : result;
    return float_is_nan(result, bits) ? result | float_quiet_bit(bits) : result;
}

/* E4M3 and E5M2: the Open Compute Project's, and gfx942's with no infinity or negative zero. */
enum fp8_format { FP8, BF8, FP8_FNUZ, BF8_FNUZ };

float fp8_value(uint8_t bits, enum fp8_format format);
uint8_t fp8_bits(float value, enum fp8_format format);

uint32_t f16_bits_toward_zero(float value);

/* sin(2 pi (turns + quarters / 4)) */
double sine_of_turns(double turns, int quarters);

/* The 53 bits of 2/pi that are the `segment`th to matter for reducing `value`. */
double two_over_pi_segment(double value, unsigned segment);
