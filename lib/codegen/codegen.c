#include "codegen/codegen.h"

#include "codegen/backend.h"
#include "codegen/passes.h"
#include "lower/lower.h"
#include "support/memory.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <string.h>

static const char triple[] = "amdgcn-amd-amdhsa";

/* Made once for each target, and kept for the life of the process. */
struct machine {
    const struct target *target;
    LLVMTargetMachineRef llvm;
    LLVMTargetDataRef layout;
    struct backend *backends[2]; /* for straight and for branchy code; made when first needed */
    struct machine *next;
};

static void start_llvm(void)
{
    static const char *const options[] = {
        "ptx2gcn",
        "-disable-promote-alloca-to-lds", /* lowering lays shared memory out itself */
        "-enable-ipra",                   /* a call clobbers only what the callee uses */
        /* These take time that grows with the square of a block's memory accesses. */
        "-combiner-global-alias-analysis=false",
        "-combiner-tokenfactor-inline-limit=8",
        "-amdgpu-enable-merge-m0=false",
        /* The scheduler's later stages rarely pay. */
        "-amdgpu-disable-unclustered-high-rp-reschedule",
        "-amdgpu-disable-clustered-low-occupancy-reschedule",

    };
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
    LLVMInitializeAMDGPUAsmParser();
    LLVMParseCommandLineOptions(COUNT_OF(options), options, NULL);
}

static struct machine *machine_for(const struct target *target)
{
    static struct machine *machines;
    if (!machines)
        start_llvm();
    for (struct machine *machine = machines; machine; machine = machine->next)
        if (machine->target == target)
            return machine;

    LLVMTargetRef amdgpu;
    LLVMGetTargetFromTriple(triple, &amdgpu, NULL);
    /* gfx906 may have SRAM ECC on, under which a d16 load clears the other half of its register. */
    const char *features = strcmp(target->name, "gfx9-generic") ? "" : "+sramecc-support";
    if (target->generation >= 11) /* With 16-bit registers, LLVM 22 can lose half of a pair. */
        features = "-real-true16";
    struct machine *machine = xcalloc(1, sizeof *machine);
    machine->target = target;
    machine->llvm = LLVMCreateTargetMachine(amdgpu, triple, target->name, features,
                                            LLVMCodeGenLevelLess, LLVMRelocPIC, LLVMCodeModelSmall);
    machine->layout = LLVMCreateTargetDataLayout(machine->llvm);
    machine->next = machines;
    return machines = machine;
}

static struct backend *create_backend(const struct machine *machine, bool branchy, bool assembly)
{
    return backend_create(machine->llvm, assembly,
                          branchy ? passes_for_branchy_code : passes_for_straight_code);
}

static struct backend *backend_for(struct machine *machine, bool branchy)
{
    if (!machine->backends[branchy])
        machine->backends[branchy] = create_backend(machine, branchy, false);
    return machine->backends[branchy];
}

struct report {
    const struct unit *unit;
    struct diag *diag;
};

static void on_diagnostic(LLVMDiagnosticInfoRef info, void *context)
{
    if (LLVMGetDiagInfoSeverity(info) != LLVMDSError)
        return;
    const struct report *report = context;
    char *message = LLVMGetDiagInfoDescription(info);
    message[strcspn(message, "\n")] = 0;
    ptx_unit_error(report->unit, report->diag, message);
    LLVMDisposeMessage(message);
}

static LLVMModuleRef create_module(LLVMContextRef context, const struct machine *machine)
{
    static const char flag[] = "amdhsa_code_object_version";
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", context);
    LLVMSetTarget(module, triple);
    LLVMSetModuleDataLayout(module, machine->layout);
    LLVMValueRef version =
        LLVMConstInt(LLVMInt32TypeInContext(context),
                     machine->target->features & TARGET_GENERIC ? 600 : 500, false);
    LLVMAddModuleFlag(module, LLVMModuleFlagBehaviorError, flag, sizeof flag - 1,
                      LLVMValueAsMetadata(version));
    return module;
}

static void emit(LLVMModuleRef module, struct machine *machine, enum codegen_output output,
                 struct buffer *out)
{
    if (output == CODEGEN_LLVM) {
        char *text = LLVMPrintModuleToString(module);
        buffer_append(out, text, strlen(text));
        LLVMDisposeMessage(text);
        return;
    }
    bool branchy = passes_find_branchy(module);
    struct backend *backend = output == CODEGEN_OBJECT ? backend_for(machine, branchy)
                                                       : create_backend(machine, branchy, true);
    struct span code = backend_run(backend, module);
    buffer_append(out, code.data, code.size);
    if (output != CODEGEN_OBJECT)
        backend_free(backend);
}

bool codegen_compile(const struct unit *unit, const struct target *target,
                     enum codegen_output output, struct diag *diag, struct buffer *out)
{
    struct machine *machine = machine_for(target);
    unsigned errors_before = diag->errors;
    LLVMContextRef context = LLVMContextCreate();
    LLVMContextSetDiscardValueNames(context, true);
    LLVMContextSetDiagnosticHandler(context, on_diagnostic, &(struct report){unit, diag});
    LLVMModuleRef module = create_module(context, machine);

    const char *name =
        output == CODEGEN_OBJECT ? UNIT_SYMBOL : ptx_info(unit->module)->kernels[unit->kernel].name;
    if (lower_unit(unit, target, machine->llvm, name, module, diag)) {
        /* Verifying is too slow for every compile, but tests and fuzzers ask for text. */
        if (output != CODEGEN_OBJECT)
            LLVMVerifyModule(module, LLVMAbortProcessAction, NULL);
        emit(module, machine, output, out);
    }
    LLVMDisposeModule(module);
    LLVMContextDispose(context);
    return diag->errors == errors_before;
}
