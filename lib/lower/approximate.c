/* The .approx instructions. AMD's transcendental unit always flushes subnormals, so the forms
 * without .ftz scale their way around them. */
#include "lower/float.h"

static value f32(struct lowering *l, double real)
{
    return ir_real(l->f32, real);
}

static value unit(struct lowering *l, const char *intrinsic, value x)
{
    return ir_call(l, intrinsic, LLVMTypeOf(x), x);
}

static value times(struct lowering *l, value a, value b, bool flush)
{
    return float_arithmetic(l, OP_MUL, (struct float_mode){W_f32, W_rn, flush}, (value[]){a, b});
}

static value scale_if(struct lowering *l, value condition, value x, double factor)
{
    return times(l, x, ir_select(l, condition, f32(l, factor), f32(l, 1)), false);
}

static value is_tiny(struct lowering *l, value x)
{
    return ir_fcmp(l, LLVMRealOLT, float_abs(l, x), f32(l, 0x1p-126));
}

static value exp2_f32(struct lowering *l, value x, bool flush)
{
    if (flush)
        return unit(l, "llvm.amdgcn.exp2", x);
    value underflows = ir_fcmp(l, LLVMRealOLT, x, f32(l, -126));
    value raised =
        LLVMBuildFAdd(l->builder, x, ir_select(l, underflows, f32(l, 64), f32(l, 0)), "");
    return scale_if(l, underflows, unit(l, "llvm.amdgcn.exp2", raised), 0x1p-64);
}

static value log2_f32(struct lowering *l, value x, bool flush)
{
    if (flush)
        return unit(l, "llvm.amdgcn.log", x);
    value tiny = is_tiny(l, x),
          logarithm = unit(l, "llvm.amdgcn.log", scale_if(l, tiny, x, 0x1p24));
    return LLVMBuildFSub(l->builder, logarithm, ir_select(l, tiny, f32(l, 24), f32(l, 0)), "");
}

static value root_f32(struct lowering *l, value x, bool reciprocal, bool flush)
{
    const char *intrinsic = reciprocal ? "llvm.amdgcn.rsq" : "llvm.amdgcn.sqrt";
    if (flush)
        return unit(l, intrinsic, x);
    value tiny = is_tiny(l, x);
    return scale_if(l, tiny, unit(l, intrinsic, scale_if(l, tiny, x, 0x1p24)),
                    reciprocal ? 0x1p12 : 0x1p-12);
}

/* The unit takes turns, and before gfx10 at most 256 of them. */
static value sine_f32(struct lowering *l, value x, const char *intrinsic)
{
    value turns = LLVMBuildFMul(l->builder, x, f32(l, 0.15915494309189535), "");
    if (l->target->generation < 10)
        turns = ir_select(l, ir_fcmp(l, LLVMRealOLT, float_abs(l, turns), f32(l, 256)), turns,
                          unit(l, "llvm.amdgcn.fract", turns));
    return unit(l, intrinsic, turns);
}

/* 1 - 2 / (e^2x + 1) cancels near zero, where x itself is close enough. */
static value tanh_f32(struct lowering *l, value x)
{
    value power =
        unit(l, "llvm.amdgcn.exp2", LLVMBuildFMul(l->builder, x, f32(l, 2.8853900817779268), ""));
    value inverse = unit(l, "llvm.amdgcn.rcp", LLVMBuildFAdd(l->builder, power, f32(l, 1), ""));
    value far = ir_call(l, "llvm.fma", l->f32, inverse, f32(l, -2), f32(l, 1));
    return ir_select(l, ir_fcmp(l, LLVMRealOLT, float_abs(l, x), f32(l, 0x1p-7)), x, far);
}

/* NVIDIA's f64 approximations read and write only the upper word. */
static value coarse_f64(struct lowering *l, const char *intrinsic, value x)
{
    const uint64_t upper = ~0ULL << 32;
    value result =
        unit(l, intrinsic, float_flush(l, ir_as(l, ir_andi(l, ir_bits(l, x), upper), l->f64)));
    return ir_andi(l, ir_bits(l, float_flush(l, result)), upper);
}

static value approximate_f32(struct lowering *l, enum op op, value x, bool flush)
{
    switch (op) {
    case OP_RSQRT: return root_f32(l, x, true, flush);
    case OP_SIN: return sine_f32(l, x, "llvm.amdgcn.sin");
    case OP_COS: return sine_f32(l, x, "llvm.amdgcn.cos");
    case OP_LG2: return log2_f32(l, x, flush);
    case OP_EX2: return exp2_f32(l, x, flush);
    default: return tanh_f32(l, x);
    }
}

static value approximate_half(struct lowering *l, enum op op, enum word type, value x)
{
    value wide = type == W_bf16 ? bf16_to_f32(l, x) : ir_fcast(l, x, l->f32);
    return float_narrow(l, approximate_f32(l, op, wide, true), type, W_rn);
}

value lower_approximation(struct lowering *l, const struct insn *insn, const value *in)
{
    enum op op = insn->opcode->op;
    enum word type = insn->opcode->types[0];
    if (type == W_f32)
        return approximate_f32(l, op, in[1], has(insn, W_ftz));
    if (type == W_f64)
        return has(insn, W_ftz)
                   ? coarse_f64(l, "llvm.amdgcn.rsq", in[1])
                   : LLVMBuildFDiv(l->builder, ir_real(l->f64, 1), unit(l, "llvm.sqrt", in[1]), "");
    if (type_bits(type) == 16)
        return approximate_half(l, op, type, in[1]);
    enum word half = is_bf16(type) ? W_bf16 : W_f16;
    return ir_pair(l, approximate_half(l, op, half, ir_element(l, in[1], 0)),
                   approximate_half(l, op, half, ir_element(l, in[1], 1)));
}

value approximate_quotient(struct lowering *l, const struct insn *insn, const value *in)
{
    enum op op = insn->opcode->op;
    bool flush = has(insn, W_ftz);
    if (op == OP_SQRT)
        return root_f32(l, in[1], false, flush);
    if (insn->opcode->types[0] == W_f64)
        return coarse_f64(l, "llvm.amdgcn.rcp", in[1]);

    /* Both are scaled so that the divisor and its reciprocal are normal. div.approx lets the
     * reciprocal of a huge divisor vanish. */
    value divisor = op == OP_DIV ? in[2] : in[1], dividend = op == OP_DIV ? in[1] : NULL;
    bool covers_huge = op == OP_RCP ? !flush : has(insn, W_full);
    if (!flush || covers_huge) {
        value scale =
            flush ? f32(l, 1) : ir_select(l, is_tiny(l, divisor), f32(l, 0x1p24), f32(l, 1));
        if (covers_huge)
            scale = ir_select(l, ir_fcmp(l, LLVMRealOGT, float_abs(l, divisor), f32(l, 0x1p126)),
                              f32(l, 0.25), scale);
        divisor = times(l, divisor, scale, flush);
        dividend = dividend ? times(l, dividend, scale, flush) : scale;
    }
    value reciprocal = unit(l, "llvm.amdgcn.rcp", divisor);
    return dividend ? times(l, dividend, reciprocal, flush) : reciprocal;
}
