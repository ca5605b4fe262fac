/* The passes of LLVM's -O1 back end that we leave out. docs/benchmarks.md has what that gains. */
#include "codegen/passes.h"

#include "support/span.h"

#include <stdio.h>
#include <stdlib.h>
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
    "stack-protector",
    "tbaa",
    "xray-instrumentation",

    /* Optimisations that find next to nothing in PTX, which has been through their like. */
    "amdgpu-uniform-intrinsic-combine",
    "canon-freeze",
    "codegenprepare",
    "consthoist",
    "early-tailduplication",
    "flattencfg",
    "loop-reduce",
    "machine-cse",
    "machine-latecleanup",
    "machine-sink",
    "machinelicm",
    "postra-machine-sink",
    "shrink-wrap",
    "sink",
    "tailduplication",
};

bool passes_for_straight_code(const char *name)
{
    char key[100];
    snprintf(key, sizeof key, " %s ", name);
    if (getenv("X_KEEP") && strstr(getenv("X_KEEP"), key))
        return true;
    if (getenv("X_DROP") && strstr(getenv("X_DROP"), key))
        return false;
    for (size_t i = 0; i < COUNT_OF(left_out); i++)
        if (!strcmp(name, left_out[i]))
            return false;
    return true;
}

/* Live variables clear a table of every physical register for each block. What they buy is
 * accumulating instructions in long blocks, which can then pair up. */
bool passes_for_branchy_code(const char *name)
{
    return strcmp(name, "livevars") != 0 && strcmp(name, "si-opt-vgpr-liverange") != 0 &&
           passes_for_straight_code(name);
}

bool passes_find_branchy(LLVMModuleRef module)
{
    enum { MANY_BLOCKS = 48, LONG_BLOCK = 256 };
    size_t blocks = 0;
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
             block = LLVMGetNextBasicBlock(block), blocks++) {
            size_t length = 0;
            for (LLVMValueRef next = LLVMGetFirstInstruction(block); next;
                 next = LLVMGetNextInstruction(next))
                if (++length == LONG_BLOCK)
                    return false;
        }
    return blocks >= MANY_BLOCKS;
}
