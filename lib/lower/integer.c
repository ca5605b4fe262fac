/* Integer arithmetic (PTX ISA 9.7.1, 9.7.2). */
#include "lower/float.h"

static LLVMTypeRef doubled(struct lowering *l, value model)
{
    return LLVMIntTypeInContext(l->context, 2 * ir_width(LLVMTypeOf(model)));
}

value integer_extreme(struct lowering *l, bool is_max, bool is_signed, value a, value b)
{
    static const char *const names[2][2] = {{"llvm.umin", "llvm.smin"}, {"llvm.umax", "llvm.smax"}};
    return ir_call(l, names[is_max][is_signed], LLVMTypeOf(a), a, b);
}

/* The result keeps the width of `wide`, which is no narrower than the type. */
value clamp_to_type(struct lowering *l, value wide, bool is_signed, enum word type)
{
    unsigned bits = type_bits(type),
             width = ir_width(LLVMTypeOf(wide)) /
                     (LLVMGetTypeKind(LLVMTypeOf(wide)) == LLVMVectorTypeKind
                          ? LLVMGetVectorSize(LLVMTypeOf(wide))
                          : 1);
    unsigned magnitude = bits - type_is_signed(type);
    if (is_signed && (!type_is_signed(type) || bits < width))
        wide = integer_extreme(l, true, true, wide,
                               ir_like(wide, type_is_signed(type) ? UINT64_MAX << magnitude : 0));
    if (magnitude < width - is_signed)
        wide = integer_extreme(l, false, is_signed, wide, ir_like(wide, (1ULL << magnitude) - 1));
    return wide;
}

static value add_with_carry(struct lowering *l, value a, value b, value *carry)
{
    value pair = ir_call(l, "llvm.uadd.with.overflow", LLVMTypeOf(a), a, b);
    value overflowed = LLVMBuildExtractValue(l->builder, pair, 1, "");
    *carry = *carry ? ir_or(l, *carry, overflowed) : overflowed;
    return LLVMBuildExtractValue(l->builder, pair, 0, "");
}

/* The last step of add, sub and mad, with saturation and the carry flag. */
static value accumulate(struct lowering *l, const struct insn *insn, value a, value b,
                        value carry_in)
{
    if (has(insn, W_sat))
        return ir_call(l, "llvm.sadd.sat", LLVMTypeOf(a), a, b);
    if (!has(insn, W_cc))
        return carry_in ? ir_add(l, ir_add(l, a, b), ir_zext(l, carry_in, LLVMTypeOf(a)))
                        : ir_add(l, a, b);
    value carry = NULL, sum = add_with_carry(l, a, b, &carry);
    if (carry_in)
        sum = add_with_carry(l, sum, ir_zext(l, carry_in, LLVMTypeOf(a)), &carry);
    write_operand(l, &insn->operands[insn->count - 1], carry);
    return sum;
}

value lower_add(struct lowering *l, const struct insn *insn, const value *in)
{
    enum op op = insn->opcode->op;
    if (type_is_float(insn->opcode->types[0]))
        return lower_float_arithmetic(l, insn, in);
    if (op == OP_ADD || op == OP_ADDC)
        return accumulate(l, insn, in[1], in[2], in[3]);
    if (has(insn, W_sat))
        return ir_call(l, "llvm.ssub.sat", l->i32, in[1], in[2]);
    if (op == OP_SUB && !has(insn, W_cc))
        return ir_sub(l, in[1], in[2]);
    /* The hardware adds the complement, so its flag is set when nothing was borrowed. */
    return accumulate(l, insn, in[1], ir_not(l, in[2]), in[3] ? in[3] : ir_bool(l, true));
}

static value low_24_bits(struct lowering *l, value word, bool is_signed)
{
    return is_signed ? ir_ashri(l, ir_shli(l, word, 8), 8) : ir_andi(l, word, 0xffffff);
}

value lower_mul(struct lowering *l, const struct insn *insn, const value *in)
{
    enum word type = insn->opcode->types[0];
    if (type_is_float(type))
        return lower_float_arithmetic(l, insn, in);
    bool is_signed = type_is_signed(type),
         is_24 = insn->opcode->op == OP_MUL24 || insn->opcode->op == OP_MAD24;
    value a = is_24 ? low_24_bits(l, in[1], is_signed) : in[1],
          b = is_24 ? low_24_bits(l, in[2], is_signed) : in[2];
    if (!has(insn, W_lo)) {
        a = ir_resize(l, a, doubled(l, a), is_signed);
        b = ir_resize(l, b, LLVMTypeOf(a), is_signed);
    }
    value product = ir_mul(l, a, b);
    if (has(insn, W_hi))
        product =
            ir_trunc(l, ir_lshri(l, product, is_24 ? 16 : type_bits(type)), LLVMTypeOf(in[1]));
    return in[3] ? accumulate(l, insn, product, in[3], in[4]) : product;
}

value lower_sad(struct lowering *l, const struct insn *insn, const value *in)
{
    bool is_signed = type_is_signed(insn->opcode->types[0]);
    value distance = ir_sub(l, integer_extreme(l, true, is_signed, in[1], in[2]),
                            integer_extreme(l, false, is_signed, in[1], in[2]));
    return ir_add(l, distance, in[3]);
}

value lower_sign(struct lowering *l, const struct insn *insn, const value *in)
{
    if (type_is_float(insn->opcode->types[0]))
        return lower_float_sign(l, insn, in);
    if (insn->opcode->op == OP_NEG)
        return ir_sub(l, ir_like(in[1], 0), in[1]);
    return ir_call(l, "llvm.abs", LLVMTypeOf(in[1]), in[1], ir_bool(l, false));
}

value lower_extreme(struct lowering *l, const struct insn *insn, const value *in)
{
    enum word type = insn->opcode->types[0];
    if (type_is_float(type))
        return lower_float_extreme(l, insn, in);
    value extreme =
        integer_extreme(l, insn->opcode->op == OP_MAX, type_is_signed(type), in[1], in[2]);
    return has(insn, W_relu) ? integer_extreme(l, true, true, extreme, ir_like(extreme, 0))
                             : extreme;
}

static value part(struct lowering *l, value word, unsigned bits, unsigned index, bool is_signed)
{
    value narrow = ir_trunc(l, ir_lshri(l, word, bits * index), bits == 8 ? l->i8 : l->i16);
    return ir_resize(l, narrow, l->i32, is_signed);
}

value lower_dot(struct lowering *l, const struct insn *insn, const value *in)
{
    bool a_signed = type_is_signed(insn->opcode->types[0]),
         b_signed = type_is_signed(insn->opcode->types[1]);
    unsigned terms = insn->opcode->op == OP_DP4A ? 4 : 2;
    value no = ir_bool(l, false);
    if (terms == 4 && l->target->generation >= 11)
        return ir_call(l, "llvm.amdgcn.sudot4", NULL, ir_bool(l, a_signed), in[1],
                       ir_bool(l, b_signed), in[2], in[3], no);
    if (terms == 4 && l->target->features & TARGET_DOT && a_signed == b_signed)
        return ir_call(l, a_signed ? "llvm.amdgcn.sdot4" : "llvm.amdgcn.udot4", NULL, in[1], in[2],
                       in[3], no);
    value sum = in[3];
    for (unsigned i = 0; i < terms; i++)
        sum = ir_add(l, sum,
                     ir_mul(l, part(l, in[1], 32 / terms, i, a_signed),
                            part(l, in[2], 8, i + 2 * has(insn, W_hi), b_signed)));
    return sum;
}
