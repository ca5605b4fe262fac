/* Calls that stand for matrix values until their layouts are chosen. */
#include "lower/matrix/matrix.h"

#include <string.h>

struct matrices *matrices_of(struct lowering *l)
{
    if (!l->matrices)
        l->matrices = arena_new(&l->arena, struct matrices, 1);
    return l->matrices;
}

value without_casts(value word)
{
    while (LLVMIsABitCastInst(word))
        word = LLVMGetOperand(word, 0);
    return word;
}

bool has_no_effect(value instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode != LLVMCall)
        return opcode != LLVMLoad && opcode != LLVMStore &&
               (opcode < LLVMFence || opcode > LLVMAtomicRMW) &&
               !LLVMIsATerminatorInst(instruction);
    value callee = LLVMGetCalledValue(instruction);
    LLVMAttributeRef memory =
        LLVMIsAFunction(callee)
            ? LLVMGetEnumAttributeAtIndex(callee, LLVMAttributeFunctionIndex,
                                          LLVMGetEnumAttributeKindForName("memory", 6))
            : NULL;
    return memory && !LLVMGetEnumAttributeValue(memory);
}

value opaque_call(struct lowering *l, const value *arguments, unsigned count,
                  const LLVMTypeRef *types, value *results, unsigned result_count)
{
    value bare[4 * MAX_DEPTH];
    LLVMTypeRef parameters[4 * MAX_DEPTH];
    for (unsigned i = 0; i < count; i++) {
        bare[i] = without_casts(arguments[i]);
        parameters[i] = LLVMTypeOf(bare[i]);
    }
    LLVMTypeRef fields =
        LLVMStructTypeInContext(l->context, (LLVMTypeRef *)types, result_count, false);
    value nowhere = ir_to_pointer(l, ir_i64(l, 1), ir_pointer_type(l, AS_FLAT));
    value call = LLVMBuildCall2(l->builder, LLVMFunctionType(fields, parameters, count, false),
                                nowhere, bare, count, "");
    for (unsigned i = 0; i < result_count; i++)
        results[i] = LLVMBuildExtractValue(l->builder, call, i, "");
    return call;
}

unsigned opaque_results(value call, value *results)
{
    unsigned count = LLVMCountStructElementTypes(LLVMTypeOf(call));
    memset((void *)results, 0, count * sizeof *results);
    each_use (use, call)
        results[*LLVMGetIndices(LLVMGetUser(use))] = LLVMGetUser(use);
    return count;
}

void opaque_replace(struct lowering *l, value call, const value *results)
{
    for (LLVMUseRef use; (use = LLVMGetFirstUse(call));) {
        value field = LLVMGetUser(use);
        LLVMReplaceAllUsesWith(field, ir_as(l, results[*LLVMGetIndices(field)], LLVMTypeOf(field)));
        LLVMInstructionEraseFromParent(field);
    }
    LLVMInstructionEraseFromParent(call);
}

struct placeholder *placeholder_add(struct lowering *l, value call)
{
    struct placeholder *placeholder = arena_new(&l->arena, struct placeholder, 1);
    placeholder->call = placeholder->place = call;
    vec_push(&matrices_of(l)->placeholders, placeholder);
    *map_at(&l->matrices->placeholder_of, call) = (uintptr_t)placeholder;
    return placeholder;
}

struct placeholder *placeholder_at(struct lowering *l, value instruction)
{
    return LLVMIsACallInst(instruction)
               ? (struct placeholder *)*map_at(&l->matrices->placeholder_of, instruction)
               : NULL;
}

struct placeholder *placeholder_giving(struct lowering *l, value word, unsigned *index)
{
    if (!LLVMIsAExtractValueInst(word))
        return NULL;
    *index = *LLVMGetIndices(word);
    return placeholder_at(l, LLVMGetOperand(word, 0));
}
