#include "lower/ir.h"

#include <string.h>

static bool is_vector(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

static LLVMTypeRef element_of(LLVMTypeRef type)
{
    return is_vector(type) ? LLVMGetElementType(type) : type;
}

static value repeat(LLVMTypeRef type, value element)
{
    if (!is_vector(type))
        return element;
    value elements[32];
    unsigned count = LLVMGetVectorSize(type);
    for (unsigned i = 0; i < count; i++)
        elements[i] = element;
    return LLVMConstVector(elements, count);
}

value ir_constant(LLVMTypeRef type, uint64_t bits)
{
    unsigned width = LLVMGetIntTypeWidth(element_of(type));
    return repeat(type, LLVMConstInt(element_of(type),
                                     width < 64 ? bits & ((1ULL << width) - 1) : bits, false));
}

value ir_real(LLVMTypeRef type, double real)
{
    return repeat(type, LLVMConstReal(element_of(type), real));
}

unsigned ir_width(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMHalfTypeKind: return 16;
    case LLVMFloatTypeKind: return 32;
    case LLVMDoubleTypeKind: return 64;
    case LLVMVectorTypeKind: return LLVMGetVectorSize(type) * ir_width(LLVMGetElementType(type));
    default: return LLVMGetIntTypeWidth(type);
    }
}

LLVMTypeRef ir_retype(LLVMTypeRef type, LLVMTypeRef element)
{
    return is_vector(type) ? LLVMVectorType(element, LLVMGetVectorSize(type)) : element;
}

value ir_bits(struct lowering *l, value any)
{
    LLVMTypeRef type = LLVMTypeOf(any);
    return ir_as(l, any,
                 ir_retype(type, LLVMIntTypeInContext(l->context, ir_width(element_of(type)))));
}

value ir_pair(struct lowering *l, value low, value high)
{
    return ir_insert(l, ir_insert(l, LLVMGetPoison(LLVMVectorType(LLVMTypeOf(low), 2)), 0, low), 1,
                     high);
}

value ir_vector(struct lowering *l, LLVMTypeRef element, const value *items, unsigned count)
{
    value vector = LLVMGetPoison(LLVMVectorType(element, count));
    for (unsigned i = 0; i < count; i++)
        vector = ir_insert(l, vector, i, ir_as(l, items[i], element));
    return vector;
}

value ir_call_with(struct lowering *l, const char *name, LLVMTypeRef first, LLVMTypeRef second,
                   const value *arguments, size_t count)
{
    value function =
        LLVMGetIntrinsicDeclaration(l->module, LLVMLookupIntrinsicID(name, strlen(name)),
                                    (LLVMTypeRef[]){first, second}, !!first + !!second);
    return LLVMBuildCall2(l->builder, LLVMGlobalGetValueType(function), function,
                          (value *)arguments, count, "");
}

static value mark(struct lowering *l, value instruction, const char *kind,
                  LLVMMetadataRef *operands, size_t count)
{
    LLVMSetMetadata(
        instruction, LLVMGetMDKindIDInContext(l->context, kind, strlen(kind)),
        LLVMMetadataAsValue(l->context, LLVMMDNodeInContext2(l->context, operands, count)));
    return instruction;
}

value ir_assembly(struct lowering *l, const char *text, const char *constraints, LLVMTypeRef result,
                  const value *operands, unsigned count, bool has_effect)
{
    LLVMTypeRef types[3];
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(operands[i]);
    LLVMTypeRef type =
        LLVMFunctionType(result ? result : LLVMVoidTypeInContext(l->context), types, count, false);
    value assembly = LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints),
                                      has_effect, false, LLVMInlineAsmDialectATT, false);
    value call = LLVMBuildCall2(l->builder, type, assembly, (value *)operands, count, "");
    if (!has_effect) {
        set_flag(l, call, "memory"); /* none */
        set_flag(l, call, "nounwind");
        set_flag(l, call, "willreturn");
    }
    return call;
}

value ir_opaque(struct lowering *l, value any, const char *constraints)
{
    return ir_assembly(l, "", constraints, LLVMTypeOf(any), &any, 1, false);
}

value ir_mark(struct lowering *l, value instruction, const char *kind)
{
    return mark(l, instruction, kind, NULL, 0);
}

value ir_mark_range(struct lowering *l, value instruction, const char *kind, uint32_t least,
                    uint32_t limit)
{
    LLVMMetadataRef bounds[] = {LLVMValueAsMetadata(ir_i32(l, least)),
                                LLVMValueAsMetadata(ir_i32(l, limit))};
    return mark(l, instruction, kind, bounds, 2);
}

void ir_statement(struct lowering *l, const char *assembly)
{
    /* A side effect is barrier enough. For "~{memory}" LLVM would search all registers' names. */
    ir_assembly(l, assembly, "", NULL, NULL, 0, true);
}

void ir_move_here(struct lowering *l, value instruction)
{
    LLVMInstructionRemoveFromParent(instruction);
    LLVMInsertIntoBuilder(l->builder, instruction);
}

void ir_split_before(struct lowering *l, value instruction)
{
    LLVMBasicBlockRef block = LLVMGetInstructionParent(instruction),
                      front = LLVMInsertBasicBlockInContext(l->context, block, "");
    for (LLVMUseRef use; (use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block)));) {
        value jump = LLVMGetUser(use);
        for (unsigned n = LLVMGetNumSuccessors(jump); n--;)
            if (LLVMGetSuccessor(jump, n) == block)
                LLVMSetSuccessor(jump, n, front);
    }
    LLVMPositionBuilderAtEnd(l->builder, front);
    for (value first; (first = LLVMGetFirstInstruction(block)) != instruction;)
        ir_move_here(l, first);
}
