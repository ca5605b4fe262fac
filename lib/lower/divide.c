/* Integer `div` and `rem` (PTX ISA 9.7.1). Dividing by zero gives all ones. */
#include "lower/float.h"

static value high_product(struct lowering *l, value a, value b)
{
    return ir_trunc(l, ir_lshri(l, ir_mul(l, ir_zext(l, a, l->i64), ir_zext(l, b, l->i64)), 32),
                    l->i32);
}

/* Rodeheffer, "Software Integer Division": a low estimate of 2^32 / b and one Newton step give a
 * quotient that lacks at most 2. Unlike LLVM's late expansion, this one shares the estimate among
 * divisions by one number. */
static value divide_words(struct lowering *l, value a, value b, bool remainder)
{
    value rough = ir_call(l, "llvm.amdgcn.rcp", l->f32, LLVMBuildUIToFP(l->builder, b, l->f32, ""));
    value inverse = LLVMBuildFPToUI(
        l->builder, LLVMBuildFMul(l->builder, rough, ir_real(l->f32, 0x1p32 - 512), ""), l->i32,
        "");
    value error = ir_mul(l, ir_sub(l, ir_i32(l, 0), b), inverse);
    value quotient = high_product(l, a, ir_add(l, inverse, high_product(l, inverse, error)));
    value rest = ir_sub(l, a, ir_mul(l, quotient, b));
    for (int step = 0; step < 2; step++) {
        value is_done = ir_ult(l, rest, b);
        quotient = ir_select(l, is_done, quotient, ir_addi(l, quotient, 1));
        rest = ir_select(l, is_done, rest, ir_sub(l, rest, b));
    }
    return remainder ? rest : quotient;
}

/* `sign` is 0 or all ones. */
static value with_sign(struct lowering *l, value x, value sign)
{
    return ir_sub(l, ir_xor(l, x, sign), sign);
}

static value divide_signed_words(struct lowering *l, value a, value b, bool remainder)
{
    value no = ir_bool(l, false),
          magnitude = divide_words(l, ir_call(l, "llvm.abs", l->i32, a, no),
                                   ir_call(l, "llvm.abs", l->i32, b, no), remainder);
    return with_sign(l, magnitude, ir_ashri(l, remainder ? a : ir_xor(l, a, b), 31));
}

static value divide_by_constant(struct lowering *l, value a, value b, bool is_signed,
                                bool remainder)
{
    if (LLVMIsNull(b))
        return ir_like(b, UINT64_MAX);
    if (is_signed && b == LLVMConstAllOnes(LLVMTypeOf(b))) /* the least integer wraps */
        return ir_mul(l, a, remainder ? ir_like(b, 0) : b);
    LLVMOpcode operation = remainder   ? (is_signed ? LLVMSRem : LLVMURem)
                           : is_signed ? LLVMSDiv
                                       : LLVMUDiv;
    return LLVMBuildBinOp(l->builder, operation, a, b, "");
}

value lower_div(struct lowering *l, const struct insn *insn, const value *in)
{
    enum word type = insn->opcode->types[0];
    if (type_is_float(type))
        return lower_quotient(l, insn, in);
    bool is_signed = type_is_signed(type), remainder = insn->opcode->op == OP_REM;
    value a = in[1], b = in[2], result;
    if (LLVMIsAConstantInt(b))
        return divide_by_constant(l, a, b, is_signed, remainder);
    if (type_bits(type) == 64) {
        result = call_helper(l, is_signed ? "divide_signed" : "divide_unsigned", a, b);
        result = remainder ? ir_sub(l, a, ir_mul(l, result, b)) : result;
    } else {
        result = (is_signed ? divide_signed_words : divide_words)(
            l, ir_resize(l, a, l->i32, is_signed), ir_resize(l, b, l->i32, is_signed), remainder);
        result = ir_trunc(l, result, LLVMTypeOf(a));
    }
    return ir_select(l, ir_eqi(l, b, 0), ir_like(result, UINT64_MAX), result);
}
