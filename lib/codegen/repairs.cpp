#include "codegen/repairs.hpp"

#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/CodeGen/TargetLowering.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace
{
/* An explicit instantiation may name a private member. */
uint8_t *target_combines(const llvm::TargetLoweringBase &lowering);
template <auto member> struct reach {
    friend uint8_t *target_combines(const llvm::TargetLoweringBase &lowering)
    {
        return const_cast<llvm::TargetLoweringBase &>(lowering).*member;
    }
};
template struct reach<&llvm::TargetLoweringBase::TargetDAGCombineArray>;

/* `(x + y) + 0 + carry` is folded into one addition even where its carry is used, which is then
 * wrong. Plain 64-bit sums and comparisons lead there too. */
void keep_carries(const llvm::TargetLoweringBase &lowering)
{
    for (unsigned node : {llvm::ISD::UADDO_CARRY, llvm::ISD::USUBO_CARRY})
        target_combines(lowering)[node / 8] &= ~(1U << node % 8);
}

bool is_irreducible(const llvm::Cycle *cycle)
{
    return !cycle->isReducible() || llvm::any_of(cycle->children(), is_irreducible);
}

struct repairs : llvm::FunctionPass {
    static inline char ID;
    const llvm::TargetMachine &machine;

    explicit repairs(const llvm::TargetMachine &machine) : FunctionPass(ID), machine(machine)
    {
    }

    void getAnalysisUsage(llvm::AnalysisUsage &usage) const override
    {
        usage.addRequired<llvm::CycleInfoWrapperPass>();
    }

    /* Where a block leads to two entries of a cycle, "fix-irreducible" reroutes one edge but moves
     * the phis' values of both. With the edges split, no block does. */
    bool runOnFunction(llvm::Function &function) override
    {
        keep_carries(*machine.getSubtargetImpl(function)->getTargetLowering());
        auto cycles = getAnalysis<llvm::CycleInfoWrapperPass>().getResult().toplevel_cycles();
        return llvm::any_of(cycles, is_irreducible) && llvm::SplitAllCriticalEdges(function);
    }
};
} // namespace

llvm::Pass *repairs_create(const llvm::TargetMachine &machine)
{
    return new repairs(machine);
}
