/* Comparison and selection (PTX ISA 9.7.6, 9.7.7). */
#include "lower/float.h"

value integer_compare(struct lowering *l, enum word comparison, bool is_signed, value a, value b)
{
    /* In the order of words.def. */
    static const LLVMIntPredicate predicates[2][10] = {
        {LLVMIntEQ, LLVMIntNE, LLVMIntULT, LLVMIntULE, LLVMIntUGT, LLVMIntUGE, LLVMIntULT,
         LLVMIntULE, LLVMIntUGT, LLVMIntUGE},
        {LLVMIntEQ, LLVMIntNE, LLVMIntSLT, LLVMIntSLE, LLVMIntSGT, LLVMIntSGE, LLVMIntULT,
         LLVMIntULE, LLVMIntUGT, LLVMIntUGE},
    };
    return LLVMBuildICmp(l->builder, predicates[is_signed][comparison - W_eq], a, b, "");
}

static value float_compare(struct lowering *l, enum word comparison, struct float_mode mode,
                           value a, value b)
{
    static const LLVMRealPredicate predicates[WORD_COUNT] = {
        [W_eq] = LLVMRealOEQ,  [W_ne] = LLVMRealONE,  [W_lt] = LLVMRealOLT,  [W_le] = LLVMRealOLE,
        [W_gt] = LLVMRealOGT,  [W_ge] = LLVMRealOGE,  [W_equ] = LLVMRealUEQ, [W_neu] = LLVMRealUNE,
        [W_ltu] = LLVMRealULT, [W_leu] = LLVMRealULE, [W_gtu] = LLVMRealUGT, [W_geu] = LLVMRealUGE,
        [W_num] = LLVMRealORD, [W_nan] = LLVMRealUNO,
    };
    return ir_fcmp(l, predicates[comparison], comparable(l, mode, a), comparable(l, mode, b));
}

static bool is_pair(enum word type)
{
    return type == W_f16x2 || type == W_bf16x2;
}

/* Compares scalars, or one half of two pairs. */
static value compare(struct lowering *l, const struct insn *insn, enum word type,
                     const value *operands, unsigned half)
{
    enum word comparison = opcode_find(insn->opcode, W_eq, W_nan);
    if (type_is_integer(type))
        return integer_compare(l, comparison, type_is_signed(type), operands[0], operands[1]);
    if (!is_pair(type))
        return float_compare(l, comparison, mode_of(insn, type), operands[0], operands[1]);
    return float_compare(l, comparison, mode_of(insn, is_bf16(type) ? W_bf16 : W_f16),
                         ir_element(l, operands[0], half), ir_element(l, operands[1], half));
}

static value combine(struct lowering *l, const struct insn *insn, value truth, value other)
{
    return !other ? truth
                  : (has(insn, W_and)  ? ir_and
                     : has(insn, W_or) ? ir_or
                                       : ir_xor)(l, truth, other);
}

value lower_setp(struct lowering *l, const struct insn *insn, const value *in)
{
    enum word type = insn->opcode->types[0];
    bool may_write_two = insn->opcode->slots[1].flags & SLOT_AFTER_BAR;
    const value *sources = in + 1 + may_write_two;
    value truth = compare(l, insn, type, sources, 0);
    if (may_write_two && insn->operands[1].kind != OPERAND_ABSENT) {
        value second = is_pair(type) ? compare(l, insn, type, sources, 1) : ir_not(l, truth);
        write_operand(l, &insn->operands[1], combine(l, insn, second, sources[2]));
    }
    return combine(l, insn, truth, sources[2]);
}

value lower_set(struct lowering *l, const struct insn *insn, const value *in)
{
    enum word to = insn->opcode->types[0], from = insn->opcode->types[1];
    uint32_t one = to == W_f32         ? 0x3f800000
                   : is_bf16(to)       ? 0x3f80
                   : type_is_float(to) ? 0x3c00
                                       : UINT32_MAX;
    LLVMTypeRef type = is_pair(from) || type_bits(to) == 16 ? l->i16 : l->i32;
    value results[2];
    for (unsigned half = 0; half <= is_pair(from); half++)
        results[half] = ir_select(l, combine(l, insn, compare(l, insn, from, in + 1, half), in[3]),
                                  ir_constant(type, one), LLVMConstNull(type));
    return is_pair(from) ? ir_pair(l, results[0], results[1]) : results[0];
}

value lower_selp(struct lowering *l, const struct insn *insn, const value *in)
{
    (void)insn;
    return ir_select(l, in[3], in[1], in[2]);
}

value lower_slct(struct lowering *l, const struct insn *insn, const value *in)
{
    value zero = LLVMConstNull(LLVMTypeOf(in[3]));
    value first = insn->opcode->types[1] == W_f32
                      ? float_compare(l, W_ge, mode_of(insn, W_f32), in[3], zero)
                      : integer_compare(l, W_ge, true, in[3], zero);
    return ir_select(l, first, in[1], in[2]);
}
