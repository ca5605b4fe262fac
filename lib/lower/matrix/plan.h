/* What plan.c, natives.c and restore.c share while they replace a routine's placeholders. */
#pragma once

#include "lower/matrix/matrix.h"

/* Words that have one native form together. Those of a missing tile repeat their neighbours. */
struct fragment {
    enum matrix_role role; /* A, B or C */
    enum word sum;
    unsigned count;
    value words[MAX_FRAGMENT];
    bool is_interleaved; /* see layouts.c */
};

struct native {
    struct fragment fragment;
    value vector;
    LLVMBasicBlockRef only_in; /* unless it is a product or a phi node */
    value stand_in;            /* for sums: gives the words back */
    struct native *next;       /* with the same first word */
};

struct plan {
    struct lowering *l;
    struct map block_of;  /* by LLVM block: the routine's block that it is part of */
    const bool *is_split; /* by the routine's block */
    struct map natives;   /* by first word */
    VEC(struct native *) phis, sums;
};

static inline uint32_t block_of(struct plan *plan, LLVMBasicBlockRef block)
{
    return *map_at(&plan->block_of, block);
}

static inline void position_at_start(struct lowering *l, LLVMBasicBlockRef block)
{
    value first = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(first))
        first = LLVMGetNextInstruction(first);
    LLVMPositionBuilderBefore(l->builder, first);
}

/* natives.c */
struct native *add_native(struct plan *plan, const struct fragment *fragment, value vector);
/* What has to be computed is put before the given instruction. */
value native_of(struct plan *plan, const struct fragment *fragment, value before);
void finish_phis(struct plan *plan);

/* restore.c */
/* Makes all that read the sums' words read those of a stand-in. */
void add_stand_in(struct lowering *l, struct native *sums);
/* Replaces the stand-in with a conversion, if it still has readers. */
void restore_sums(struct plan *plan, const struct native *sums);
