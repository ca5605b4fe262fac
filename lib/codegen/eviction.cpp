/* Before the register allocator evicts a value, it looks for another register for it. Over hundreds
 * of registers that takes minutes in a kernel that spills, and no option turns it off. */
#include "codegen/repairs.hpp"

#include <llvm/CodeGen/RegAllocEvictionAdvisor.h>
#include <llvm/IR/Module.h>

namespace
{
struct advisor : llvm::DefaultEvictionAdvisor {
    advisor(const llvm::MachineFunction &function, const llvm::RAGreedy &allocator)
        : DefaultEvictionAdvisor(function, allocator)
    {
        const_cast<volatile bool &>(EnableLocalReassign) = false;
    }
};

struct provider : llvm::RegAllocEvictionAdvisorProvider {
    using RegAllocEvictionAdvisorProvider::RegAllocEvictionAdvisorProvider;

    std::unique_ptr<llvm::RegAllocEvictionAdvisor> getAdvisor(const llvm::MachineFunction &function,
                                                              const llvm::RAGreedy &allocator,
                                                              llvm::MachineBlockFrequencyInfo *,
                                                              llvm::MachineLoopInfo *) override
    {
        return std::make_unique<advisor>(function, allocator);
    }
};

struct analysis : llvm::RegAllocEvictionAdvisorAnalysisLegacy {
    analysis() : RegAllocEvictionAdvisorAnalysisLegacy(AdvisorMode::Default)
    {
    }

    bool doInitialization(llvm::Module &module) override
    {
        Provider = std::make_unique<provider>(provider::AdvisorMode::Default, module.getContext());
        return false;
    }
};
} // namespace

llvm::Pass *quick_eviction()
{
    return new analysis;
}
