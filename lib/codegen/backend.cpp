#include "codegen/backend.h"

#include "codegen/repairs.hpp"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Pass.h>
#include <llvm/PassInfo.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Target/TargetMachine.h>

namespace
{
/* Targets add their passes through this class, which is the one place to leave some out. */
struct filtered_passes : llvm::legacy::PassManager {
    const llvm::TargetMachine *machine = nullptr;
    bool (*wanted)(const char *name) = nullptr;

    void add(llvm::Pass *pass) override
    {
        const llvm::PassInfo *info = llvm::Pass::lookupPassInfo(pass->getPassID());
        if (llvm::Pass *repair = info ? repair_before(info->getPassArgument(), *machine) : nullptr)
            PassManager::add(repair);
        if (!info || wanted(info->getPassArgument().str().c_str()))
            PassManager::add(pass);
        else
            delete pass;
    }
};
} // namespace

struct backend {
    llvm::SmallVector<char, 0> code;
    llvm::raw_svector_ostream stream{code};
    filtered_passes passes;
};

backend *backend_create(LLVMTargetMachineRef machine, bool assembly,
                        bool (*wanted)(const char *pass))
{
    auto *made = new backend;
    made->passes.machine = reinterpret_cast<llvm::TargetMachine *>(machine);
    made->passes.wanted = wanted;
    made->passes.add(quick_eviction());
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
