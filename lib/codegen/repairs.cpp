#include "codegen/repairs.hpp"

#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/CodeGen/TargetLowering.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace
{
/* An explicit instantiation may name private members. */
uint8_t *target_combines(const llvm::TargetLoweringBase &lowering);
std::vector<std::vector<llvm::MCPhysReg>> &alias_cache(const llvm::MCRegisterInfo &registers);
template <auto combines, auto aliases> struct reach {
    friend uint8_t *target_combines(const llvm::TargetLoweringBase &lowering)
    {
        return const_cast<llvm::TargetLoweringBase &>(lowering).*combines;
    }
    friend std::vector<std::vector<llvm::MCPhysReg>> &
    alias_cache(const llvm::MCRegisterInfo &registers)
    {
        return const_cast<llvm::MCRegisterInfo &>(registers).*aliases;
    }
};
template struct reach<&llvm::TargetLoweringBase::TargetDAGCombineArray,
                      &llvm::MCRegisterInfo::RegAliasesCache>;

/* All processors have one table of registers, but each would spend a millisecond on working out
 * which overlap. They live as long as the process. */
void take_over_aliases(const llvm::MCRegisterInfo &registers)
{
    static const llvm::MCRegisterInfo *holder = &registers;
    alias_cache(registers).swap(alias_cache(*holder));
    holder = &registers;
}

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

bool could_leave(const llvm::Instruction &instruction)
{
    auto is_beside = [&](const llvm::Value *operand) {
        const auto *source = llvm::dyn_cast<llvm::Instruction>(operand);
        return source && source->getParent() == instruction.getParent();
    };
    return !llvm::isa<llvm::PHINode>(instruction) && !instruction.mayReadOrWriteMemory() &&
           llvm::none_of(instruction.operand_values(), is_beside);
}

/* "structurizecfg" hoists a free instruction that feeds a phi out of an else-block, and its value
 * can then reach lanes that took a third path. It cannot hoist one with an operand in the block. */
void anchor_phi_inputs(llvm::BasicBlock &block)
{
    llvm::BasicBlock *next = block.getSingleSuccessor();
    if (!next)
        return;
    for (llvm::PHINode &phi : next->phis()) {
        auto *input = llvm::dyn_cast<llvm::Instruction>(phi.getIncomingValueForBlock(&block));
        if (input && input->getParent() == &block && could_leave(*input))
            phi.setIncomingValueForBlock(
                &block, new llvm::FreezeInst(input, "", block.getTerminator()->getIterator()));
    }
}

struct flow_repair : llvm::FunctionPass {
    static inline char ID;
    const llvm::TargetMachine &machine;

    explicit flow_repair(const llvm::TargetMachine &target) : FunctionPass(ID), machine(target)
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
        const llvm::TargetSubtargetInfo &processor = *machine.getSubtargetImpl(function);
        keep_carries(*processor.getTargetLowering());
        take_over_aliases(*processor.getRegisterInfo());
        auto cycles = getAnalysis<llvm::CycleInfoWrapperPass>().getResult().toplevel_cycles();
        if (llvm::any_of(cycles, is_irreducible))
            llvm::SplitAllCriticalEdges(function);
        for (llvm::BasicBlock &block : function)
            anchor_phi_inputs(block);
        return true;
    }
};
} // namespace

llvm::Pass *repair_before(llvm::StringRef pass, const llvm::TargetMachine &machine)
{
    if (pass == "fix-irreducible")
        return new flow_repair(machine);
    return machine_repair_before(pass);
}
