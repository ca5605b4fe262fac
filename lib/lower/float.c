/* Floating-point arithmetic (PTX ISA 9.7.3, 9.7.4). */
#include "lower/float.h"

static unsigned operand_count(enum op op)
{
    return op == OP_FMA ? 3 : 2;
}

static bool is_real(value x, double real)
{
    LLVMBool loses;
    return LLVMIsAConstantFP(x) && LLVMConstRealGetDouble(x, &loses) == real;
}

static value in_kernel_mode(struct lowering *l, enum op op, struct float_mode mode, const value *x)
{
    if (op == OP_FMA)
        return ir_call(l, "llvm.fma", LLVMTypeOf(x[0]), x[0], x[1], x[2]);
    value result = LLVMBuildBinOp(l->builder,
                                  op == OP_ADD   ? LLVMFAdd
                                  : op == OP_SUB ? LLVMFSub
                                                 : LLVMFMul,
                                  x[0], x[1], "");
    if (!mode.rounding && LLVMIsAInstruction(result))
        LLVMSetFastMathFlags(result, LLVMFastMathAllowContract);
    return result;
}

/* LLVM drops x * 1 and x - 0, and the flush with them. */
static bool may_vanish(enum op op, const value *x)
{
    bool has_unit = is_real(x[0], 1) || is_real(x[0], -1) || is_real(x[1], 1) || is_real(x[1], -1);
    return op == OP_MUL   ? has_unit
           : op == OP_FMA ? has_unit && is_real(x[2], 0)
                          : is_real(x[0], 0) || is_real(x[1], 0);
}

static value f32_or_f64_arithmetic(struct lowering *l, enum op op, struct float_mode mode,
                                   const value *operands)
{
    bool is_f32 = mode.type == W_f32;
    if (!is_f32)
        mode.flush = l->flushes_f32;
    if (!is_directed(mode.rounding) && mode.flush == l->flushes_f32) {
        value result = in_kernel_mode(l, op, mode, operands);
        return is_f32 && mode.flush && may_vanish(op, operands) ? float_flush(l, result) : result;
    }
    static const char *const mnemonics[][2] = {
        {"v_add_f64", "v_add_f32"}, {"v_mul_f64", "v_mul_f32"}, {"v_fma_f64", "v_fma_f32"}};
    value x[] = {operands[0],
                 op == OP_SUB ? LLVMBuildFNeg(l->builder, operands[1], "") : operands[1],
                 op == OP_FMA ? operands[2] : NULL};
    return in_own_mode(l, mnemonics[op == OP_FMA ? 2 : op == OP_MUL][is_f32], mode,
                       LLVMTypeOf(x[0]), x, operand_count(op));
}

/* f32 has bits enough that rounding twice does no harm, except after a fused sum. That is rounded
 * to odd: of the results rounded down and up, the one whose last bit is set. */
static value bf16_arithmetic(struct lowering *l, enum op op, const value *operands)
{
    value x[3], result;
    for (unsigned i = 0; i < operand_count(op); i++)
        x[i] = bf16_to_f32(l, operands[i]);
    if (op == OP_FMA && is_real(x[1], 1)) { /* how CUDA's headers add and multiply before sm_90 */
        op = OP_ADD;
        x[1] = x[2];
    } else if (op == OP_FMA && x[2] == ir_real(l->f32, -0.0)) {
        op = OP_MUL;
    }
    if (op == OP_FMA) {
        value down = f32_or_f64_arithmetic(l, op, (struct float_mode){W_f32, W_rm, false}, x);
        value up = f32_or_f64_arithmetic(l, op, (struct float_mode){W_f32, W_rp, false}, x);
        result = ir_select(l, ir_trunc(l, ir_bits(l, down), l->i1), down, up);
    } else {
        result = f32_or_f64_arithmetic(l, op, (struct float_mode){W_f32, W_rn, false}, x);
    }
    return float_narrow(l, result, W_bf16, W_rn);
}

/* A product just under the least normal number is flushed, even where the coarser steps of
 * subnormals would round it up. Twice the result still has all its bits. */
static value flushed_f16_arithmetic(struct lowering *l, enum op op, struct float_mode mode,
                                    const value *operands)
{
    value x[3], twice[3];
    for (unsigned i = 0; i < operand_count(op); i++) {
        x[i] = float_flush(l, operands[i]);
        twice[i] = i == 1 ? x[i] : LLVMBuildFAdd(l->builder, x[i], x[i], "");
    }
    value result = float_flush(l, in_kernel_mode(l, op, mode, x));
    if (op == OP_ADD || op == OP_SUB)
        return result;
    LLVMTypeRef type = LLVMTypeOf(result);
    value doubled = float_abs(l, in_kernel_mode(l, op, mode, twice));
    return ir_select(l, ir_fcmp(l, LLVMRealOLT, doubled, ir_real(type, 0x1p-13)),
                     ir_call(l, "llvm.copysign", type, LLVMConstNull(type), result), result);
}

value float_arithmetic(struct lowering *l, enum op op, struct float_mode mode,
                       const value *operands)
{
    value x[3], halves[2];
    switch (mode.type) {
    case W_bf16: return bf16_arithmetic(l, op, operands);
    case W_bf16x2:
        for (unsigned half = 0; half < 2; half++) {
            for (unsigned i = 0; i < operand_count(op); i++)
                x[i] = ir_element(l, operands[i], half);
            halves[half] = bf16_arithmetic(l, op, x);
        }
        return ir_pair(l, halves[0], halves[1]);
    case W_f16:
    case W_f16x2:
        return (mode.flush ? flushed_f16_arithmetic : in_kernel_mode)(l, op, mode, operands);
    default: return f32_or_f64_arithmetic(l, op, mode, operands);
    }
}

/* LLVM 22 forgets to quiet a signalling NaN when it fuses two extremes, and to flush when it drops
 * one. From gfx12 on the instructions need no quieting. */
static value canonical(struct lowering *l, value x)
{
    bool is_needed = l->target->generation < 12 || (l->flushes_f32 && LLVMTypeOf(x) == l->f32);
    return is_needed ? ir_call(l, "llvm.canonicalize", LLVMTypeOf(x), x) : x;
}

static value number_extreme(struct lowering *l, bool is_max, value a, value b)
{
    return ir_call(l, is_max ? "llvm.maximumnum" : "llvm.minimumnum", LLVMTypeOf(a),
                   canonical(l, a), canonical(l, b));
}

value float_saturate(struct lowering *l, value x)
{
    LLVMTypeRef type = LLVMTypeOf(x);
    return number_extreme(l, false, number_extreme(l, true, x, LLVMConstNull(type)),
                          ir_real(type, 1));
}

static value half_is_nan(struct lowering *l, value bits, enum word type)
{
    return ir_ugti(l, ir_andi(l, bits, 0x7fff), is_bf16(type) ? 0x7f80 : 0x7c00);
}

value half_relu(struct lowering *l, value bits, enum word type)
{
    return ir_select(l, half_is_nan(l, bits, type), ir_like(bits, 0x7fff),
                     integer_extreme(l, true, true, bits, ir_like(bits, 0)));
}

value lower_float_arithmetic(struct lowering *l, const struct insn *insn, const value *in)
{
    enum word type = insn->opcode->types[0];
    value result = float_arithmetic(l, insn->opcode->op == OP_MAD ? OP_FMA : insn->opcode->op,
                                    mode_of(insn, type), in + 1);
    if (has(insn, W_relu))
        return half_relu(l, ir_bits(l, result), type);
    if (has(insn, W_sat) && type == W_f32 && l->flushes_f32 && !has(insn, W_ftz))
        return f64_to_f32(l, float_saturate(l, f32_to_f64(l, result)));
    return has(insn, W_sat) ? float_saturate(l, result) : result;
}

static value quotient(struct lowering *l, enum op op, value a, value b)
{
    return op == OP_SQRT ? ir_call(l, "llvm.sqrt", LLVMTypeOf(b), b)
                         : LLVMBuildFDiv(l->builder, a, b, "");
}

static value has_significand(struct lowering *l, value x, double significand)
{
    return ir_fcmp(l, LLVMRealOEQ, float_abs(l, ir_call(l, "llvm.amdgcn.frexp.mant", l->f64, x)),
                   ir_real(l->f64, significand));
}

/* Newton's iteration has one hard case (Markstein): a power of two over a significand of all ones
 * lies just above a tie, and comes out one bit short. */
static value f64_quotient(struct lowering *l, value a, value b)
{
    value nearly = LLVMBuildFDiv(l->builder, a, b, "");
    value hard = ir_and(l, has_significand(l, a, 0.5), has_significand(l, b, 1 - 0x1p-53));
    value missing = ir_zext(l, ir_and(l, hard, float_is(l, nearly, CLASS_NORMAL)), l->i64);
    return ir_as(l, ir_or(l, ir_bits(l, nearly), missing), l->f64);
}

/* div, rcp and sqrt. An f64 result is so precise that it can be rounded to f32 in any direction. */
value lower_quotient(struct lowering *l, const struct insn *insn, const value *in)
{
    enum op op = insn->opcode->op;
    struct float_mode mode = mode_of(insn, insn->opcode->types[0]);
    if (!mode.rounding)
        return approximate_quotient(l, insn, in);
    value a = op == OP_DIV ? in[1] : ir_real(LLVMTypeOf(in[1]), 1),
          b = op == OP_DIV ? in[2] : in[1], result;
    mode.flush &= mode.type == W_f32; /* the exact rcp.f64 takes .ftz, and ignores it */
    if (mode.flush) {
        a = float_flush(l, a);
        b = float_flush(l, b);
    }
    if (mode.type == W_f64 && is_directed(mode.rounding)) {
        value direction = ir_i32(l, mode.rounding == W_rp ? 1 : mode.rounding == W_rm ? -1 : 0);
        result = op == OP_SQRT ? call_helper(l, "divide_directed_root", b, direction)
                               : call_helper(l, "divide_directed", a, b, direction);
    } else if (mode.type == W_f32 && (is_directed(mode.rounding) || l->flushes_f32)) {
        /* In a flushing kernel LLVM's own division would switch the mode under our assembly. */
        result = float_narrow(l, quotient(l, op, f32_to_f64(l, a), f32_to_f64(l, b)), W_f32,
                              mode.rounding);
    } else {
        result =
            mode.type == W_f64 && op != OP_SQRT ? f64_quotient(l, a, b) : quotient(l, op, a, b);
    }
    return mode.flush ? float_flush(l, result) : result;
}

value lower_float_sign(struct lowering *l, const struct insn *insn, const value *in)
{
    bool negates = insn->opcode->op == OP_NEG;
    if (is_bf16(insn->opcode->types[0]))
        return negates ? ir_xori(l, in[1], 0x8000) : ir_andi(l, in[1], 0x7fff);
    value x = has(insn, W_ftz) ? float_flush(l, in[1]) : in[1];
    return negates ? LLVMBuildFNeg(l->builder, x, "") : float_abs(l, x);
}

value lower_copysign(struct lowering *l, const struct insn *insn, const value *in)
{
    (void)insn;
    return ir_call(l, "llvm.copysign", LLVMTypeOf(in[1]), in[2], in[1]);
}

/* Signs and magnitudes, with the magnitudes of negative numbers inverted, order as integers. */
static value bf16_extreme(struct lowering *l, bool is_max, value a, value b)
{
    value key_a = ir_xor(l, a, ir_lshri(l, ir_ashri(l, a, 15), 1)),
          key_b = ir_xor(l, b, ir_lshri(l, ir_ashri(l, b, 15), 1));
    value extreme = ir_select(l, is_max ? ir_slt(l, key_b, key_a) : ir_slt(l, key_a, key_b), a, b);
    value b_is_nan = half_is_nan(l, b, W_bf16);
    return ir_select(l, half_is_nan(l, a, W_bf16), ir_select(l, b_is_nan, ir_like(a, 0x7fff), b),
                     ir_select(l, b_is_nan, a, extreme));
}

value float_extreme(struct lowering *l, enum word type, bool is_max, value a, value b)
{
    return is_bf16(type) ? bf16_extreme(l, is_max, a, b) : number_extreme(l, is_max, a, b);
}

value lower_float_extreme(struct lowering *l, const struct insn *insn, const value *in)
{
    struct float_mode mode = mode_of(insn, insn->opcode->types[0]);
    uint64_t sign = mode.type == W_f32 ? 1U << 31 : 1U << 15;
    LLVMTypeRef type = LLVMTypeOf(in[1]);
    value x[2], is_nan[2];
    for (int i = 0; i < 2; i++) {
        x[i] = has(insn, W_abs) ? ir_as(l, ir_andi(l, ir_bits(l, in[i + 1]), sign - 1), type)
                                : in[i + 1];
        x[i] = is_bf16(mode.type) ? x[i] : comparable(l, mode, x[i]);
    }
    value result = float_extreme(l, mode.type, insn->opcode->op == OP_MAX, x[0], x[1]);
    if (LLVMTypeOf(result) != type)
        result = f64_to_f32(l, result);
    if (has(insn, W_xorsign))
        result = ir_or(l, ir_bits(l, result),
                       ir_andi(l, ir_xor(l, ir_bits(l, in[1]), ir_bits(l, in[2])), sign));
    if (!has(insn, W_NaN) && !has(insn, W_xorsign))
        return result;
    for (int i = 0; i < 2; i++)
        is_nan[i] = is_bf16(mode.type) ? half_is_nan(l, x[i], mode.type) : float_is_nan(l, x[i]);
    result = ir_bits(l, result);
    return ir_select(l, (has(insn, W_NaN) ? ir_or : ir_and)(l, is_nan[0], is_nan[1]),
                     ir_like(result, sign - 1), result);
}

value lower_testp(struct lowering *l, const struct insn *insn, const value *in)
{
    /* In the order of words.def. The manual counts zero as normal. */
    static const unsigned classes[] = {CLASS_NORMAL | CLASS_SUBNORMAL | CLASS_ZERO,
                                       CLASS_INFINITE,
                                       CLASS_NORMAL | CLASS_SUBNORMAL | CLASS_ZERO | CLASS_INFINITE,
                                       CLASS_NAN,
                                       CLASS_NORMAL | CLASS_ZERO,
                                       CLASS_SUBNORMAL};
    return float_is(l, in[1], classes[opcode_find(insn->opcode, W_finite, W_subnormal) - W_finite]);
}
