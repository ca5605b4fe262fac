/* A unit as an LLVM module: its functions and their attributes. */
#include "lower/ir.h"

#include <stdio.h>
#include <string.h>

void lower_error(struct lowering *l, const struct insn *insn, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    ptx_verror(l->unit->module, l->diag, insn->at, kernel_of(l), format, args);
    va_end(args);
}

void set_attribute(struct lowering *l, value function, const char *name, const char *setting)
{
    LLVMAddAttributeAtIndex(
        function, LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(l->context, name, strlen(name), setting, strlen(setting)));
}

static LLVMAttributeRef enum_attribute(struct lowering *l, const char *name, uint64_t setting)
{
    return LLVMCreateEnumAttribute(l->context, LLVMGetEnumAttributeKindForName(name, strlen(name)),
                                   setting);
}

void set_flag(struct lowering *l, value function_or_call, const char *name)
{
    if (LLVMIsACallInst(function_or_call))
        LLVMAddCallSiteAttribute(function_or_call, LLVMAttributeFunctionIndex,
                                 enum_attribute(l, name, 0));
    else
        LLVMAddAttributeAtIndex(function_or_call, LLVMAttributeFunctionIndex,
                                enum_attribute(l, name, 0));
}

bool has_flag(value function, const char *name)
{
    return LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                       LLVMGetEnumAttributeKindForName(name, strlen(name)));
}

/* All functions share the kernel's mode and its budget of registers. */
void set_common_attributes(struct lowering *l, value function)
{
    char threads[24];
    snprintf(threads, sizeof threads, "1,%u", l->most_threads);
    set_flag(l, function, "convergent");
    set_flag(l, function, "nounwind");
    if (!l->program.recurses) /* or the runtime would set a stack of unknown depth aside */
        set_flag(l, function, "norecurse");
    set_attribute(l, function, "amdgpu-flat-work-group-size", threads);
    if (l->flushes_f32)
        set_attribute(l, function, "denormal-fp-math-f32", "preserve-sign,preserve-sign");
}

/* The parameters only describe the layout: code reads them through the segment's pointer. */
static value declare_kernel(struct lowering *l, const char *name)
{
    const struct ptx_function *kernel = kernel_of(l);
    LLVMTypeRef *types = arena_new(&l->arena, LLVMTypeRef, kernel->param_count);
    for (uint32_t i = 0; i < kernel->param_count; i++)
        types[i] = ir_pointer_type(l, AS_CONSTANT);
    value code = LLVMAddFunction(
        l->module, name,
        LLVMFunctionType(LLVMVoidTypeInContext(l->context), types, kernel->param_count, false));
    LLVMSetFunctionCallConv(code, LLVMAMDGPUKERNELCallConv);
    LLVMSetVisibility(code, LLVMProtectedVisibility);
    unsigned byref = LLVMGetEnumAttributeKindForName("byref", 5);
    for (uint32_t i = 0; i < kernel->param_count; i++) {
        const struct symbol *param = kernel->signature[i];
        LLVMAddAttributeAtIndex(
            code, i + 1,
            LLVMCreateTypeAttribute(l->context, byref, LLVMArrayType2(l->i8, param->size)));
        LLVMAddAttributeAtIndex(code, i + 1, enum_attribute(l, "align", param->alignment));
    }
    char size[16];
    snprintf(size, sizeof size, "%u", l->shared.size);
    set_attribute(l, code, "amdgpu-lds-size", size);
    set_attribute(l, code, "uniform-work-group-size", "true");
    set_common_attributes(l, code);
    return code;
}

value add_function(struct lowering *l, const char *name, LLVMTypeRef type)
{
    value code = LLVMAddFunction(l->module, name, type);
    LLVMSetLinkage(code, LLVMInternalLinkage);
    LLVMSetUnnamedAddress(code, LLVMGlobalUnnamedAddr);
    set_flag(l, code, "noinline");
    set_common_attributes(l, code);
    return code;
}

static void build(struct lowering *l, const char *kernel_name)
{
    struct routine *routines = l->program.routines, *end = routines + l->program.routine_count;
    bool named = kernel_name == kernel_of(l)->symbol->name;
    l->most_threads = thread_bound(l);
    routines->code = declare_kernel(l, kernel_name);
    for (struct routine *routine = routines + 1; routine < end; routine++)
        routine->code = add_function(l, named ? routine->function->symbol->name : "function",
                                     routine_type(l, routine));
    for (struct routine *routine = routines; routine < end; routine++)
        lower_routine(l, routine);
    link_helpers(l);
}

bool lower_unit(const struct unit *unit, const struct target *target, LLVMTargetMachineRef machine,
                const char *kernel_name, LLVMModuleRef module, struct diag *diag)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    struct lowering l = {
        .unit = unit,
        .target = target,
        .diag = diag,
        .context = context,
        .module = module,
        .builder = LLVMCreateBuilderInContext(context),
        .i1 = LLVMInt1TypeInContext(context),
        .i8 = LLVMInt8TypeInContext(context),
        .i16 = LLVMInt16TypeInContext(context),
        .i32 = LLVMInt32TypeInContext(context),
        .i64 = LLVMInt64TypeInContext(context),
        .f16 = LLVMHalfTypeInContext(context),
        .f32 = LLVMFloatTypeInContext(context),
        .f64 = LLVMDoubleTypeInContext(context),
    };

    unsigned errors_before = diag->errors;
    if (plan_unit(&l))
        build(&l, kernel_name);
    if (diag->errors == errors_before)
        optimise(&l, machine);
    LLVMDisposeBuilder(l.builder);
    free(l.libraries.items);
    free(l.program.routine_of.entries);
    free(l.shared.offsets.entries);
    arena_free(&l.arena);
    return diag->errors == errors_before;
}
