/* PTX is optimised already; these passes only clean up after lowering. */
#include "lower/passes/passes.h"

#include <llvm-c/Transforms/PassBuilder.h>

static void run_passes(struct lowering *l, LLVMTargetMachineRef machine, const char *passes)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMCantFail(LLVMRunPasses(l->module, passes, machine, options));
    LLVMDisposePassBuilderOptions(options);
}

static bool may_hold_ladder(const struct routine *routine)
{
    for (uint32_t b = 0; b < routine->flow.block_count; b++)
        if (routine->flow.blocks[b].predecessor_count >= LEAST_RUNGS)
            return true;
    return false;
}

/* Both of the back end's schedulers take time that grows with the square of what they may reorder.
 */
static void limit_scheduling(struct lowering *l, value function)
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

static void shrink_kernel(struct lowering *l, LLVMTargetMachineRef machine)
{

    const struct routine *kernel = l->program.routines;
    if (kernel->yields || l->has_matrix_operations || l->op_counts[OP_STACKSAVE])
        return;
    if (outline_repeats(l, kernel->code))
        run_passes(l, machine,
                   "mergefunc,always-inline,globaldce,function(mem2reg,dce,simplifycfg)");
    if (needs_cutting(kernel->code)) {
        run_passes(l, machine,
                   "function(loop-simplify)"); /* a piece cannot start at a loop's head */
        cut_into_pieces(l, kernel->code);
        run_passes(l, machine, "function(mem2reg)");
    }
}

/* "early-cse" shares addresses between blocks, but a constant offset is free only in the block of
 * its access. */
static void sink_offsets(struct lowering *l, value function)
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
static void fault_where_unreachable(struct lowering *l, value function)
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

static void simplify(struct lowering *l, LLVMTargetMachineRef machine)
{
    struct buffer passes = {0};
    buffer_printf(&passes, "%sfunction(mem2reg%s", l->has_helpers ? "always-inline," : "",
                  l->has_frames ? ",dce,sroa" : "");
    if (may_hold_ladder(l->program.routines)) {
        buffer_printf(&passes, ")");
        run_passes(l, machine, (char *)passes.data);
        reroll_ladders(l, l->program.routines->code);
        passes.size = 0;
        buffer_printf(&passes, "function(unreachableblockelim");
    }
    buffer_printf(&passes, ",early-cse,simplifycfg");
    if (l->program.routine_count > 1)
        buffer_printf(&passes, ",tailcallelim");
    if (l->has_frames)
        buffer_printf(&passes, ",amdgpu-promote-alloca");
    if (l->op_counts[OP_ATOM] || l->op_counts[OP_RED])
        buffer_printf(&passes, ",amdgpu-atomic-optimizer<strategy=iterative>");
    buffer_printf(&passes, ")");
    run_passes(l, machine, (char *)passes.data);
    buffer_free(&passes);
}

void optimise(struct lowering *l, LLVMTargetMachineRef machine)
{
    simplify(l, machine);
    each_function (function, l->module) {
        fault_where_unreachable(l, function);
        sink_offsets(l, function);
        relieve_pressure(l, function);
    }
    shrink_kernel(l, machine);
    each_function (function, l->module)
        if (!LLVMIsDeclaration(function)) {

            secure_fences(l, function);
            limit_scheduling(l, function);
            add_wait_states(l, function);
            deny_unused_inputs(l, function);
        }
}
