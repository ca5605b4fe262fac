#include "codegen/repairs.hpp"

#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>

namespace
{
/* The target's opcodes are in no installed header, so they go by name. */
llvm::StringRef name_of(const llvm::MachineInstr &instruction)
{
    return instruction.getMF()->getSubtarget().getInstrInfo()->getName(instruction.getOpcode());
}

/* Opcodes are in the order of their names, and the new one is a later relative. */
void rename(llvm::MachineInstr &instruction, llvm::StringRef name)
{
    const llvm::TargetInstrInfo &instructions = *instruction.getMF()->getSubtarget().getInstrInfo();
    unsigned opcode = instruction.getOpcode();
    while (instructions.getName(opcode) != name)
        opcode++;
    instruction.setDesc(instructions.get(opcode));
}

bool is_bitwise(const llvm::MachineInstr &instruction, llvm::StringRef operation)
{
    llvm::StringRef name = name_of(instruction);
    return (name.consume_front("S_") || name.consume_front("V_")) &&
           name.consume_front(operation) &&
           (name == "_B32" || name == "_B32_e32" || name == "_B32_e64");
}

llvm::MachineInstr *definition_of(const llvm::MachineOperand &operand)
{
    bool is_virtual = operand.isReg() && operand.getReg().isVirtual();
    return is_virtual
               ? operand.getParent()->getMF()->getRegInfo().getUniqueVRegDef(operand.getReg())
               : nullptr;
}

/* The bits of a word that are certainly set, and those that are certainly clear. */
struct known {
    uint32_t ones, zeros;
};

/* Of the word that starts at the bit `offset`, as far as copies and bitwise operations show. */
known known_word(const llvm::MachineOperand &operand, unsigned offset, unsigned depth)
{
    if (operand.isImm() && offset < 64)
        return {uint32_t(operand.getImm() >> offset), ~uint32_t(operand.getImm() >> offset)};
    const llvm::MachineInstr *source = definition_of(operand);
    if (!source || !depth--)
        return {};
    const auto &registers = *source->getMF()->getSubtarget().getRegisterInfo();
    offset += operand.getSubReg() ? registers.getSubRegIdxOffset(operand.getSubReg()) : 0;
    auto input = [&](unsigned n) { return known_word(source->getOperand(n), offset, depth); };
    if (source->isCopy() || source->isMoveImmediate())
        return input(1);
    for (unsigned n = 1; source->isRegSequence() && n < source->getNumOperands(); n += 2) {
        unsigned part = source->getOperand(n + 1).getImm(),
                 start = registers.getSubRegIdxOffset(part);
        if (offset - start < registers.getSubRegIdxSize(part) &&
            registers.getSubRegIdxSize(part) >= 32)
            return known_word(source->getOperand(n), offset - start, depth);
    }
    if (is_bitwise(*source, "NOT")) {
        known a = input(1);
        return {a.zeros, a.ones};
    }
    bool is_and = is_bitwise(*source, "AND"), is_or = is_bitwise(*source, "OR");
    if (!is_and && !is_or && !is_bitwise(*source, "XOR"))
        return {};
    known a = input(1), b = input(2);
    if (is_and)
        return {a.ones & b.ones, a.zeros | b.zeros};
    if (is_or)
        return {a.ones | b.ones, a.zeros & b.zeros};
    return {(a.ones & b.zeros) | (a.zeros & b.ones), (a.ones & b.ones) | (a.zeros & b.zeros)};
}

/* "si-fold-operands" makes `x | -1` into x. Once x is all ones too, that is right. */
void repair_or(llvm::MachineInstr &instruction)
{
    const unsigned depth = 6;
    if (!is_bitwise(instruction, "OR"))
        return;
    for (unsigned n : {1, 2})
        if (known_word(instruction.getOperand(n), 0, depth).ones == UINT32_MAX) {
            llvm::MachineOperand &other = instruction.getOperand(3 - n);
            if (name_of(instruction).ends_with("_e32") && n == 1) /* its second is a register */
                rename(instruction, "V_OR_B32_e64");
            other.ChangeToImmediate(-1);
            return;
        }
}

/* "si-fold-operands" copies a whole assembled register to accumulators where only a part is meant.
 * So copies and phi nodes read the part's source. Only code for gfx908 has accumulators. */
void repair_part_copy(llvm::MachineInstr &instruction)
{
    if ((!instruction.isCopy() && !instruction.isPHI()) ||
        instruction.getMF()->getSubtarget().getCPU() != "gfx908")
        return;
    for (llvm::MachineOperand &read : instruction.all_uses()) {
        const llvm::MachineInstr *whole = read.getSubReg() ? definition_of(read) : nullptr;
        while (whole && whole->isFullCopy())
            whole = definition_of(whole->getOperand(1));
        for (unsigned n = 1; whole && whole->isRegSequence() && n < whole->getNumOperands();
             n += 2) {
            const llvm::MachineOperand &part = whole->getOperand(n);
            if (whole->getOperand(n + 1).getImm() != read.getSubReg())
                continue;
            read.setReg(part.getReg());
            read.setSubReg(part.getSubReg());
            read.setIsUndef(part.isUndef());
            instruction.getMF()->getRegInfo().clearKillFlags(part.getReg());
            break;
        }
    }
}

/* A product that is rounded to f16 is selected as `x * y + 0`, which makes -0 into 0. Only there is
 * the addend an immediate before "si-fold-operands". */
void repair_mixed_product(llvm::MachineInstr &instruction)
{
    const unsigned addend = 6, negated = 1;
    if (instruction.getNumOperands() > addend && instruction.getOperand(addend).isImm() &&
        name_of(instruction).contains("_MIX") && !instruction.getOperand(addend).getImm())
        instruction.getOperand(addend - 1).setImm(negated);
}

void repair_for_folding(llvm::MachineInstr &instruction)
{
    repair_or(instruction);
    repair_part_copy(instruction);
    repair_mixed_product(instruction);
}

bool has_wide_result(const llvm::MachineInstr &instruction)
{
    const llvm::MachineRegisterInfo &registers = instruction.getMF()->getRegInfo();
    llvm::Register result =
        instruction.getNumExplicitDefs() ? instruction.getOperand(0).getReg() : llvm::Register();
    return result.isVirtual() &&
           registers.getTargetRegisterInfo()->getRegSizeInBits(result, registers) > 32;
}

/* "gcn-dpp-combine" deletes a move between lanes although a wider register still holds its result,
 * and folds one into 64-bit shifts, which have no such form. It leaves a move that is copied. */
void repair_lane_move(llvm::MachineInstr &instruction)
{
    if (instruction.isPHI() || !has_wide_result(instruction))
        return;
    for (llvm::MachineOperand &part : instruction.all_uses()) {
        const llvm::MachineInstr *source = definition_of(part);
        if (!source || name_of(*source) != "V_MOV_B32_dpp")
            continue;
        llvm::MachineFunction &function = *instruction.getMF();
        llvm::Register copy = function.getRegInfo().cloneVirtualRegister(part.getReg());
        const auto &description =
            function.getSubtarget().getInstrInfo()->get(llvm::TargetOpcode::COPY);
        BuildMI(*instruction.getParent(), instruction, {}, description, copy).addReg(part.getReg());
        part.setReg(copy);
    }
}

/* Folding a copy can put all 64 bits of a constant into s_mov_b64, which encodes only 32. The
 * pseudo-instruction is split as needed. */
void repair_wide_constant(llvm::MachineInstr &instruction)
{
    if (!instruction.isMoveImmediate() || name_of(instruction) != "S_MOV_B64" ||
        !instruction.getOperand(1).isImm())
        return;
    rename(instruction, "S_MOV_B64_IMM_PSEUDO");
}

struct machine_repair : llvm::MachineFunctionPass {
    static inline char ID;
    void (*repair)(llvm::MachineInstr &);

    explicit machine_repair(void (*chosen)(llvm::MachineInstr &))
        : MachineFunctionPass(ID), repair(chosen)
    {
    }

    void getAnalysisUsage(llvm::AnalysisUsage &usage) const override
    {
        usage.setPreservesCFG();
        MachineFunctionPass::getAnalysisUsage(usage);
    }

    bool runOnMachineFunction(llvm::MachineFunction &function) override
    {
        for (llvm::MachineBasicBlock &block : function)
            llvm::for_each(block, repair);
        return true;
    }
};
} // namespace

llvm::Pass *machine_repair_before(llvm::StringRef pass)
{
    auto *repair = pass == "si-fold-operands"  ? repair_for_folding
                   : pass == "gcn-dpp-combine" ? repair_lane_move
                   : pass == "postrapseudos"   ? repair_wide_constant
                                               : nullptr;
    return repair ? new machine_repair(repair) : nullptr;
}
