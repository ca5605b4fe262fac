/* Video instructions (PTX ISA 9.7.18). Scalar ones compute in 64 bits, where nothing overflows.
 * Current NVIDIA GPUs emulate them and stray from the manual in corners; the GPUs are followed. */
#include "lower/ir.h"

static unsigned selector_count(const struct operand *operand)
{
    return operand->bits >> SELECTOR_COUNT_SHIFT;
}

static unsigned selector_digit(const struct operand *operand, unsigned n)
{
    return operand->bits >> 4 * n & 15;
}

/* Reports a selector that is not `count` digits below `limit`, each picking `size` bits. */
static bool selects(struct lowering *l, const struct insn *insn, const struct operand *operand,
                    unsigned size, unsigned count, unsigned limit)
{
    if (!operand->selector_size)
        return false;
    bool valid = operand->selector_size == size && selector_count(operand) == count;
    for (unsigned i = 0; i < count; i++)
        valid &= selector_digit(operand, i) < limit;
    if (!valid)
        lower_error(l, insn, "'%s' cannot take this selector", insn->opcode->text);
    return valid;
}

static bool selects_one(struct lowering *l, const struct insn *insn, const struct operand *operand)
{
    return operand->selector_size &&
           selects(l, insn, operand, operand->selector_size, 1, 32 / operand->selector_size);
}

static value extract(struct lowering *l, value word, unsigned size, unsigned index, bool is_signed,
                     LLVMTypeRef type)
{
    return ir_resize(
        l, ir_trunc(l, ir_lshri(l, word, size * index), LLVMIntTypeInContext(l->context, size)),
        type, is_signed);
}

static value insert(struct lowering *l, value word, unsigned size, unsigned index, value field)
{
    uint32_t mask = ((1U << size) - 1) << size * index;
    return ir_or(l, ir_andi(l, word, ~mask),
                 ir_andi(l, ir_shli(l, ir_trunc(l, field, l->i32), size * index), mask));
}

/* vset has no result type, so its first two types are those of the sources. */
static bool source_is_signed(const struct insn *insn, unsigned operand)
{
    return type_is_signed(insn->opcode->types[operand - !insn->opcode->types[2]]);
}

static bool result_is_signed(const struct insn *insn)
{
    return insn->opcode->types[2] && type_is_signed(insn->opcode->types[0]);
}

static value scalar_source(struct lowering *l, const struct insn *insn, const value *in, unsigned i)
{
    const struct operand *operand = &insn->operands[i];
    bool part = selects_one(l, insn, operand);
    return extract(l, in[i], part ? operand->selector_size : 32,
                   part ? selector_digit(operand, 0) : 0, source_is_signed(insn, i), l->i64);
}

static value operate(struct lowering *l, const struct insn *insn, enum op op, value a, value b)
{
    switch (op) {
    case OP_VADD: return ir_add(l, a, b);
    case OP_VSUB: return ir_sub(l, a, b);
    case OP_VABSDIFF:
        return ir_call(l, "llvm.abs", LLVMTypeOf(a), ir_sub(l, a, b), ir_bool(l, false));
    case OP_VMIN:
    case OP_VMAX: return integer_extreme(l, op == OP_VMAX, true, a, b);
    case OP_VSET:
        return ir_zext(l, integer_compare(l, opcode_find(insn->opcode, W_eq, W_ge), true, a, b),
                       LLVMTypeOf(a));
    default: { /* the average, rounded away from zero */
        value sum = ir_add(l, a, b);
        return ir_ashri(l, ir_select(l, ir_slti(l, sum, 0), sum, ir_addi(l, sum, 1)), 1);
    }
    }
}

static value saturate(struct lowering *l, const struct insn *insn, value wide, unsigned size)
{
    enum word type = (result_is_signed(insn) ? W_s8 : W_u8) + (size == 8 ? 0 : size == 16 ? 1 : 2);
    return has(insn, W_sat) ? clamp_to_type(l, wide, true, type) : wide;
}

static value shift(struct lowering *l, const struct insn *insn, value a, value b)
{
    value amount = ir_trunc(l, b, l->i32);
    amount = has(insn, W_wrap) ? ir_andi(l, amount, 31)
                               : ir_select(l, ir_ulti(l, amount, 32), amount, ir_i32(l, 32));
    return (insn->opcode->op == OP_VSHR ? ir_ashr : ir_shl)(l, a, ir_zext(l, amount, l->i64));
}

static value keep_signed(struct lowering *l, value wide, unsigned bits)
{
    return ir_ashri(l, ir_shli(l, wide, 64 - bits), 64 - bits);
}

static value saturate_scalar(struct lowering *l, const struct insn *insn, value wide)
{
    enum op op = insn->opcode->op;
    unsigned size = insn->operands->selector_size;
    if (op == OP_VSHL || op == OP_VSHR) /* from 34 bits, and to 32 whatever the selector */
        return saturate(l, insn, keep_signed(l, wide, 34), 32);
    if (size) /* what is negative counts as too large */
        return integer_extreme(l, false, false, wide,
                               ir_like(wide, (1U << (size - result_is_signed(insn))) - 1));
    if (!result_is_signed(insn)) /* the carry is lost */
        return integer_extreme(l, true, true, wide, ir_like(wide, 0));
    return saturate(l, insn, wide, 32);
}

static value second_extreme(struct lowering *l, const struct insn *insn, value wide, value other)
{
    enum op op = insn->opcode->op;
    bool is_signed = type_is_signed(insn->opcode->types[0]);
    if (op == OP_VADD || op == OP_VSUB || ((op == OP_VSHL || op == OP_VSHR) && has(insn, W_sat)))
        wide = keep_signed(l, wide, 32);
    return integer_extreme(l, has(insn, W_max), is_signed, wide,
                           ir_resize(l, other, l->i64, is_signed));
}

/* .h1 takes the result's upper half, not its lower one. */
static value merge(struct lowering *l, const struct operand *to, value wide, value other)
{
    unsigned size = to->selector_size, index = selector_digit(to, 0);
    return insert(l, other, size, index, ir_lshri(l, wide, size == 16 ? 16 * index : 0));
}

value lower_video(struct lowering *l, const struct insn *insn, const value *in)
{
    enum op op = insn->opcode->op;
    value a = scalar_source(l, insn, in, 1), b = scalar_source(l, insn, in, 2);
    bool merges = selects_one(l, insn, insn->operands);
    value result =
        op == OP_VSHL || op == OP_VSHR ? shift(l, insn, a, b) : operate(l, insn, op, a, b);
    if (has(insn, W_sat))
        result = saturate_scalar(l, insn, result);

    enum word second = opcode_find(insn->opcode, W_add, W_max);
    if (!second && merges != !!in[3])
        lower_error(l, insn, "'%s' takes a fourth operand exactly when its result has a selector",
                    insn->opcode->text);
    else if (merges)
        return merge(l, insn->operands, result, in[3]);
    if (second == W_add)
        return ir_add(l, ir_trunc(l, result, l->i32), in[3]);
    return ir_trunc(l, second ? second_extreme(l, insn, result, in[3]) : result, l->i32);
}

/* All three operands count as signed words, whatever their types. */
value lower_vmad(struct lowering *l, const struct insn *insn, const value *in)
{
    const struct operand *operands = insn->operands;
    bool negates_product = operands[1].negated != operands[2].negated;
    bool is_signed = source_is_signed(insn, 1) || source_is_signed(insn, 2) || negates_product ||
                     operands[3].negated;
    value product = ir_mul(l, keep_signed(l, scalar_source(l, insn, in, 1), 32),
                           keep_signed(l, scalar_source(l, insn, in, 2), 32));
    value addend = ir_resize(l, in[3], l->i64, true);
    value sum = negates_product ? ir_sub(l, addend, product)
                                : (operands[3].negated ? ir_sub : ir_add)(l, product, addend);
    unsigned scale = has(insn, W_shr7) ? 7 : has(insn, W_shr15) ? 15 : 0;
    sum = (is_signed ? ir_ashr : ir_lshr)(l, ir_addi(l, sum, has(insn, W_po)), ir_like(sum, scale));
    if (has(insn, W_sat))
        sum = clamp_to_type(l, sum, true, is_signed ? W_s32 : W_u32);
    return ir_trunc(l, sum, l->i32);
}

static bool writes_lane(const struct operand *to, unsigned lane)
{
    for (unsigned i = 0; i < selector_count(to); i++)
        if (selector_digit(to, i) == lane)
            return true;
    return !to->selector_size;
}

/* Bytes go as two pairs of halves, which most GPUs can pack. */
static value on_all_bytes(struct lowering *l, const struct insn *insn, enum op op, const value *in)
{
    LLVMTypeRef halves = type_of(l, W_u16x2);
    value results[2], x[2];
    for (unsigned odd = 0; odd < 2; odd++) {
        for (unsigned i = 0; i < 2; i++) {
            x[i] = ir_as(l, in[i + 1], halves);
            x[i] = source_is_signed(insn, i + 1) ? ir_ashri(l, odd ? x[i] : ir_shli(l, x[i], 8), 8)
                   : odd                         ? ir_lshri(l, x[i], 8)
                                                 : ir_andi(l, x[i], 0xff);
        }
        results[odd] = ir_as(l, saturate(l, insn, operate(l, insn, op, x[0], x[1]), 8), l->i32);
    }
    return ir_call(l, "llvm.amdgcn.perm", NULL, results[1], results[0], ir_i32(l, 0x06020400));
}

value lower_video_simd(struct lowering *l, const struct insn *insn, const value *in)
{
    unsigned lanes = insn->opcode->op >= OP_VADD4 ? 4 : 2, size = 32 / lanes;
    enum op op = OP_VADD + insn->opcode->op - (lanes == 4 ? OP_VADD4 : OP_VADD2);
    selects(l, insn, insn->operands, size, selector_count(insn->operands), lanes);
    bool chosen[] = {selects(l, insn, &insn->operands[1], size, lanes, 2 * lanes),
                     selects(l, insn, &insn->operands[2], size, lanes, 2 * lanes)};
    if (!chosen[0] && !chosen[1] && !insn->operands->selector_size) {
        if (op == OP_VABSDIFF && has(insn, W_add) && !source_is_signed(insn, 1) &&
            !source_is_signed(insn, 2))
            return ir_call(l, lanes == 4 ? "llvm.amdgcn.sad.u8" : "llvm.amdgcn.sad.u16", NULL,
                           in[1], in[2], in[3]);
        if (lanes == 4 && !has(insn, W_add))
            return on_all_bytes(l, insn, op, in);
    }
    value result = in[3], x[2];
    for (unsigned lane = 0; lane < lanes; lane++) {
        if (!writes_lane(insn->operands, lane))
            continue;
        for (unsigned i = 0; i < 2; i++) { /* a selector counts through both sources */
            unsigned from =
                chosen[i] ? selector_digit(&insn->operands[i + 1], lane) : i * lanes + lane;
            x[i] = extract(l, in[1 + from / lanes], size, from % lanes,
                           source_is_signed(insn, i + 1), l->i32);
        }
        value field = saturate(l, insn, operate(l, insn, op, x[0], x[1]), size);
        result = has(insn, W_add) ? ir_add(l, result, field) : insert(l, result, size, lane, field);
    }
    return result;
}
