/* The back end passes every implicit input unless an attribute denies it. LLVM's own pass for
 * finding these is slow, and a unit is simple: all functions but the kernel can share one answer.
 */
#include "lower/passes/passes.h"

static const struct {
    const char *attribute;
    const char *intrinsic; /* that reads the input; NULL if nothing here does */
} inputs[] = {
    {"amdgpu-no-workitem-id-x", "llvm.amdgcn.workitem.id.x"},
    {"amdgpu-no-workitem-id-y", "llvm.amdgcn.workitem.id.y"},
    {"amdgpu-no-workitem-id-z", "llvm.amdgcn.workitem.id.z"},
    {"amdgpu-no-workgroup-id-x", "llvm.amdgcn.workgroup.id.x"},
    {"amdgpu-no-workgroup-id-y", "llvm.amdgcn.workgroup.id.y"},
    {"amdgpu-no-workgroup-id-z", "llvm.amdgcn.workgroup.id.z"},
    {"amdgpu-no-cluster-id-x", "llvm.amdgcn.workgroup.id.x"},
    {"amdgpu-no-cluster-id-y", "llvm.amdgcn.workgroup.id.y"},
    {"amdgpu-no-cluster-id-z", "llvm.amdgcn.workgroup.id.z"},
    {"amdgpu-no-dispatch-ptr", "llvm.amdgcn.dispatch.ptr"},
    {"amdgpu-no-dispatch-id", "llvm.amdgcn.dispatch.id"},
    {"amdgpu-no-implicitarg-ptr", "llvm.amdgcn.implicitarg.ptr"},
    {"amdgpu-no-queue-ptr", NULL},
    {"amdgpu-no-lds-kernel-id", NULL},
    {"amdgpu-no-hostcall-ptr", NULL},
    {"amdgpu-no-heap-ptr", NULL},
    {"amdgpu-no-multigrid-sync-arg", NULL},
    {"amdgpu-no-default-queue", NULL},
    {"amdgpu-no-completion-action", NULL},
};

/* A kernel must also provide what its callees read. */
static bool needs(struct lowering *l, value function, const char *intrinsic)
{
    value kernel = l->program.routines->code,
          reader = intrinsic ? LLVMGetNamedFunction(l->module, intrinsic) : NULL;
    for (LLVMUseRef use = reader ? LLVMGetFirstUse(reader) : NULL; use; use = LLVMGetNextUse(use))
        if (function == kernel || function_of(LLVMGetUser(use)) != kernel)
            return true;
    return false;
}

void deny_unused_inputs(struct lowering *l, value function)
{
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        if (!needs(l, function, inputs[i].intrinsic))
            set_attribute(l, function, inputs[i].attribute, "");
    if (!l->has_generic_frames)
        set_attribute(l, function, "amdgpu-no-flat-scratch-init", "");
    if (l->target->features & TARGET_CDNA2) /* MFMA takes ordinary registers there */
        set_attribute(l, function, "amdgpu-agpr-alloc", "0");
}
