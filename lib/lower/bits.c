/* Logic, shifts and bit fields (PTX ISA 9.7.1, 9.7.8). PTX clamps shift amounts where LLVM leaves
 * the result undefined. */
#include "lower/ir.h"

value lower_logic(struct lowering *l, const struct insn *insn, const value *in)
{
    switch (insn->opcode->op) {
    case OP_AND: return ir_and(l, in[1], in[2]);
    case OP_OR: return ir_or(l, in[1], in[2]);
    case OP_XOR: return ir_xor(l, in[1], in[2]);
    case OP_NOT: return ir_not(l, in[1]);
    default: return ir_zext(l, ir_eqi(l, in[1], 0), LLVMTypeOf(in[1]));
    }
}

/* Splits on the first input; the table has a bit for each combination of `count` inputs. */
static value apply_table(struct lowering *l, unsigned table, const value *inputs, unsigned count)
{
    if (!count)
        return ir_i32(l, table ? UINT32_MAX : 0);
    unsigned half = 1U << (count - 1), all = (1U << half) - 1, low = table & all,
             high = table >> half;
    value if_clear = apply_table(l, low, inputs + 1, count - 1);
    if (low == high)
        return if_clear;
    if ((low ^ high) == all)
        return ir_xor(l, *inputs, if_clear);
    value if_set = apply_table(l, high, inputs + 1, count - 1);
    return ir_or(l, ir_and(l, *inputs, if_set), ir_and(l, ir_not(l, *inputs), if_clear));
}

value lower_lop3(struct lowering *l, const struct insn *insn, const value *in)
{
    unsigned first = insn->count == 5 ? 1 : 2;
    value result = apply_table(l, insn->operands[first + 3].bits & 0xff, in + first, 3);
    if (first == 2)
        write_operand(l, &insn->operands[1],
                      (has(insn, W_and) ? ir_and : ir_or)(l, ir_nei(l, result, 0), in[6]));
    return result;
}

static value at_most(struct lowering *l, value amount, uint32_t limit)
{
    return LLVMIsConstant(amount)
               ? ir_select(l, ir_ulti(l, amount, limit), amount, ir_i32(l, limit))
               : integer_extreme(l, false, false, amount, ir_i32(l, limit));
}

static value shift(struct lowering *l, LLVMOpcode direction, value bits, value amount)
{
    LLVMTypeRef type = LLVMTypeOf(bits);
    if (direction == LLVMAShr)
        return ir_ashr(l, bits, ir_zext(l, at_most(l, amount, ir_width(type) - 1), type));
    value shifted = LLVMBuildBinOp(l->builder, direction, bits, ir_zext(l, amount, type), "");
    return ir_select(l, ir_ulti(l, amount, ir_width(type)), shifted, LLVMConstNull(type));
}

static value low_mask(struct lowering *l, LLVMTypeRef type, value length)
{
    return ir_not(l, shift(l, LLVMShl, LLVMConstAllOnes(type), length));
}

value lower_shift(struct lowering *l, const struct insn *insn, const value *in)
{
    LLVMOpcode right = type_is_signed(insn->opcode->types[0]) ? LLVMAShr : LLVMLShr;
    return shift(l, insn->opcode->op == OP_SHL ? LLVMShl : right, in[1], in[2]);
}

value lower_funnel_shift(struct lowering *l, const struct insn *insn, const value *in)
{
    bool left = has(insn, W_l);
    value wrapped = ir_call(l, left ? "llvm.fshl" : "llvm.fshr", l->i32, in[2], in[1], in[3]);
    return has(insn, W_wrap) ? wrapped
                             : ir_select(l, ir_ulti(l, in[3], 32), wrapped, left ? in[1] : in[2]);
}

static value leading_zeros(struct lowering *l, value bits)
{
    return ir_trunc(l, ir_call(l, "llvm.ctlz", LLVMTypeOf(bits), bits, ir_bool(l, false)), l->i32);
}

value lower_bit_count(struct lowering *l, const struct insn *insn, const value *in)
{
    if (insn->opcode->op == OP_CLZ)
        return leading_zeros(l, in[1]);
    return ir_trunc(l, ir_call(l, "llvm.ctpop", LLVMTypeOf(in[1]), in[1]), l->i32);
}

value lower_bfind(struct lowering *l, const struct insn *insn, const value *in)
{
    enum word type = insn->opcode->types[0];
    value bits =
        type_is_signed(type) ? ir_xor(l, in[1], ir_ashri(l, in[1], type_bits(type) - 1)) : in[1];
    value zeros = leading_zeros(l, bits);
    if (has(insn, W_shiftamt))
        return ir_select(l, ir_eqi(l, bits, 0), ir_i32(l, UINT32_MAX), zeros);
    return ir_sub(l, ir_i32(l, type_bits(type) - 1), zeros);
}

value lower_fns(struct lowering *l, const struct insn *insn, const value *in)
{
    (void)insn;
    return call_helper(l, "bits_find_nth", in[1], in[2], in[3]);
}

value lower_brev(struct lowering *l, const struct insn *insn, const value *in)
{
    (void)insn;
    return ir_call(l, "llvm.bitreverse", LLVMTypeOf(in[1]), in[1]);
}

/* A length of 0 gives 0, and one past the width changes nothing. */
static value extend_from(struct lowering *l, value bits, value length, bool is_signed)
{
    LLVMTypeRef type = LLVMTypeOf(bits);
    if (!is_signed)
        return ir_and(l, bits, low_mask(l, type, length));
    value excess = ir_sub(l, ir_i32(l, ir_width(type)), at_most(l, length, ir_width(type)));
    return shift(l, LLVMAShr, shift(l, LLVMShl, bits, excess), excess);
}

/* Despite the manual, only the 32-bit forms cut a position or a length to eight bits. */
static value field_bound(struct lowering *l, const struct insn *insn, value bound)
{
    return type_bits(insn->opcode->types[0]) == 32 ? ir_andi(l, bound, 0xff) : bound;
}

value lower_bfe(struct lowering *l, const struct insn *insn, const value *in)
{
    bool is_signed = type_is_signed(insn->opcode->types[0]);
    value field = shift(l, is_signed ? LLVMAShr : LLVMLShr, in[1], field_bound(l, insn, in[2]));
    return extend_from(l, field, field_bound(l, insn, in[3]), is_signed);
}

value lower_bfi(struct lowering *l, const struct insn *insn, const value *in)
{
    value position = field_bound(l, insn, in[3]);
    value mask =
        shift(l, LLVMShl, low_mask(l, LLVMTypeOf(in[1]), field_bound(l, insn, in[4])), position);
    return ir_or(l, ir_and(l, shift(l, LLVMShl, in[1], position), mask),
                 ir_and(l, in[2], ir_not(l, mask)));
}

static value wrapped_if_asked(struct lowering *l, const struct insn *insn, value amount)
{
    return has(insn, W_wrap) ? ir_andi(l, amount, 31) : amount;
}

value lower_bmsk(struct lowering *l, const struct insn *insn, const value *in)
{
    return shift(l, LLVMShl, low_mask(l, l->i32, wrapped_if_asked(l, insn, in[2])),
                 wrapped_if_asked(l, insn, in[1]));
}

value lower_szext(struct lowering *l, const struct insn *insn, const value *in)
{
    return extend_from(l, in[1], wrapped_if_asked(l, insn, in[2]),
                       type_is_signed(insn->opcode->types[0]));
}

/* The named modes pick one of four ordinary selectors with their two low bits. */
static value prmt_selector(struct lowering *l, enum word mode, value control)
{
    static const uint64_t selectors[] = {0x6543543243213210, 0x0123701267015670,
                                         0x3333222211110000, 0x3333322232113210,
                                         0x3210221011100000, 0x3232101032321010};
    if (!mode)
        return control;
    return ir_trunc(l,
                    ir_lshr(l, ir_i64(l, selectors[mode - W_f4e]),
                            ir_zext(l, ir_shli(l, ir_andi(l, control, 3), 4), l->i64)),
                    l->i32);
}

value lower_prmt(struct lowering *l, const struct insn *insn, const value *in)
{
    value nibbles =
        ir_andi(l, prmt_selector(l, opcode_find(insn->opcode, W_f4e, W_rc16), in[3]), 0xffff);
    value spread = ir_andi(l, ir_or(l, nibbles, ir_shli(l, nibbles, 8)), 0x00ff00ff);
    spread = ir_or(l, spread, ir_shli(l, spread, 4));
    value picks = ir_andi(l, spread, 0x07070707),
          bytes = picks == ir_i32(l, 0x03020100)
                      ? in[1]
                      : ir_call(l, "llvm.amdgcn.perm", NULL, in[2], in[1], picks);

    /* A nibble's top bit asks for the sign of its byte. v_perm_b32 can spread signs too, but hides
     * from LLVM those that are known, as in saturating sums of nibbles. */
    value wants_sign = ir_andi(l, ir_lshri(l, spread, 3), 0x01010101);
    if (LLVMIsNull(wants_sign))
        return bytes;
    value negative = ir_and(l, ir_lshri(l, bytes, 7), wants_sign);
    return ir_or(l, ir_and(l, bytes, ir_not(l, ir_muli(l, wants_sign, 0xff))),
                 ir_sub(l, ir_shli(l, negative, 8), negative));
}
