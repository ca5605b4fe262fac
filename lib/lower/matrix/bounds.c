/* A kernel without launch bounds must allow 1,024 threads, which leaves each thread 64 registers
 * before gfx10. On NVIDIA GPUs such a kernel takes the registers that it needs, and its blocks must
 * then be smaller. Where its matrices alone show that, the same bound is safe here. */
#include "lower/matrix/matrix.h"

#include <string.h>

enum { LEAST_PRODUCTS = 32 };

/* A quarter of an NVIDIA multiprocessor has 512 registers for each lane, so it holds only four
 * warps that use more than 96, and two that use more than 168. */
static const struct {
    unsigned registers, threads;
} limits[] = {{168, 256}, {96, 512}};

struct liveness {
    const struct routine *routine;
    bool *is_data;      /* by register: a float or part of a fragment, and so not cheap to remake */
    size_t words;       /* in a set of registers */
    uint64_t *at_start; /* a set for each block */
    unsigned peak;      /* at a product */
};

static void find_data(struct liveness *liveness)
{
    const struct body *body = &liveness->routine->body;
    for (uint32_t r = 0; r < body->register_count; r++)
        liveness->is_data[r] = body->register_types[r] == W_f32;
    each_body_insn (insn, body)
        if (opcode_is(insn->opcode, ALIGNED))
            each_operand (operand, insn)
                if (operand->kind == OPERAND_REGISTER && !operand->is_address)
                    liveness->is_data[operand->index] = true;
}

static void set_live(struct liveness *liveness, uint64_t *live, const struct insn *insn, bool reads)
{
    each_operand (operand, insn)
        if (operand->kind == OPERAND_REGISTER && operand->written != reads &&
            liveness->is_data[operand->index]) {
            uint64_t *word = &live[operand->index / 64], bit = 1ULL << operand->index % 64;
            *word = reads ? *word | bit : *word & ~bit;
        }
}

/* Returns whether more is live at the block's start than was known. */
static bool sweep_block(struct liveness *liveness, uint32_t b, uint64_t *live)
{
    const struct block *block = &liveness->routine->flow.blocks[b];
    size_t words = liveness->words;
    memset(live, 0, words * sizeof *live);
    for (uint32_t i = 0; i < block->successor_count; i++)
        for (size_t w = 0; w < words; w++)
            live[w] |= liveness->at_start[block->successors[i] * words + w];
    for (uint32_t i = block->end; i-- > block->first;) {
        const struct insn *insn = &liveness->routine->body.insns[i];
        set_live(liveness, live, insn, false);
        set_live(liveness, live, insn, true);
        unsigned count = 0;
        for (size_t w = 0; insn->opcode->op == OP_MMA && w < words; w++)
            count += __builtin_popcountll(live[w]);
        liveness->peak = count > liveness->peak ? count : liveness->peak;
    }
    uint64_t *known = &liveness->at_start[b * words];
    bool grew = memcmp(known, live, words * sizeof *live) != 0;
    memcpy(known, live, words * sizeof *live);
    return grew;
}

static unsigned registers_needed(const struct routine *routine)
{
    size_t words = routine->body.register_count / 64 + 1;
    struct liveness liveness = {routine, xcalloc(64 * words, sizeof(bool)), words,
                                xcalloc((routine->flow.block_count + 1) * words, sizeof(uint64_t)),
                                0};
    find_data(&liveness);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t b = routine->flow.block_count; b--;)
            changed |=
                sweep_block(&liveness, b, liveness.at_start + routine->flow.block_count * words);
    }
    free(liveness.is_data);
    free(liveness.at_start);
    return liveness.peak;
}

uint32_t thread_bound(const struct lowering *l)
{
    const struct routine *kernel = l->program.routines;
    if (kernel->function->is_tuned || l->op_counts[OP_MMA] < LEAST_PRODUCTS)
        return kernel->function->max_threads;
    unsigned needed = registers_needed(kernel);
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        if (needed > limits[i].registers)
            return limits[i].threads;
    return kernel->function->max_threads;
}
