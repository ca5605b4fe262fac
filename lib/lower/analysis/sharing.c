/* LLVM's mem2reg walks all later blocks for each variable. In a routine of thousands of blocks,
 * registers that are never in use together therefore share one. */
#include "lower/analysis/routine.h"

enum { LEAST_BLOCKS = 4096 };

/* By block: the last block from which control can come back to it. */
static uint32_t *find_loop_ends(const struct flow *flow, struct arena *arena)
{
    uint32_t *ends = arena_new(arena, uint32_t, flow->block_count);
    for (uint32_t b = 0; b < flow->block_count; b++) {
        ends[b] = b && ends[b - 1] > b ? ends[b - 1] : b;
        for (uint32_t i = 0; i < flow->blocks[b].predecessor_count; i++)
            if (flow->blocks[b].predecessors[i] > ends[b])
                ends[b] = flow->blocks[b].predecessors[i];
    }
    for (uint32_t b = flow->block_count; b--;)
        ends[b] = ends[ends[b]];
    return ends;
}

uint32_t *sharing_find_owners(const struct routine *routine, struct arena *arena)
{
    const struct flow *flow = &routine->flow;
    const struct body *body = &routine->body;
    if (flow->block_count < LEAST_BLOCKS || routine->yields)
        return NULL;
    uint32_t *loop_ends = find_loop_ends(flow, arena),
             *firsts = arena_new(arena, uint32_t, body->register_count),
             *ends = arena_new(arena, uint32_t, body->register_count),
             *owners = arena_new(arena, uint32_t, body->register_count);
    VEC(uint32_t) order = {0}, variables = {0};
    for (uint32_t b = 0; b < flow->block_count; b++)
        each_insn (insn, routine, b) {
            ends[insn->guard] = ends[insn->guard] ? loop_ends[b] + 1 : 0;
            each_operand (operand, insn) {
                if (operand->kind != OPERAND_REGISTER || !routine->in_memory[operand->index])
                    continue;
                if (!ends[operand->index]) {
                    firsts[operand->index] = b;
                    vec_push(&order, operand->index);
                }
                ends[operand->index] = loop_ends[b] + 1;
            }
        }
    vec_each (r, &order) {
        vec_each (owner, &variables)
            if (ends[*owner] <= firsts[*r] &&
                body->register_types[*owner] == body->register_types[*r]) {
                owners[*r] = *owner;
                ends[*owner] = ends[*r];
                break;
            }
        if (!owners[*r])
            vec_push(&variables, *r);
    }
    free(order.items);
    free(variables.items);
    return owners;
}
