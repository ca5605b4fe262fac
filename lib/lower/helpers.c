/* Calls into lib/device, whose bitcode is read lazily and only by the units that need it. */
#include "device/bitcode.h"
#include "lower/ir.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <string.h>

/* A helper's name starts with that of its file: `fault_report` is in fault.c. */
static LLVMModuleRef library_of(struct lowering *l, const char *name)
{
    size_t length = strcspn(name, "_");
    const struct device_bitcode *bitcode = device_bitcodes;
    while (strncmp(bitcode->name, name, length) != 0 || bitcode->name[length])
        bitcode++;
    vec_each (library, &l->libraries)
        if (library->bitcode == bitcode)
            return library->module;
    LLVMModuleRef module;
    LLVMGetBitcodeModuleInContext2(l->context,
                                   LLVMCreateMemoryBufferWithMemoryRange(
                                       (const char *)bitcode->bytes, bitcode->size, name, false),
                                   &module);
    vec_push(&l->libraries, (struct helper_library){bitcode, module});
    return module;
}

static value fit_argument(struct lowering *l, value argument, LLVMTypeRef type)
{
    LLVMTypeKind from = LLVMGetTypeKind(LLVMTypeOf(argument)), to = LLVMGetTypeKind(type);
    if (to == LLVMPointerTypeKind)
        return from == LLVMPointerTypeKind ? LLVMBuildPointerCast(l->builder, argument, type, "")
                                           : ir_to_pointer(l, argument, type);
    return from == LLVMIntegerTypeKind && to == from ? ir_zext(l, argument, type)
                                                     : ir_as(l, argument, type);
}

/* The dot keeps helpers apart from anything that PTX can name. */
static value declare_helper(struct lowering *l, const char *name)
{
    char *symbol = xformat("device.%s", name);
    value helper = LLVMGetNamedFunction(l->module, symbol);
    if (!helper) {
        value definition = LLVMGetNamedFunction(library_of(l, name), name);
        LLVMSetValueName2(definition, symbol, strlen(symbol));
        helper = LLVMAddFunction(l->module, symbol, LLVMGlobalGetValueType(definition));
    }
    free(symbol);
    return helper;
}

value call_helper_with(struct lowering *l, const char *name, const value *arguments, size_t count)
{
    value helper = declare_helper(l, name), *fitted = arena_new(&l->arena, value, count);
    for (size_t i = 0; i < count; i++)
        fitted[i] = fit_argument(l, arguments[i], LLVMTypeOf(LLVMGetParam(helper, i)));
    return LLVMBuildCall2(l->builder, LLVMGlobalGetValueType(helper), helper, fitted, count, "");
}

/* A helper stays out of line if it has several callers, unless its source insists either way. */
static void settle_helper(struct lowering *l, value helper)
{
    LLVMSetVisibility(helper, LLVMDefaultVisibility);
    LLVMSetLinkage(helper, LLVMInternalLinkage);
    set_common_attributes(l, helper);
    LLVMUseRef use = LLVMGetFirstUse(helper);
    if (!has_flag(helper, "noinline") && !(use && LLVMGetNextUse(use)))
        set_flag(l, helper, "alwaysinline");
    l->has_helpers |= has_flag(helper, "alwaysinline");
}

void link_helpers(struct lowering *l)
{
    vec_each (library, &l->libraries) {
        /* The linker then takes only what is called. */
        each_function (helper, library->module)
            if (!LLVMIsDeclaration(helper) && LLVMGetLinkage(helper) == LLVMExternalLinkage)
                LLVMSetLinkage(helper, LLVMLinkOnceODRLinkage);
        LLVMLinkModules2(l->module, library->module);
    }
    each_function (helper, l->module)
        if (LLVMGetLinkage(helper) == LLVMLinkOnceODRLinkage)
            settle_helper(l, helper);
}
