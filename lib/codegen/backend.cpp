#include "codegen/backend.h"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Target/TargetMachine.h>

struct backend {
    llvm::SmallVector<char, 0> code;
    llvm::raw_svector_ostream stream{code};
    llvm::legacy::PassManager passes;
};

backend *backend_create(LLVMTargetMachineRef machine, bool assembly)
{
    auto *made = new backend;
    auto type = assembly ? llvm::CodeGenFileType::AssemblyFile : llvm::CodeGenFileType::ObjectFile;
    reinterpret_cast<llvm::TargetMachine *>(machine)->addPassesToEmitFile(
        made->passes, made->stream, nullptr, type);
    return made;
}

void backend_free(backend *backend)
{
    delete backend;
}

span backend_run(backend *backend, LLVMModuleRef module)
{
    backend->code.clear();
    backend->passes.run(*llvm::unwrap(module));
    return {reinterpret_cast<const uint8_t *>(backend->code.data()), backend->code.size()};
}
