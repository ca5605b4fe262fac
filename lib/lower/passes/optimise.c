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

static void shrink_kernel(struct lowering *l, LLVMTargetMachineRef machine)
{
    const struct routine *kernel = l->program.routines;
    if (kernel->yields || l->has_matrix_operations || l->op_counts[OP_STACKSAVE])
        return;
    if (outline_repeats(l, kernel->code))
        run_passes(l, machine,
                   "mergefunc,always-inline,globaldce,function(mem2reg,dce,simplifycfg)");
    if (needs_cutting(kernel->code)) {
        /* A piece cannot start at a loop's head. */
        run_passes(l, machine, "function(loop-simplify)");
        cut_into_pieces(l, kernel->code);
        run_passes(l, machine, "function(mem2reg)");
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
    if (l->has_pending_shuffles)
        buffer_printf(&passes, ",loop-unroll<no-partial;no-runtime;no-peeling;full-unroll-max=6>");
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
    finish_shuffles(l);
    each_function (function, l->module) {
        fault_where_unreachable(l, function);
        sink_offsets(l, function);
        relieve_pressure(l, function);
    }
    shrink_kernel(l, machine);
    each_function (function, l->module)
        if (!LLVMIsDeclaration(function)) {
            hide_zero_addends(l, function);
            secure_fences(l, function);
            limit_scheduling(l, function);
            add_wait_states(l, function);
            deny_unused_inputs(l, function);
        }
}
