/* PTX is optimised already; these passes only clean up after lowering. */
#include "lower/lowering.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Transforms/PassBuilder.h>

void optimise(struct lowering *l, LLVMTargetMachineRef machine)
{
    if (getenv("X_VERIFY"))
        LLVMVerifyModule(l->module, LLVMAbortProcessAction, NULL);
    char *passes =
        xformat("%sfunction(mem2reg,%s%s)", l->has_helpers ? "always-inline," : "",
                l->has_frames ? "dce,sroa," : "",
                getenv("X_PASSES") ? getenv("X_PASSES")
                                   : "early-cse,instcombine<no-verify-fixpoint>,simplifycfg");
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMCantFail(LLVMRunPasses(l->module, passes, machine, options));
    LLVMDisposePassBuilderOptions(options);
    free(passes);
    for (value function = LLVMGetFirstFunction(l->module); function;
         function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function)) {
            secure_fences(l, function);
            secure_calls(l, function);
            deny_unused_inputs(l, function);
        }
}
