#include "codegen/backend.h"

#include <llvm/CodeGen/TargetLowering.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Target/TargetMachine.h>

namespace {
/* An explicit instantiation may name a private member. */
uint8_t *target_combines(const llvm::TargetLoweringBase &lowering);
template <auto member> struct reach {
    friend uint8_t *target_combines(const llvm::TargetLoweringBase &lowering)
    {
        return const_cast<llvm::TargetLoweringBase &>(lowering).*member;
    }
};
template struct reach<&llvm::TargetLoweringBase::TargetDAGCombineArray>;

/* LLVM 22 folds `(x + y) + 0 + carry` into one addition even where its carry is used, which is then
 * wrong. Plain 64-bit sums and comparisons lead there too, and no option turns it off. */
void keep_carries(const llvm::TargetMachine &machine, const llvm::Function &function)
{
    uint8_t *enabled = target_combines(*machine.getSubtargetImpl(function)->getTargetLowering());
    for (unsigned node : {llvm::ISD::UADDO_CARRY, llvm::ISD::USUBO_CARRY})
        enabled[node / 8] &= ~(1U << node % 8);
}
} // namespace

struct backend {
    llvm::TargetMachine *machine;
    llvm::SmallVector<char, 0> code;
    llvm::raw_svector_ostream stream{code};
    llvm::legacy::PassManager passes;
};

backend *backend_create(LLVMTargetMachineRef machine, bool assembly)
{
    auto *made = new backend;
    auto type = assembly ? llvm::CodeGenFileType::AssemblyFile : llvm::CodeGenFileType::ObjectFile;
    made->machine = reinterpret_cast<llvm::TargetMachine *>(machine);
    made->machine->addPassesToEmitFile(made->passes, made->stream, nullptr, type);
    return made;
}

void backend_free(backend *backend)
{
    delete backend;
}

span backend_run(backend *backend, LLVMModuleRef module)
{
    backend->code.clear();
    for (const llvm::Function &function : *llvm::unwrap(module))
        if (!function.isDeclaration())
            keep_carries(*backend->machine, function);
    backend->passes.run(*llvm::unwrap(module));
    return {reinterpret_cast<const uint8_t *>(backend->code.data()), backend->code.size()};
}
