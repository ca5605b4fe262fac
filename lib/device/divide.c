/* Divisions whose expansions are long. */
#include "device/device.h"

/* A third as long as LLVM's. The hardware's reciprocal has 22 good bits; one Newton step, aimed
 * low, leaves it too small by 2^-41 to 2^-39. So the first estimate lacks less than 2^26, and the
 * second at most 1. */
INLINE uint64_t quotient(uint64_t a, uint64_t b)
{
    double rough = __builtin_amdgcn_rcp((double)b);
    double inverse = __builtin_fma(__builtin_fma(-(double)b, rough, 1 - 0x1p-40), rough, rough);
    uint64_t most = (uint64_t)((double)a * inverse), rest = a - most * b;
    uint32_t more = (uint32_t)((double)rest * inverse);
    return most + (more + (rest - more * b >= b));
}

/* Dividing by zero gives a poisoned value, which lowering does not use. */
uint64_t divide_unsigned(uint64_t a, uint64_t b)
{
    return quotient(a, b);
}

uint64_t divide_signed(uint64_t a, uint64_t b)
{
    uint64_t a_sign = -(a >> 63), b_sign = -(b >> 63), sign = a_sign ^ b_sign;
    return (quotient((a + a_sign) ^ a_sign, (b + b_sign) ^ b_sign) ^ sign) - sign;
}

INLINE double magnitude_step(double x, int step)
{
    return __builtin_bit_cast(double, __builtin_bit_cast(int64_t, x) + step);
}

/* `excess` has the sign of |exact| - |nearest|. `direction` is -1, 0 or 1: down, to zero or up. */
INLINE double redirect(double nearest, double excess, int direction)
{
    bool outward = direction == (__builtin_signbit(nearest) ? -1 : 1);
    return magnitude_step(nearest, outward ? excess > 0 : -(excess < 0));
}

INLINE bool is_ordinary(double x)
{
    return x != 0 && __builtin_isfinite(x);
}

/* The remainder is taken between the significands, where it cannot underflow. */
double divide_directed(double a, double b, int direction)
{
    double nearest = a / b;
    if (!is_ordinary(a) || !is_ordinary(b))
        return nearest;
    double scaled = __builtin_amdgcn_ldexp(
        __builtin_fabs(nearest), __builtin_amdgcn_frexp_exp(b) - __builtin_amdgcn_frexp_exp(a));
    double excess = __builtin_fma(-scaled, __builtin_fabs(__builtin_amdgcn_frexp_mant(b)),
                                  __builtin_fabs(__builtin_amdgcn_frexp_mant(a)));
    return redirect(nearest, excess, direction);
}

double divide_directed_root(double x, int direction)
{
    double nearest = __builtin_sqrt(x);
    if (!is_ordinary(nearest))
        return nearest;
    double root = __builtin_amdgcn_frexp_mant(nearest);
    double excess = __builtin_fma(
        -root, root, __builtin_amdgcn_ldexp(x, -2 * __builtin_amdgcn_frexp_exp(nearest)));
    return redirect(nearest, excess, direction);
}
