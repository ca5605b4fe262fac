/* Before gfx10, some results may not be read for a few instructions. LLVM 22 adds the wait states
 * within a function, but not across a call or a return. */
#include "lower/ir.h"

#include <string.h>

/* What a DPP move needs after any result, and what anything needs after a dot product or the MFMA
 * that we use. A jump counts as one. */
enum { BEFORE_DPP = 2, AFTER_PRODUCT = 7 };

static void wait_before(struct lowering *l, value instruction, unsigned states)
{
    LLVMPositionBuilderBefore(l->builder, instruction);
    ir_call(l, "llvm.amdgcn.sched.barrier", NULL, ir_i32(l, 0));
    ir_call(l, "llvm.amdgcn.s.nop", NULL, ir_constant(l->i16, states - 2));
    ir_call(l, "llvm.amdgcn.sched.barrier", NULL, ir_i32(l, 0));
}

static value function_of(value instruction)
{
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

static bool is_named_with(value callee, const char *part)
{
    return LLVMGetIntrinsicID(callee) && strstr(LLVMGetValueName2(callee, &(size_t){0}), part);
}

static bool calls_intrinsic(struct lowering *l, value function, const char *part)
{
    for (value callee = LLVMGetFirstFunction(l->module); callee;
         callee = LLVMGetNextFunction(callee))
        for (LLVMUseRef use = is_named_with(callee, part) ? LLVMGetFirstUse(callee) : NULL; use;
             use = LLVMGetNextUse(use))
            if (function_of(LLVMGetUser(use)) == function)
                return true;
    return false;
}

static bool has_slow_results(struct lowering *l, value function)
{
    return l->target->features & TARGET_CDNA2 &&
           (calls_intrinsic(l, function, "dot") || calls_intrinsic(l, function, "mfma"));
}

/* Whether a DPP move may come first after the call. */
static bool feeds_dpp(value result)
{
    for (LLVMUseRef use = LLVMGetFirstUse(result); use; use = LLVMGetNextUse(use)) {
        value user = LLVMGetUser(use);
        bool may_vanish = LLVMIsAExtractValueInst(user) || LLVMIsAExtractElementInst(user) ||
                          LLVMIsACastInst(user);
        if (LLVMIsAPHINode(user) || (may_vanish && feeds_dpp(user)) ||
            (LLVMIsACallInst(user) && is_named_with(LLVMGetCalledValue(user), "dpp")))
            return true;
    }
    return false;
}

void secure_calls(struct lowering *l, value function)
{
    if (l->target->generation >= 10 || !LLVMGetFirstUse(function))
        return;
    value caller = NULL;
    bool caller_is_slow = false;
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        value call = LLVMGetUser(use);
        if (caller != function_of(call))
            caller_is_slow = has_slow_results(l, caller = function_of(call));
        if (caller_is_slow)
            wait_before(l, call, AFTER_PRODUCT);
        if (feeds_dpp(call))
            wait_before(l, LLVMGetNextInstruction(call), BEFORE_DPP);
    }
    if (!has_slow_results(l, function))
        return;
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        if (LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block)))
            wait_before(l, LLVMGetBasicBlockTerminator(block), AFTER_PRODUCT);
}
