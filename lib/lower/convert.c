/* cvt (PTX ISA 9.7.9.21). */
#include "lower/float.h"

static value integer_to_integer(struct lowering *l, const struct insn *insn, value x)
{
    enum word to = insn->opcode->types[0], from = insn->opcode->types[1];
    if (has(insn, W_sat)) {
        x = type_bits(to) > type_bits(from) ? ir_resize(l, x, type_of(l, to), type_is_signed(from))
                                            : x;
        x = type_bits(to) > type_bits(from) && !type_is_signed(from)
                ? x
                : clamp_to_type(l, x, type_is_signed(from), to);
    }
    return ir_resize(l, x, type_of(l, to), type_is_signed(from));
}

static value nearest_float(struct lowering *l, value x, bool is_signed, LLVMTypeRef type)
{
    return LLVMBuildCast(l->builder, is_signed ? LLVMSIToFP : LLVMUIToFP, x, type, "");
}

/* An f64 that rounds to any narrower float as the integer does: low bits that do not fit stick. */
static value long_to_odd_f64(struct lowering *l, value x, bool is_signed)
{
    value fits =
        is_signed ? ir_ulti(l, ir_addi(l, x, 1ULL << 53), 1ULL << 54) : ir_ulti(l, x, 1ULL << 53);
    value sticky = ir_andi(l, ir_or(l, x, ir_addi(l, ir_andi(l, x, 0x7ff), 0x7ff)), ~0x7ffULL);
    return nearest_float(l, ir_select(l, fits, x, sticky), is_signed, l->f64);
}

static value integer_to_float(struct lowering *l, value x, enum word from, struct float_mode to)
{
    bool is_signed = type_is_signed(from);
    unsigned bits = type_bits(from), exact_bits = to.type == W_f64 ? 32 : to.type == W_f32 ? 16 : 0;
    if (exact_bits && (bits <= exact_bits || !is_directed(to.rounding)))
        return nearest_float(l, x, is_signed, type_of(l, to.type));
    if (to.type == W_f64) {
        value high = nearest_float(l, ir_trunc(l, ir_lshri(l, x, 32), l->i32), is_signed, l->f64);
        value low = nearest_float(l, ir_trunc(l, x, l->i32), false, l->f64);
        return float_arithmetic(l, OP_FMA, to, (value[]){high, ir_real(l->f64, 0x1p32), low});
    }
    if (to.type == W_f16 && bits <= 16 && !is_directed(to.rounding))
        return nearest_float(l, x, is_signed, l->f16);
    /* What f32 cannot hold exactly is far beyond f16 anyway. */
    value wide = bits <= 16 || to.type == W_f16 ? nearest_float(l, x, is_signed, l->f32)
                 : bits == 32                   ? nearest_float(l, x, is_signed, l->f64)
                                                : long_to_odd_f64(l, x, is_signed);
    return float_narrow(l, wide, to.type, to.rounding);
}

/* As f32 or f64. Despite the manual, .ftz does nothing on the way to f16. */
static value widen_source(struct lowering *l, const struct insn *insn, value x)
{
    enum word from = insn->opcode->types[1];
    x = from == W_bf16 ? bf16_to_f32(l, x) : from == W_f16 ? ir_fcast(l, x, l->f32) : x;
    bool flushes = from != W_f16 && from != W_f64 && insn->opcode->types[0] != W_f16;
    return flushes && has(insn, W_ftz) ? float_flush(l, x) : x;
}

static bool would_lose_subnormals(const struct lowering *l, const struct insn *insn, value x)
{
    return l->flushes_f32 && LLVMTypeOf(x) == l->f32 && !has(insn, W_ftz) &&
           insn->opcode->types[1] != W_f16;
}

static value round_to_integral(struct lowering *l, const struct insn *insn, value x)
{
    static const char *const names[] = {"llvm.roundeven", "llvm.trunc", "llvm.floor", "llvm.ceil"};
    enum word rounding = opcode_find(insn->opcode, W_rni, W_rpi);
    if (rounding >= W_rmi &&
        would_lose_subnormals(l, insn, x)) /* any small normal number rounds alike */
        x = ir_select(l, float_is(l, x, CLASS_SUBNORMAL),
                      ir_call(l, "llvm.copysign", l->f32, ir_real(l->f32, 0.25), x), x);
    return rounding ? ir_call(l, names[rounding - W_rni], LLVMTypeOf(x), x) : x;
}

/* NaN gives 0, but the top bit alone if either type has 64 bits. */

/* The hardware's conversion to a word saturates, and makes a NaN zero. LLVM 22 would check that
 * again in six instructions. Its plain cast is undefined there, so it must see neither side. */
static value saturating_cast(struct lowering *l, value x, LLVMTypeRef type, bool is_signed)
{
    if (type == l->i64 || LLVMIsConstant(x))
        return ir_call2(l, is_signed ? "llvm.fptosi.sat" : "llvm.fptoui.sat", type, LLVMTypeOf(x),
                        x);
    value word = LLVMBuildCast(l->builder, is_signed ? LLVMFPToSI : LLVMFPToUI,
                               ir_opaque(l, x, "=v,0"), type, "");
    return ir_opaque(l, word, "=v,0");
}

static value float_to_integer(struct lowering *l, const struct insn *insn, value x)
{
    enum word to = insn->opcode->types[0];
    unsigned bits = type_bits(to);
    bool is_signed = type_is_signed(to);
    x = widen_source(l, insn, x);
    x = has(insn, W_rzi) ? x : round_to_integral(l, insn, x);
    value result = saturating_cast(l, x, bits == 64 ? l->i64 : l->i32, is_signed);
    result = ir_trunc(l, clamp_to_type(l, result, is_signed, to), type_of(l, to));
    if (bits == 64 || LLVMTypeOf(x) == l->f64)
        result = ir_select(l, float_is_nan(l, x), ir_like(result, 1ULL << (bits - 1)), result);
    return result;
}

static value finish_half(struct lowering *l, const struct insn *insn, value half, enum word type)
{
    if (has(insn, W_satfinite)) {
        value bits = ir_bits(l, half);
        value is_infinite = ir_eqi(l, ir_andi(l, bits, 0x7fff), type == W_bf16 ? 0x7f80 : 0x7c00);
        half = ir_sub(l, bits, ir_zext(l, is_infinite, l->i16));
    }
    return has(insn, W_relu) ? half_relu(l, ir_bits(l, half), type) : half;
}

static value float_to_float(struct lowering *l, const struct insn *insn, value x, enum word to)
{
    enum word rounding = opcode_find(insn->opcode, W_rn, W_rp);
    x = round_to_integral(l, insn, widen_source(l, insn, x));
    if (has(insn, W_sat) && to == W_f32 && would_lose_subnormals(l, insn, x))
        x = f32_to_f64(l, x);
    if (to == W_f64 && LLVMTypeOf(x) == l->f32)
        x = would_lose_subnormals(l, insn, x) ? f32_to_f64(l, x) : ir_fcast(l, x, l->f64);
    if (has(insn, W_sat) && type_bits(to) > 16)
        x = float_saturate(l, x);
    if (LLVMTypeOf(x) == type_of(l, to))
        return x;
    x = float_narrow(l, x, to, rounding);
    if (to == W_f32)
        return has(insn, W_ftz) ? float_flush(l, x) : x;
    return has(insn, W_sat) ? float_saturate(l, x) : finish_half(l, insn, x, to);
}

static value f32_to_tf32(struct lowering *l, const struct insn *insn, value x)
{
    value bits = ir_bits(l, x);
    value bias = has(insn, W_rn) ? ir_addi(l, ir_andi(l, ir_lshri(l, bits, 13), 1), 0xfff)
                                 : ir_i32(l, has(insn, W_rna) ? 0x1000 : 0);
    value is_nan = float_is_nan(l, x);
    value rounded = ir_andi(l, ir_select(l, is_nan, bits, ir_add(l, bits, bias)), ~0x1fffU);
    if (has(insn, W_satfinite))
        rounded = ir_select(l, ir_ulti(l, ir_andi(l, rounded, INT32_MAX), 0x7f800000), rounded,
                            ir_subi(l, rounded, 0x2000));
    if (has(insn, W_relu))
        rounded = integer_extreme(l, true, true, rounded, ir_i32(l, 0));
    /* .rna only cuts a NaN short. */
    return has(insn, W_rna) ? rounded : ir_select(l, is_nan, ir_i32(l, 0x7fffe000), rounded);
}

static value to_float8(struct lowering *l, const struct insn *insn, const value *in)
{
    value bytes[2];
    for (unsigned i = 0; i < 2; i++) {
        value x = in[2] ? in[2 - i] : ir_fcast(l, ir_element(l, in[1], i), l->f32);
        bytes[i] = call_helper(l, "float8_encode", x,
                               ir_i32(l, insn->opcode->types[0] == W_e4m3x2 ? 3 : 2),
                               ir_bool(l, has(insn, W_relu)));
    }
    return ir_trunc(l, ir_or(l, bytes[0], ir_shli(l, bytes[1], 8)), l->i16);
}

/* e5m2 is the top of an f16. e4m3 has one exponent bit less, and no infinity. */
value float8_widen(struct lowering *l, bool is_e4m3, value x)
{
    LLVMTypeRef halves = type_of(l, W_f16x2);
    value bits = ir_pair(l, ir_shli(l, x, 8), ir_andi(l, x, 0xff00));
    if (is_e4m3) {
        value shifted = ir_as(l, ir_andi(l, ir_ashri(l, bits, 1), 0xbf80), halves);
        value scaled = ir_bits(l, LLVMBuildFMul(l->builder, shifted, ir_real(halves, 256), ""));
        bits = ir_select(l, ir_eqi(l, ir_andi(l, bits, 0x7f00), 0x7f00), ir_like(bits, 0x7fff),
                         scaled);
    }
    return bits;
}

static value from_float8(struct lowering *l, const struct insn *insn, value x)
{
    value bits = float8_widen(l, insn->opcode->types[1] == W_e4m3x2, x);
    return has(insn, W_relu) ? half_relu(l, bits, W_f16) : bits;
}

value lower_cvt(struct lowering *l, const struct insn *insn, const value *in)
{
    enum word to = insn->opcode->types[0], from = insn->opcode->types[1];
    if (type_is_integer(to))
        return type_is_integer(from) ? integer_to_integer(l, insn, in[1])
                                     : float_to_integer(l, insn, in[1]);
    if (type_is_integer(from)) {
        value result = integer_to_float(l, in[1], from, mode_of(insn, to));
        return has(insn, W_sat) ? float_saturate(l, result) : result;
    }
    if (to == W_tf32)
        return f32_to_tf32(l, insn, in[1]);
    if (!type_is_float(to))
        return to_float8(l, insn, in);
    if (!type_is_float(from))
        return from_float8(l, insn, in[1]);
    if (!in[2])
        return float_to_float(l, insn, in[1], to);
    enum word half = is_bf16(to) ? W_bf16 : W_f16;
    return ir_pair(l, float_to_float(l, insn, in[2], half), float_to_float(l, insn, in[1], half));
}

value lower_cvt_pack(struct lowering *l, const struct insn *insn, const value *in)
{
    enum word type = insn->opcode->types[0];
    value packed = in[3] ? in[3] : ir_i32(l, 0);
    for (int i = 1; i <= 2; i++) {
        value field = ir_andi(l, clamp_to_type(l, in[i], true, type), (1U << type_bits(type)) - 1);
        packed = ir_or(l, ir_shli(l, packed, type_bits(type)), field);
    }
    return packed;
}
