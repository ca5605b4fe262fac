/* Rounding to a narrower float. Directed rounding takes the nearest value and steps back if that
 * went the wrong way, so it needs no mode. */
#include "lower/float.h"

value bf16_to_f32(struct lowering *l, value bits)
{
    return ir_as(l, ir_shli(l, ir_zext(l, bits, l->i32), 16), l->f32);
}

static value is_negative(struct lowering *l, value x)
{
    return ir_slti(l, ir_bits(l, x), 0);
}

/* Whether the rounding takes an inexact x away from zero. */
static value rounds_outward(struct lowering *l, value x, enum word rounding)
{
    return rounding == W_rz   ? ir_bool(l, false)
           : rounding == W_rm ? is_negative(l, x)
                              : ir_not(l, is_negative(l, x));
}

/* The bits of the neighbour towards zero, and whether anything was lost. `back` is `nearest` in
 * the type of x. Magnitudes are compared as integers, which no mode flushes. */
static value truncated(struct lowering *l, value x, value nearest, value back, value *inexact)
{
    value magnitude = ir_bits(l, float_abs(l, x)), reached = ir_bits(l, float_abs(l, back));
    value is_number = ir_not(l, float_is_nan(l, x)), bits = ir_bits(l, nearest);
    *inexact = ir_and(l, ir_ne(l, reached, magnitude), is_number);
    return ir_sub(
        l, bits, ir_zext(l, ir_and(l, ir_ugt(l, reached, magnitude), is_number), LLVMTypeOf(bits)));
}

static value redirect(struct lowering *l, value x, value nearest, value back, enum word rounding)
{
    value inexact, bits = truncated(l, x, nearest, back, &inexact);
    value step = ir_zext(l, ir_and(l, inexact, rounds_outward(l, x, rounding)), LLVMTypeOf(bits));
    return ir_as(l, ir_add(l, bits, step), LLVMTypeOf(nearest));
}

/* A sticky last bit makes a second rounding come out as a single one would. */
static value f64_to_odd_f32(struct lowering *l, value x)
{
    value inexact, nearest = f64_to_f32(l, x),
                   bits = truncated(l, x, nearest, f32_to_f64(l, nearest), &inexact);
    return ir_as(l, ir_or(l, bits, ir_zext(l, inexact, l->i32)), l->f32);
}

static value f32_to_bf16(struct lowering *l, value x, enum word rounding)
{
    value bits = ir_bits(l, x);
    value bias = is_directed(rounding)
                     ? ir_select(l, rounds_outward(l, x, rounding), ir_i32(l, 0xffff), ir_i32(l, 0))
                     : ir_addi(l, ir_andi(l, ir_lshri(l, bits, 16), 1), 0x7fff);
    value rounded = ir_select(l, float_is_nan(l, x), ir_i32(l, 0x7fff0000), ir_add(l, bits, bias));
    return ir_trunc(l, ir_lshri(l, rounded, 16), l->i16);
}

value float_narrow(struct lowering *l, value x, enum word type, enum word rounding)
{
    if (type == W_f32) {
        value nearest = f64_to_f32(l, x);
        return is_directed(rounding) ? redirect(l, x, nearest, f32_to_f64(l, nearest), rounding)
                                     : nearest;
    }
    if (LLVMTypeOf(x) == l->f64)
        x = f64_to_odd_f32(l, x);
    if (type == W_bf16)
        return f32_to_bf16(l, x, rounding);
    value nearest = ir_fcast(l, x, l->f16);
    return is_directed(rounding) ? redirect(l, x, nearest, ir_fcast(l, nearest, l->f32), rounding)
                                 : nearest;
}
