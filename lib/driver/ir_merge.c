#include "driver/ir_merge.h"

#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <string.h>

static void keep_problem(LLVMDiagnosticInfoRef info, void *context)
{
    char **problem = context;
    if (!*problem && LLVMGetDiagInfoSeverity(info) == LLVMDSError)
        *problem = LLVMGetDiagInfoDescription(info);
}

static void add_text(LLVMModuleRef merged, struct span text, char **problem)
{
    LLVMMemoryBufferRef memory =
        LLVMCreateMemoryBufferWithMemoryRangeCopy((const char *)text.data, text.size, "kernel");
    LLVMModuleRef module;
    if (!LLVMParseIRInContext2(LLVMGetModuleContext(merged), memory, &module, problem))
        LLVMLinkModules2(merged, module);
    LLVMDisposeMemoryBuffer(memory);
}

bool ir_merge(const struct span *texts, size_t count, const char *name, struct buffer *out,
              struct diag *diag)
{
    char *problem = NULL;
    LLVMContextRef context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(context, keep_problem, &problem);
    LLVMModuleRef merged = LLVMModuleCreateWithNameInContext("ptx", context);
    for (size_t i = 0; i < count && !problem; i++)
        add_text(merged, texts[i], &problem);

    bool complete = !problem;
    char *text = complete ? LLVMPrintModuleToString(merged) : problem;
    if (complete)
        buffer_append(out, text, strlen(text));
    else
        diag_error(diag, name, "cannot merge its kernels' IR: %s", text);
    LLVMDisposeMessage(text);
    LLVMDisposeModule(merged);
    LLVMContextDispose(context);
    return complete;
}
