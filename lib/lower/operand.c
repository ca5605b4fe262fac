/* Registers and operands. A register keeps the type that it was written in until a read wants
 * another. */
#include "lower/ir.h"

LLVMTypeRef type_of(struct lowering *l, enum word type)
{
    switch (type) {
    case W_f16: return l->f16;
    case W_f32: return l->f32;
    case W_f64: return l->f64;
    case W_f16x2: return LLVMVectorType(l->f16, 2);
    case W_bf16x2:
    case W_u16x2:
    case W_s16x2: return LLVMVectorType(l->i16, 2);
    default: return LLVMIntTypeInContext(l->context, type_bits(type));
    }
}

static value as_integer(struct lowering *l, value any)
{
    return ir_as(l, any, LLVMIntTypeInContext(l->context, ir_width(LLVMTypeOf(any))));
}

/* ld, st and cvt may use a register that is wider than their type. */
static value fit(struct lowering *l, value any, LLVMTypeRef type, bool is_signed)
{
    if (LLVMTypeOf(any) == type)
        return any;
    uint64_t bits; /* the builder would not fold this cast, and lowering looks for constants */
    if (ir_known(any, &bits) && type == LLVMVectorType(l->i16, 2))
        return ir_pair(l, ir_constant(l->i16, bits), ir_constant(l->i16, bits >> 16));
    if (ir_width(LLVMTypeOf(any)) != ir_width(type))
        any = ir_resize(l, as_integer(l, any), LLVMIntTypeInContext(l->context, ir_width(type)),
                        is_signed);
    else if (LLVMIsABitCastInst(any))
        any = LLVMGetOperand(any, 0);
    return ir_as(l, any, type);
}

static LLVMTypeRef declared_type(struct lowering *l, uint32_t index)
{
    return type_of(l, l->routine->body.register_types[index]);
}

static value variable_of(struct lowering *l, uint32_t index)
{
    if (l->routine->owners && l->routine->owners[index])
        index = l->routine->owners[index];
    if (!l->registers[index])
        l->registers[index] = new_variable(l, declared_type(l, index));
    return l->registers[index];
}

value read_register(struct lowering *l, uint32_t index)
{
    return l->routine->in_memory[index] ? ir_get(l, variable_of(l, index)) : l->registers[index];
}

value read_operand(struct lowering *l, const struct operand *operand)
{
    value bits;
    if (operand->kind == OPERAND_REGISTER)
        bits = read_register(l, operand->index);
    else if (operand->kind == OPERAND_SPECIAL)
        bits = read_special(l, operand);
    else if (operand->kind == OPERAND_SYMBOL)
        bits = ir_addi(l, symbol_address(l, operand->symbol), operand->bits);
    else
        bits =
            ir_constant(LLVMIntTypeInContext(l->context, type_bits(operand->type)), operand->bits);
    bits = fit(l, bits, type_of(l, operand->type), false);
    return operand->negated && operand->type == W_pred ? ir_not(l, bits) : bits;
}

void write_operand(struct lowering *l, const struct operand *operand, value result)
{
    if (operand->kind != OPERAND_REGISTER)
        return;
    LLVMTypeRef declared = declared_type(l, operand->index);
    if (ir_width(LLVMTypeOf(result)) != ir_width(declared))
        result = fit(l, result, declared, type_is_signed(operand->type));
    if (l->guard)
        result = ir_select(l, l->guard, result,
                           fit(l, read_register(l, operand->index), LLVMTypeOf(result), false));
    if (l->routine->in_memory[operand->index])
        ir_set(l, variable_of(l, operand->index), fit(l, result, declared, false));
    else
        l->registers[operand->index] = result;
}

/* Vectors of bytes legalise badly, so bytes are packed into an integer. */
LLVMTypeRef packed_type(struct lowering *l, const struct operand *list)
{
    unsigned count = operand_length(list), bits = type_bits(list->type);
    if (count == 1)
        return type_of(l, list->type);
    if (bits == 8)
        return LLVMIntTypeInContext(l->context, 8 * count);
    LLVMTypeRef element = type_of(l, list->type);
    return LLVMVectorType(LLVMGetTypeKind(element) == LLVMVectorTypeKind ? l->i32 : element, count);
}

value read_packed(struct lowering *l, const struct operand *list)
{
    if (operand_length(list) == 1)
        return read_operand(l, operand_item(list, 0));
    LLVMTypeRef type = packed_type(l, list);
    bool bytes = type_bits(list->type) == 8;
    value packed = bytes ? LLVMConstNull(type) : LLVMGetPoison(type);
    for (uint32_t i = 0; i < list->index; i++) {
        value item = read_operand(l, &list->items[i]);
        packed = bytes ? ir_or(l, packed, ir_shli(l, ir_zext(l, item, type), 8 * i))
                       : ir_insert(l, packed, i, ir_as(l, item, LLVMGetElementType(type)));
    }
    return packed;
}

void write_packed(struct lowering *l, const struct operand *list, value packed)
{
    packed = fit(l, packed, packed_type(l, list), false);
    for (uint32_t i = 0; i < operand_length(list); i++) {
        const struct operand *item = operand_item(list, i);
        if (item->kind == OPERAND_ABSENT)
            continue;
        write_operand(l, item,
                      operand_length(list) == 1    ? packed
                      : type_bits(list->type) == 8 ? ir_trunc(l, ir_lshri(l, packed, 8 * i), l->i8)
                                                   : ir_element(l, packed, i));
    }
}

value lower_mov(struct lowering *l, const struct insn *insn, const value *in)
{
    const struct operand *to = &insn->operands[0], *from = &insn->operands[1];
    if (to->kind == OPERAND_LIST || from->kind == OPERAND_LIST) {
        value packed = in[1] ? in[1] : read_packed(l, from);
        if (to->kind != OPERAND_LIST)
            return packed;
        write_packed(l, to, packed);
        return NULL;
    }
    return in[1];
}
