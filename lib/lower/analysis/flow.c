/* Basic blocks, dominators, and which registers are already in SSA form. */
#include "lower/analysis/routine.h"

#include <string.h>

static bool falls_through(const struct insn *insn)
{
    return insn->guard || !opcode_is(insn->opcode, BRANCH);
}

static bool *find_leaders(const struct body *body, enum op_trait also_ends, struct arena *arena)
{
    bool *leads = arena_new(arena, bool, body->insn_count + 1);
    for (uint32_t i = 0; i < body->insn_count; i++) {
        if (!opcode_is(body->insns[i].opcode, BRANCH) &&
            !opcode_is(body->insns[i].opcode, also_ends))
            continue;
        leads[i + 1] = true;
        each_operand (operand, &body->insns[i])
            if (operand->kind == OPERAND_LABEL)
                leads[operand->index] = true;
    }
    return leads;
}

/* Its successors are instruction indices for now. */
static struct block read_block(const struct body *body, const bool *leads, uint32_t first,
                               struct arena *arena)
{
    struct block block = {.first = first, .end = first + 1, .dominator = NO_BLOCK};
    while (!leads[block.end])
        block.end++;
    const struct insn *last = &body->insns[block.end - 1];
    bool jumps = last->opcode->op == OP_BRA || last->opcode->op == OP_BRX;
    const struct operand *labels = jumps ? &last->operands[last->count - 1] : NULL;
    uint32_t label_count = jumps ? operand_length(labels) : 0;
    block.successors = arena_new(arena, uint32_t, label_count + 1);
    for (uint32_t i = 0; i < label_count; i++)
        block.successors[block.successor_count++] = operand_item(labels, i)->index;
    if (falls_through(last))
        block.successors[block.successor_count++] = block.end;
    return block;
}

static void order_blocks(struct flow *flow, const struct body *body, const bool *leads,
                         struct arena *arena)
{
    bool *seen = arena_new(arena, bool, body->insn_count);
    VEC(struct frame {
        struct block block;
        uint32_t next;
    })
    path = {0};
    VEC(struct block) finished = {0};
    seen[0] = true;
    vec_push(&path, (struct frame){read_block(body, leads, 0, arena), 0});
    while (path.count) {
        struct frame *top = &path.items[path.count - 1];
        if (top->next == top->block.successor_count) {
            vec_push(&finished, top->block);
            path.count--;
            continue;
        }
        uint32_t first = top->block.successors[top->next++];
        if (!seen[first])
            vec_push(&path, (struct frame){read_block(body, leads, first, arena), 0});
        seen[first] = true;
    }
    flow->block_count = finished.count;
    flow->blocks = arena_new(arena, struct block, finished.count);
    flow->block_at = arena_new(arena, uint32_t, body->insn_count);
    for (uint32_t i = 0; i < flow->block_count; i++) {
        flow->blocks[i] = finished.items[finished.count - 1 - i];
        flow->block_at[flow->blocks[i].first] = i;
    }
    free(path.items);
    free(finished.items);
}

static void connect_blocks(struct flow *flow, struct arena *arena)
{
    struct block *blocks = flow->blocks, *end = blocks + flow->block_count;
    for (struct block *block = blocks; block < end; block++)
        for (uint32_t i = 0; i < block->successor_count; i++) {
            block->successors[i] = flow->block_at[block->successors[i]];
            blocks[block->successors[i]].predecessor_count++;
        }
    for (struct block *block = blocks; block < end; block++) {
        block->predecessors = arena_new(arena, uint32_t, block->predecessor_count);
        block->predecessor_count = 0;
    }
    for (struct block *block = blocks; block < end; block++)
        for (uint32_t i = 0; i < block->successor_count; i++) {
            struct block *next = &blocks[block->successors[i]];
            next->predecessors[next->predecessor_count++] = block - blocks;
        }
}

/* Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm". */
static void find_dominators(struct flow *flow)
{
    struct block *blocks = flow->blocks;
    blocks[0].dominator = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t b = 1; b < flow->block_count; b++) {
            uint32_t common = NO_BLOCK;
            for (uint32_t i = blocks[b].predecessor_count; i--;) {
                uint32_t other = blocks[b].predecessors[i];
                if (blocks[other].dominator == NO_BLOCK)
                    continue;
                while (common != NO_BLOCK && common != other) {
                    uint32_t *later = common > other ? &common : &other;
                    *later = blocks[*later].dominator;
                }
                common = other;
            }
            changed |= blocks[b].dominator != common;
            blocks[b].dominator = common;
        }
    }
}

void flow_build(struct flow *flow, const struct body *body, enum op_trait also_ends,
                struct arena *arena)
{
    order_blocks(flow, body, find_leaders(body, also_ends, arena), arena);
    connect_blocks(flow, arena);
    find_dominators(flow);
}

/* A block dominates those whose pre-order number in the dominator tree lies in its interval. */
struct interval {
    uint32_t start, size;
};

static struct interval *number_dominator_tree(const struct flow *flow)
{
    struct interval *tree = xcalloc(flow->block_count, sizeof *tree);
    uint32_t *next_child = xcalloc(flow->block_count, sizeof *next_child);
    for (uint32_t b = flow->block_count; b--;) {
        tree[b].size++;
        if (b)
            tree[flow->blocks[b].dominator].size += tree[b].size;
    }
    next_child[0] = 1;
    for (uint32_t b = 1; b < flow->block_count; b++) {
        tree[b].start = next_child[flow->blocks[b].dominator];
        next_child[flow->blocks[b].dominator] += tree[b].size;
        next_child[b] = tree[b].start + 1;
    }
    free(next_child);
    return tree;
}

struct usage {
    uint32_t defined_in; /* the latest block to write it, plus one */
    bool redefined, crosses_blocks;
};

static bool note_read(struct usage *usage, const struct interval *tree, uint32_t block)
{
    if (usage->defined_in == block + 1)
        return false;
    usage->crosses_blocks = true;
    return !usage->defined_in || tree[block].start - tree[usage->defined_in - 1].start >=
                                     tree[usage->defined_in - 1].size;
}

static bool has_yield(const struct routine *routine, uint32_t block)
{
    const struct block *span = &routine->flow.blocks[block];
    return routine->yields && memchr(routine->yields + span->first, true, span->end - span->first);
}

/* A register needs no phi if each read follows a write in its own block, or if all writes lie in
 * one block that dominates the reads. Compilers write most of their registers so. Resuming in a
 * scheduler breaks dominance, and ends a block. */
bool *flow_find_merged_registers(const struct routine *routine, struct arena *arena)
{
    const struct flow *flow = &routine->flow;
    const struct body *body = &routine->body;
    bool *merged = arena_new(arena, bool, body->register_count);
    struct usage *usages = xcalloc(body->register_count, sizeof *usages);
    struct interval *tree = number_dominator_tree(flow);
    for (uint32_t b = 0; b < flow->block_count; b++) {
        bool resumes = has_yield(routine, b);
        each_insn (insn, routine, b) {
            if (insn->guard)
                merged[insn->guard] |= note_read(&usages[insn->guard], tree, b);
            each_operand (operand, insn)
                if (operand->kind == OPERAND_REGISTER && (!operand->written || insn->guard))
                    merged[operand->index] |= note_read(&usages[operand->index], tree, b);
            each_operand (operand, insn)
                if (operand->kind == OPERAND_REGISTER && operand->written) {
                    struct usage *usage = &usages[operand->index];
                    usage->redefined |= usage->defined_in && usage->defined_in != b + 1;
                    usage->defined_in = b + 1;
                    merged[operand->index] |=
                        resumes || (insn->guard && opcode_is(insn->opcode, EFFECT));
                }
        }
    }
    for (uint32_t r = 0; r < body->register_count; r++)
        merged[r] |= (usages[r].redefined || routine->yields) && usages[r].crosses_blocks;
    free(usages);
    free(tree);
    return merged;
}
