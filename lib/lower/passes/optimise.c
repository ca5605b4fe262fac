/* PTX is optimised already; these passes only clean up after lowering. */
#include "lower/passes/passes.h"

#include <llvm-c/Transforms/PassBuilder.h>

static void run_passes(struct lowering *l, LLVMTargetMachineRef machine, struct buffer *passes)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    buffer_printf(passes, ")");
    LLVMCantFail(LLVMRunPasses(l->module, (char *)passes->data, machine, options));
    LLVMDisposePassBuilderOptions(options);
    buffer_free(passes);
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

void optimise(struct lowering *l, LLVMTargetMachineRef machine)
{
    struct buffer passes = {0};
    buffer_printf(&passes, "%sfunction(mem2reg%s", l->has_helpers ? "always-inline," : "",
                  l->has_frames ? ",dce,sroa" : "");
    if (may_hold_ladder(l->program.routines)) {
        run_passes(l, machine, &passes);
        reroll_ladders(l, l->program.routines->code);
        buffer_printf(&passes, "function(unreachableblockelim");
    }
    buffer_printf(&passes, ",early-cse,simplifycfg");
    if (l->program.routine_count > 1)
        buffer_printf(&passes, ",tailcallelim");
    if (l->has_frames)
        buffer_printf(&passes, ",amdgpu-promote-alloca");
    if (l->op_counts[OP_ATOM] || l->op_counts[OP_RED])
        buffer_printf(&passes, ",amdgpu-atomic-optimizer<strategy=iterative>");
    run_passes(l, machine, &passes);
    if (!l->program.routines->yields && !l->has_matrix_operations &&
        outline_repeats(l, l->program.routines->code)) {
        buffer_printf(&passes, "mergefunc,always-inline,globaldce,function(dce,simplifycfg");
        run_passes(l, machine, &passes);
    }
    each_function (function, l->module)
        if (!LLVMIsDeclaration(function)) {
            secure_fences(l, function);
            limit_scheduling(l, function);
            add_wait_states(l, function);
            deny_unused_inputs(l, function);
        }
}
