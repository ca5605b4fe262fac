/* What runs on the IR between lowering and the back end. */
#pragma once

#include "lower/ir.h"

typedef VEC(value) values;

/* layout.c: a function's blocks by position. Lowering puts them in reverse post-order. */
struct layout {
    LLVMBasicBlockRef *blocks;
    size_t count;
    struct map positions; /* to be freed */
};
struct layout layout_of(struct lowering *l, value function);
size_t layout_successor(struct layout *layout, size_t block, unsigned n);

static inline unsigned successor_count(LLVMBasicBlockRef block)
{
    return LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block));
}

static inline value function_of(value instruction)
{
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

static inline value skip_phis(value instruction)
{
    while (LLVMIsAPHINode(instruction))
        instruction = LLVMGetNextInstruction(instruction);
    return instruction;
}

static inline bool is_arithmetic(value any)
{
    return LLVMIsABinaryOperator(any) || LLVMIsACastInst(any) || LLVMIsAICmpInst(any) ||
           LLVMIsASelectInst(any);
}

/* Whether it follows from its operands alone, as arithmetic and reading constants do. */
static inline bool is_pure(value any)
{
    return is_arithmetic(any) || LLVMIsAGetElementPtrInst(any) || LLVMIsAExtractElementInst(any) ||
           (LLVMIsALoadInst(any) && pointer_space(LLVMGetOperand(any, 0)) == AS_CONSTANT);
}

/* The registers that it takes, at most. */
unsigned words_of(struct lowering *l, value any);
/* Whether it calls an intrinsic that has `part` in its name. */
bool calls_intrinsic(value any, const char *part);
/* The function of this module that it calls, or NULL. */
value defined_callee(value any);

/* reroll.c */
enum { LEAST_RUNGS = 12 };
void reroll_ladders(struct lowering *l, value function);

/* repeats.c: returns whether it made any function. Equal ones are left to "mergefunc". */
bool outline_repeats(struct lowering *l, value function);

/* pieces.c */
bool needs_cutting(value function);
void cut_into_pieces(struct lowering *l, value function);

/* selection.c */
void sink_offsets(struct lowering *l, value function);
void fault_where_unreachable(struct lowering *l, value function);
void hide_zero_addends(struct lowering *l, value function);
void limit_scheduling(struct lowering *l, value function);

void relieve_pressure(struct lowering *l, value function);
void deny_unused_inputs(struct lowering *l, value function);
void secure_fences(struct lowering *l, value function);
void add_wait_states(struct lowering *l, value function);
