/* The passes of LLVM's -O1 back end that we leave out. docs/benchmarks.md has what that gains. */
#include "codegen/passes.h"

#include "support/span.h"

#include <string.h>

static const char *const left_out[] = {
    /* For languages, targets and features that lowering never produces. */
    "always-inline",
    "amdgpu-always-inline",
    "amdgpu-export-kernel-runtime-handles",
    "amdgpu-lower-buffer-fat-pointers",
    "amdgpu-lower-ctor-dtor",
    "amdgpu-lower-exec-sync",
    "amdgpu-lower-kernel-arguments",
    "amdgpu-lower-module-lds",
    "amdgpu-lower-vgpr-encoding",
    "amdgpu-nsa-reassign",
    "amdgpu-preload-kern-arg-prolog",
    "amdgpu-preload-kernel-arguments",
    "amdgpu-printf-runtime-binding",
    "amdgpu-remove-incompatible-functions",
    "amdgpu-sw-lower-lds",
    "callbrprepare",
    "expand-memcmp",
    "expand-reductions",
    "fentry-insert",
    "fixup-statepoint-caller-saved",
    "livedebugvalues",
    "lowerinvoke",
    "machine-sanmd",
    "mergeicmps",
    "objc-arc-contract",
    "partially-inline-libcalls",
    "post-inline-ee-instrument",
    "remove-loads-into-fake-uses",
    "removeredundantdebugvalues",
    "replace-with-veclib",
    "safe-stack",
    "scalarize-masked-mem-intrin",
    "scoped-noalias-aa",
    "stack-coloring",
    "stack-frame-layout",

    "tbaa",
    "xray-instrumentation",

    /* Lowering runs these, on the units that have a use for them. */
    "amdgpu-atomic-optimizer",
    "amdgpu-promote-alloca",

    /* Optimisations that find next to nothing in PTX, which has been through their like. */
    "amdgpu-codegenprepare",
    "amdgpu-uniform-intrinsic-combine",
    "canon-freeze",
    "codegenprepare",
    "consthoist",
    "early-tailduplication",
    "flattencfg",
    "loop-reduce",
    "machine-cp",
    "machine-cse",
    "machine-latecleanup",
    "machine-sink",
    "machinelicm",
    "postra-machine-sink",
    "shrink-wrap",
    "sink",
    "tailduplication",
};

static bool is_among(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!strcmp(name, names[i]))
            return true;
    return false;
}

bool passes_for_straight_code(const char *name)
{
    return !is_among(name, left_out, COUNT_OF(left_out));
}

/* These pay in long blocks, where they let accumulating instructions pair up. Elsewhere they are a
 * tenth of the time: live variables clear a table of every physical register for each block. */
bool passes_for_branchy_code(const char *name)
{
    static const char *const for_long_blocks[] = {"livevars", "si-opt-vgpr-liverange",
                                                  "postmisched"};
    return !is_among(name, for_long_blocks, COUNT_OF(for_long_blocks)) &&
           passes_for_straight_code(name);
}

bool passes_find_branchy(LLVMModuleRef module)
{
    enum { LONG_BLOCK = 160 };
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
             block = LLVMGetNextBasicBlock(block)) {
            size_t length = 0;
            for (LLVMValueRef next = LLVMGetFirstInstruction(block); next;
                 next = LLVMGetNextInstruction(next))
                if (++length == LONG_BLOCK)
                    return false;
        }
    return true;
}
