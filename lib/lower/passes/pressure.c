/* Keeps values in memory where three times as many are live as any GPU has registers. The register
 * allocator would spill them too, and more wisely, but takes milliseconds for each. */
#include "lower/passes/passes.h"

enum { HOPELESS_WORDS = 768, KEPT_WORDS = 128, LEAST_RANGE = 64, MOST_SPILLED_WORDS = 16384 };

/* The position of the last use, or 0 if it cannot be spilled. */
static size_t end_of_range(struct map *positions, value instruction)
{
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(instruction));
    if (kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind || LLVMIsAAllocaInst(instruction))
        return 0;
    size_t end = 0;
    each_use (use, instruction) {
        if (LLVMIsAPHINode(LLVMGetUser(use)))
            return 0;
        size_t position = *map_at(positions, LLVMGetUser(use));
        end = position > end ? position : end;
    }
    return end;
}

/* Ranges follow the order of the blocks, which is only an estimate. Returns the words needed. */
static unsigned choose_spills(struct lowering *l, const values *code, unsigned limit,
                              values *spills)
{
    spills->count = 0;
    struct map positions = {0};
    for (size_t i = 0; i < code->count; i++)
        *map_at(&positions, code->items[i]) = i;
    unsigned *ending = arena_new(&l->arena, unsigned, code->count), live = 0, spilled = 0;
    for (size_t i = 0; i < code->count && spilled < MOST_SPILLED_WORDS; live -= ending[i++]) {
        value instruction = code->items[i];
        size_t end = end_of_range(&positions, instruction);
        if (end < i + LEAST_RANGE || LLVMTypeOf(instruction) == l->i1)
            continue;
        unsigned words = words_of(l, instruction);
        if (live + words <= limit) {
            live += words;
            ending[end] += words;
        } else {
            vec_push(spills, instruction);
            spilled += words;
        }
    }
    free(positions.entries);
    return spilled;
}

static void spill(struct lowering *l, value instruction, value frame, unsigned word)
{
    for (LLVMUseRef use; (use = LLVMGetFirstUse(instruction));) {
        value user = LLVMGetUser(use);
        LLVMPositionBuilderBefore(l->builder, user);
        value back =
            ir_load(l, LLVMTypeOf(instruction), ir_offset(l, frame, ir_i32(l, 4 * word)), 4);
        for (int i = 0; i < LLVMGetNumOperands(user); i++)
            if (LLVMGetOperand(user, i) == instruction)
                LLVMSetOperand(user, i, back);
    }
    LLVMPositionBuilderBefore(l->builder, skip_phis(LLVMGetNextInstruction(instruction)));
    ir_store(l, instruction, ir_offset(l, frame, ir_i32(l, 4 * word)), 4);
}

void relieve_pressure(struct lowering *l, value function)
{
    values code = {0}, spills = {0};
    each_block (block, function)
        each_instruction (instruction, block)
            vec_push(&code, instruction);

    if (code.count > HOPELESS_WORDS && choose_spills(l, &code, HOPELESS_WORDS, &spills)) {
        unsigned words = choose_spills(l, &code, KEPT_WORDS, &spills);
        LLVMPositionBuilderBefore(l->builder, code.items[0]);
        value frame = LLVMBuildAlloca(l->builder, LLVMArrayType2(l->i32, words), "");
        vec_each (instruction, &spills)
            spill(l, *instruction, frame, words -= words_of(l, *instruction));
    }
    free(code.items);
    free(spills.items);
}
