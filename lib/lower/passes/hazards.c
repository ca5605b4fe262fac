/* Before gfx10, some results may not be read for a few instructions. LLVM 22 adds the wait states
 * within a block. It adds none across a call or a return, and can add too few where paths join. */
#include "lower/passes/passes.h"

/* What a DPP move needs after any result, and what anything needs after a dot product or the MFMA
 * that we use, besides the jump itself. */
enum { BEFORE_DPP = 1, AFTER_PRODUCT = 6 };

static void wait_before(struct lowering *l, value instruction, unsigned states)
{
    LLVMPositionBuilderBefore(l->builder, instruction);
    ir_call(l, "llvm.amdgcn.sched.barrier", NULL, ir_i32(l, 0));
    ir_call(l, "llvm.amdgcn.s.nop", NULL, ir_constant(l->i16, states - 1));
    ir_call(l, "llvm.amdgcn.sched.barrier", NULL, ir_i32(l, 0));
}

/* Whether a DPP move may come first after the call. */
static bool feeds_dpp(value result)
{
    each_use (use, result) {
        value user = LLVMGetUser(use);
        bool may_vanish = LLVMIsAExtractValueInst(user) || LLVMIsAExtractElementInst(user) ||
                          LLVMIsACastInst(user);
        if (LLVMIsAPHINode(user) || (may_vanish && feeds_dpp(user)) || calls_intrinsic(user, "dpp"))
            return true;
    }
    return false;
}

static void wait_for_products(struct lowering *l, LLVMBasicBlockRef block)
{
    bool is_pending = false;
    each_instruction (at, block) {
        if (!defined_callee(at) && !LLVMIsATerminatorInst(at)) {
            is_pending |= calls_intrinsic(at, "dot") || calls_intrinsic(at, "mfma");
        } else if (is_pending) {
            wait_before(l, at, AFTER_PRODUCT);
            is_pending = false;
        }
    }
}

void add_wait_states(struct lowering *l, value function)
{
    if (l->target->generation >= 10)
        return;
    each_use (use, function)
        if (feeds_dpp(LLVMGetUser(use)))
            wait_before(l, LLVMGetNextInstruction(LLVMGetUser(use)), BEFORE_DPP);
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function);
         block && l->target->features & TARGET_CDNA1; block = LLVMGetNextBasicBlock(block))
        wait_for_products(l, block);
}
