/* The steps of the division macro, on f16, f32 or f64 values by their width. */
#pragma once

#include "sim/gpu/numeric.h"

#include <float.h>

/* Inlined, so that the lane loops vectorise. */
#define STEP static inline __attribute__((always_inline)) double

static inline int biased_exponent(double value, unsigned bits)
{
    return bits == 64 ? f64_bits(value) >> 52 & 0x7ff : f32_bits(value) >> 23 & 0xff;
}

STEP division_scale(double value, double denominator, double numerator, unsigned bits,
                    uint32_t *rescale)
{
    const bool wide = bits == 64;
    const double least = wide ? DBL_MIN : FLT_MIN, step = wide ? 0x1p128 : 0x1p64;
    *rescale = false;
    if (numerator == 0 || denominator == 0)
        return NAN;
    if (biased_exponent(numerator, bits) - biased_exponent(denominator, bits) >=
        (wide ? 768 : 96)) {
        *rescale = true;
        return value == denominator ? value * step : value;
    }
    if (fabs(denominator) < least)
        return value * step;
    *rescale = fabs(numerator) / least < fabs(denominator); /* the quotient is denormal */
    if (fabs(denominator) > 1 / least)
        return !*rescale || value == denominator ? value / step : value;
    if (*rescale)
        return value == numerator ? value * step : value;
    return biased_exponent(numerator, bits) <= (wide ? 53 : 23) ? value * step : value;
}

/* `c` is the quotient so far. Its size tells which way division_scale moved it. */
STEP division_fma(double a, double b, double c, unsigned bits, bool rescale)
{
    const double step = bits == 64 ? 0x1p128 : 0x1p64, sum = fma(a, b, c);
    if (!rescale)
        return bits == 64 ? sum : fmaf(a, b, c);
    if (fabs(c) >= 1)
        return (bits == 64 ? sum : fmaf(a, b, c)) * step;
    if (bits == 32 || fabs(sum) >= DBL_MIN * step)
        return sum / step;
    /* A denormal result is rounded once: beside `anchor`, doubles have the spacing it will have. */
    double anchor = copysign(DBL_MIN * step, sum), coarse = c + anchor;
    return (coarse + fma(a, b, c - (coarse - anchor)) - anchor) / step;
}

STEP division_fixup(double quotient, double denominator, double numerator, unsigned bits)
{
    double sign = !signbit(denominator) == !signbit(numerator) ? 1 : -1;
    if (isnan(numerator) || isnan(denominator))
        return as_f64(f64_bits(isnan(numerator) ? numerator : denominator) | float_quiet_bit(64));
    if ((denominator == 0 && numerator == 0) || (isinf(denominator) && isinf(numerator)))
        return -NAN;
    if (denominator == 0 || isinf(numerator))
        return sign * INFINITY;
    if (isinf(denominator) || numerator == 0)
        return sign * 0;
    int magnitude = biased_exponent(numerator, bits) - biased_exponent(denominator, bits);
    /* Underflow and overflow give what the rounding mode makes of them. */
    if (magnitude < (bits == 64 ? -1075 : -150) || !isfinite(quotient))
        return numerator / denominator;
    return copysign(quotient, sign);
}
