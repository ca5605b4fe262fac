/* What there is to know of each block, for choosing stretches. */
#include "lower/passes/stretch.h"

static bool can_move(struct map *callees, value instruction);

/* Only leaves, which can be inlined into the new function so that it needs no stack. */
static bool is_movable_callee(struct map *callees, value callee)
{
    enum { UNKNOWN, MOVABLE, FIXED };
    if (*map_at(callees, callee) == UNKNOWN) {
        bool movable = true;
        each_block (block, callee)
            each_instruction (instruction, block)
                movable = movable && can_move(NULL, instruction);
        *map_at(callees, callee) = movable ? MOVABLE : FIXED;
    }
    return *map_at(callees, callee) == MOVABLE;
}

/* What meets other lanes or orders memory stays where the analyses saw it. Within a callee,
 * `callees` is NULL. */
static bool can_move(struct map *callees, value instruction)
{
    if (LLVMIsAtomic(instruction))
        return LLVMIsAAtomicCmpXchgInst(instruction)
                   ? LLVMGetCmpXchgSuccessOrdering(instruction) == LLVMAtomicOrderingMonotonic
                   : LLVMGetOrdering(instruction) == LLVMAtomicOrderingMonotonic;
    if (LLVMIsAAllocaInst(instruction))
        return !callees && LLVMIsConstant(LLVMGetOperand(instruction, 0));
    if (!LLVMIsACallInst(instruction))
        return true;
    value callee = LLVMGetCalledValue(instruction);
    if (defined_callee(instruction))
        return callees && is_movable_callee(callees, callee);
    if (!LLVMIsAFunction(callee) || calls_intrinsic(instruction, "readfirstlane"))
        return true;
    return !has_flag(callee, "convergent") && !calls_intrinsic(instruction, "kernarg");
}

static void summarise(struct survey *survey, struct map *callees, size_t b)
{
    LLVMBasicBlockRef block = survey->layout.blocks[b];
    struct summary *summary = &survey->summaries[b];
    summary->can_move = successor_count(block);
    each_instruction (instruction, block) {
        summary->size++;
        summary->can_move = summary->can_move && can_move(callees, instruction);
        summary->hash = mix(summary->hash, LLVMGetInstructionOpcode(instruction));
        summary->hash = mix(summary->hash, (uintptr_t)LLVMTypeOf(instruction));
        for (int i = LLVMGetNumOperands(instruction); i--;)
            if (LLVMIsConstant(LLVMGetOperand(instruction, i)))
                summary->hash = mix(summary->hash, (uintptr_t)LLVMGetOperand(instruction, i));
    }
    for (unsigned n = successor_count(block); n--;) {
        struct summary *next = &survey->summaries[layout_successor(&survey->layout, b, n)];
        next->first_source = next->entries++ ? next->first_source : b;
        next->last_source = b;
    }
}

struct survey survey_blocks(struct lowering *l, value function)
{
    struct survey survey = {.layout = layout_of(l, function)};
    struct map callees = {0};
    survey.summaries = arena_new(&l->arena, struct summary, survey.layout.count + 1);
    for (size_t b = 0; b < survey.layout.count; b++)
        summarise(&survey, &callees, b);
    free(callees.entries);
    return survey;
}
