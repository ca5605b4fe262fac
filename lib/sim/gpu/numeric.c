#include "sim/gpu/numeric.h"

static const struct {
    int mantissa_bits, bias;
    uint8_t largest, overflow, nan;
} fp8_formats[] = {
    [FP8] = {3, 7, 0x7e, 0x7f, 0x7f},
    [BF8] = {2, 15, 0x7b, 0x7c, 0x7e},
    [FP8_FNUZ] = {3, 8, 0x7f, 0x80, 0x80},
    [BF8_FNUZ] = {2, 16, 0x7f, 0x80, 0x80},
};

float fp8_value(uint8_t bits, enum fp8_format format)
{
    if (format == BF8)
        return as_f16(bits << 8);
    if (format == FP8 ? (bits & 0x7f) == 0x7f : bits == 0x80)
        return -NAN;
    /* Read as an f32 with the same denormals, then correct the bias. */
    float unscaled =
        as_f32((bits & 0x80u) << 24 | (bits & 0x7f) << (23 - fp8_formats[format].mantissa_bits));
    return unscaled * as_f32((254 - fp8_formats[format].bias) << 23);
}

uint8_t fp8_bits(float value, enum fp8_format format)
{
    int mantissa_bits = fp8_formats[format].mantissa_bits, least = 1 - fp8_formats[format].bias;
    uint8_t sign = signbit(value) ? 0x80 : 0;
    if (!isfinite(value))
        return sign | (isnan(value) ? fp8_formats[format].nan : fp8_formats[format].overflow);
    int exponent = fabsf(value) < ldexpf(1, least) ? least : ilogbf(value);
    int code = ((exponent - least) << mantissa_bits) +
               (int)roundevenf(ldexpf(fabsf(value), mantissa_bits - exponent));
    if (code > fp8_formats[format].largest)
        return sign | fp8_formats[format].overflow;
    return code || format < FP8_FNUZ ? sign | code : 0;
}

uint32_t f16_bits_toward_zero(float value)
{
    uint32_t bits = f16_bits(value);
    return bits - (fabsf(as_f16(bits)) > fabsf(value));
}

double sine_of_turns(double turns, int quarters)
{
    if (turns == 0 && !quarters)
        return turns;
    double phase = turns - roundeven(turns) + quarters * 0.25;
    /* Folded to a quarter turn, so that the zeros are exact. */
    if (fabs(phase) > 0.25)
        phase = copysign(0.5, phase) - phase;
    return sin(2 * M_PI * phase);
}

double two_over_pi_segment(double value, unsigned segment)
{
    static const uint64_t fraction[] = {
        0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
        0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
        0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
        0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
        0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};
    int exponent = f64_bits(value) >> 52 & 0x7ff;
    int shift = (int)(segment & 31) * 53 + (exponent > 1077 ? exponent - 1077 : 0);
    uint64_t digits = 0;
    for (int bit = shift; bit < shift + 53; bit++)
        digits = digits << 1 |
                 (bit < (int)sizeof fraction * 8 && fraction[bit / 64] >> (63 - bit % 64) & 1);
    return ldexp(digits, -53 - shift + (exponent >= 1968 ? 128 : 0));
}
