/* Questions about IR that LLVM's C API does not answer at once. */
#include "lower/passes/passes.h"

#include <string.h>

struct layout layout_of(struct lowering *l, value function)
{
    struct layout layout = {.count = LLVMCountBasicBlocks(function)};
    layout.blocks = arena_new(&l->arena, LLVMBasicBlockRef, layout.count);
    LLVMGetBasicBlocks(function, layout.blocks);
    for (size_t i = 0; i < layout.count; i++)
        *map_at(&layout.positions, layout.blocks[i]) = i;
    return layout;
}

size_t layout_successor(struct layout *layout, size_t block, unsigned n)
{
    value jump = LLVMGetBasicBlockTerminator(layout->blocks[block]);
    return *map_at(&layout->positions, LLVMGetSuccessor(jump, n));
}

static value callee_of(value any)
{
    return LLVMIsACallInst(any) ? LLVMIsAFunction(LLVMGetCalledValue(any)) : NULL;
}

bool calls_intrinsic(value any, const char *part)
{
    value callee = callee_of(any);
    return callee && LLVMGetIntrinsicID(callee) &&
           strstr(LLVMGetValueName2(callee, &(size_t){0}), part);
}

value defined_callee(value any)
{
    value callee = callee_of(any);
    return callee && !LLVMIsDeclaration(callee) ? callee : NULL;
}

unsigned words_of(struct lowering *l, value any)
{
    LLVMTypeRef type = LLVMTypeOf(any);
    unsigned words = (LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(l->module), type) + 31) / 32,
             parts = LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
    return words > parts ? words : parts;
}
