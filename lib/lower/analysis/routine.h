/* A PTX function with its callees inlined, and the analyses that lowering needs of it. */
#pragma once

#include "ptx/ast.h"
#include "support/map.h"

#include <llvm-c/Core.h>

enum { NO_BLOCK = UINT32_MAX };

struct block {
    uint32_t first, end; /* instructions */
    uint32_t *successors, *predecessors;
    uint32_t successor_count, predecessor_count;
    uint32_t dominator;
};

/* Reachable blocks only, in reverse post-order. */
struct flow {
    struct block *blocks;
    uint32_t block_count;
    uint32_t *block_at; /* by the index of a block's first instruction */
};

struct routine {
    const struct ptx_function *function;
    struct body body;
    bool may_exit; /* a function that can end its thread says so in one more result */
    LLVMValueRef code;
    struct flow flow;
    bool *in_memory;  /* by register: whether it needs phi nodes */
    uint32_t *owners; /* see sharing_find_owners */
    uint8_t *spaces;  /* by register: the state space that it points into, or W_generic */
    bool *yields;     /* by instruction: whether it goes through the scheduler; NULL if none does */
    uint32_t *segments; /* with `yields`, by block: one more than the block that names its
                           scheduler, or 0 */
};

struct program {
    struct routine *routines; /* the kernel first */
    size_t routine_count;
    struct map routine_of; /* by function */
    bool recurses;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is a declarator. */
#define each_body_insn(item, of) \
    for (const struct insn *item = (of)->insns; item < (of)->insns + (of)->insn_count; item++)
#define each_insn(item, routine, b)                                                         \
    for (const struct insn *item = (routine)->body.insns + (routine)->flow.blocks[b].first; \
         item < (routine)->body.insns + (routine)->flow.blocks[b].end; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* inline.c: returns why the unit is too large, or NULL. */
const char *program_build(struct program *program, const struct unit *unit, struct arena *arena);

/* constants.c */
void propagate_constants(struct routine *routine, struct arena *arena);

/* mirror.c: gives the offset of the frame among the parameters. */
bool frame_mirrors_parameters(const struct body *body, uint64_t *offset);

/* flow.c */
/* Blocks end at branches, and at instructions with the trait `also_ends`. */
void flow_build(struct flow *flow, const struct body *body, enum op_trait also_ends,
                struct arena *arena);
bool *flow_find_merged_registers(const struct routine *routine, struct arena *arena);

/* sharing.c: by register, another whose variable it uses, or 0. NULL if none does. */
uint32_t *sharing_find_owners(const struct routine *routine, struct arena *arena);

/* spaces.c */
uint8_t *spaces_infer(const struct routine *routine, bool only_global_is_generic,
                      struct arena *arena);

/* influence.c: what some instructions' results affect, through data and through branches. */
struct region {
    uint32_t branch;  /* a block that ends in an affected branch */
    uint32_t join;    /* where its paths come together; past the last block if they never do */
    uint32_t *blocks; /* those that its paths pass before they join */
    uint32_t block_count;
    const uint8_t *sides; /* by block: which of the first eight successors reach it */
};

enum influence { INFLUENCE_INHERITED, INFLUENCE_SOURCE, INFLUENCE_IMMUNE };

struct influence_query {
    enum influence (*classify)(const struct insn *insn, void *context);
    /* Paths that reach no such instruction are ignored. NULL: all paths count. */
    bool (*matters)(const struct insn *insn);
    /* Returns false to stop. */
    bool (*visit)(const struct region *region, void *context);
    void *context;
};

void influence_trace(const struct routine *routine, const struct influence_query *query);

/* waits.c */
/* Whether its results differ between lanes or, with `across_warps`, between warps too. */
enum influence insn_divergence(const struct routine *routine, const struct insn *insn,
                               bool across_warps);
enum hazard {
    HAZARD_NONE,
    HAZARD_SPIN,    /* a load that is repeated until another lane acts */
    HAZARD_TWIN,    /* a warp operation that may pair with another copy of itself */
    HAZARD_BARRIER, /* a barrier that not all of the wavefront may be at together */
};
/* By instruction, or NULL if there is none. */
uint8_t *waits_find(const struct routine *routine, unsigned wave_size, bool software_barriers,
                    struct arena *arena);

/* segments.c: sets the routine's `yields` and `segments`, and may split its blocks. */
void segments_plan(struct routine *routine, const uint8_t *hazards, bool across_warps,
                   bool callees_meet, struct arena *arena);

static inline bool operand_is_constant(const struct operand *operand, uint32_t value)
{
    return operand->kind == OPERAND_CONSTANT && (uint32_t)operand->bits == value;
}

static inline bool is_barrier(const struct insn *insn)
{
    return opcode_is(insn->opcode, BARRIER);
}

static inline bool meets_warp(const struct insn *insn)
{
    return opcode_is(insn->opcode, WARP) && opcode_has(insn->opcode, W_sync);
}

static inline bool meets_whole_warp(const struct insn *insn)
{
    return opcode_is(insn->opcode, ALIGNED) ||
           (meets_warp(insn) && operand_is_constant(&insn->operands[insn->count - 1], UINT32_MAX));
}

/* An inlined call passes each argument and result with a `call` of two scalar operands. */
static inline bool insn_is_copy(const struct insn *insn)
{
    return insn->opcode->op == OP_CALL && insn->count == 2;
}
