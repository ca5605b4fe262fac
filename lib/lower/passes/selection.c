/* Small changes that lead the back end to right and cheap instructions. */
#include "lower/passes/passes.h"

/* "early-cse" shares addresses between blocks, but a constant offset is free only in the block of
 * its access. */
void sink_offsets(struct lowering *l, value function)
{
    each_block (block, function)
        each_instruction (access, block) {
            unsigned which = LLVMIsAStoreInst(access) != NULL;
            value pointer = which || LLVMIsALoadInst(access) ? LLVMGetOperand(access, which) : NULL;
            if (!LLVMIsAGetElementPtrInst(pointer) || LLVMGetInstructionParent(pointer) == block ||
                LLVMGetNumOperands(pointer) != 2 || !LLVMIsConstant(LLVMGetOperand(pointer, 1)))
                continue;
            value copy = LLVMInstructionClone(pointer);
            LLVMPositionBuilderBefore(l->builder, access);
            LLVMInsertIntoBuilder(l->builder, copy);
            LLVMSetOperand(access, which, copy);
            if (!LLVMGetFirstUse(pointer))
                LLVMInstructionEraseFromParent(pointer);
        }
}

/* LLVM takes a store through a register that was never set for unreachable, and would let the
 * wavefront run on into whatever follows the function. It faults instead. */
void fault_where_unreachable(struct lowering *l, value function)
{
    each_block (block, function) {
        value last = LLVMGetBasicBlockTerminator(block);
        if (!LLVMIsAUnreachableInst(last))
            continue;
        LLVMInstructionEraseFromParent(last);
        LLVMPositionBuilderAtEnd(l->builder, block);
        value nowhere = LLVMConstNull(ir_pointer_type(l, AS_GLOBAL));
        LLVMSetVolatile(LLVMBuildStore(l->builder, ir_i32(l, 0), nowhere), true);
        LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
        bool returns_value = LLVMGetTypeKind(result) != LLVMVoidTypeKind;
        LLVMBuildRet(l->builder, returns_value ? LLVMGetPoison(result) : NULL);
    }
}

static bool may_hold_zero(struct lowering *l, value any)
{
    bool is_pair = LLVMGetTypeKind(LLVMTypeOf(any)) == LLVMVectorTypeKind;
    return LLVMIsConstant(any) && LLVMTypeOf(any) != l->f64 && (is_pair || LLVMIsNull(any));
}

static void hide_zero(struct lowering *l, value user, unsigned which)
{
    value constant = LLVMGetOperand(user, which);
    if (!may_hold_zero(l, constant))
        return;
    LLVMPositionBuilderBefore(l->builder, user);
    LLVMTypeRef type = LLVMTypeOf(constant),
                bits = LLVMIntTypeInContext(l->context, ir_width(type));
    value hidden = ir_call(l, "llvm.amdgcn.readfirstlane", bits, ir_as(l, constant, bits));
    LLVMSetOperand(user, which, ir_as(l, hidden, type));
}

/* LLVM 22 selects `0 - x` as `-x`, whose sign is wrong where x is 0, and makes that of `-x + 0` and
 * `x * -1 + 0` first. Reading a lane hides the constant until that is past. */
void hide_zero_addends(struct lowering *l, value function)
{
    each_block (block, function)
        each_instruction (sum, block) {
            LLVMOpcode opcode = LLVMGetInstructionOpcode(sum);
            if (opcode == LLVMFSub || opcode == LLVMFAdd)
                hide_zero(l, sum, 0);
            if (opcode == LLVMFAdd)
                hide_zero(l, sum, 1);
            if (calls_intrinsic(sum, "llvm.fma.") &&
                (LLVMIsConstant(LLVMGetOperand(sum, 0)) || LLVMIsConstant(LLVMGetOperand(sum, 1))))
                hide_zero(l, sum, 2);
        }
}

/* Both of the back end's schedulers take time that grows with the square of what they may reorder.
 */
void limit_scheduling(struct lowering *l, value function)
{
    enum { WINDOW = 192 };
    each_block (block, function) {
        unsigned length = 0;
        each_instruction (next, block) {
            LLVMOpcode opcode = LLVMGetInstructionOpcode(next);
            bool is_free = opcode == LLVMPHI || opcode == LLVMBitCast ||
                           opcode == LLVMExtractElement || opcode == LLVMInsertElement ||
                           opcode == LLVMGetElementPtr || opcode == LLVMIntToPtr ||
                           opcode == LLVMShuffleVector;
            if (!is_free && ++length % WINDOW == 0) {
                LLVMPositionBuilderBefore(l->builder, next);
                ir_call(l, "llvm.amdgcn.sched.barrier", NULL, ir_i32(l, 0));
            }
        }
    }
}
