/* Traces what some results affect. A value is affected if it is computed from an affected one, or
 * is written on one side of an affected branch and read after the sides have joined. */
#include "lower/analysis/routine.h"

struct trace {
    const struct routine *routine;
    const struct influence_query *query;
    struct arena arena;
    bool *affected;       /* by register */
    uint32_t *reads;      /* by register */
    struct map variables; /* affected .param variables */
    bool frame_affected;  /* any other thread-private memory */
    bool changed;
    /* A register is unaffected, whatever else writes it, after a clean write in the same block. */
    uint32_t visit, *clean_in; /* by register: the visit of a block in which that happened */

    /* By block; the index past the last stands for the end of the routine. */
    bool *relevant, *has_subject, *settled;
    uint32_t *post_dominator, *rank;
    uint8_t *sides;
};

/* Marks the blocks that lead to those on the stack without passing one of `stops`. */
static void mark_ancestors(const struct flow *flow, bool *marked, const bool *stops,
                           uint32_t *stack)
{
    uint32_t height = 0;
    for (uint32_t b = 0; b < flow->block_count; b++)
        if (marked[b])
            stack[height++] = b;
    while (height) {
        uint32_t b = stack[--height];
        for (uint32_t i = 0; i < flow->blocks[b].predecessor_count && !(stops && stops[b]); i++) {
            uint32_t before = flow->blocks[b].predecessors[i];
            if (!marked[before])
                stack[height++] = before;
            marked[before] = true;
        }
    }
}

static uint32_t meet(const struct trace *t, uint32_t a, uint32_t b)
{
    if (a == NO_BLOCK || b == NO_BLOCK)
        return a == NO_BLOCK ? b : a;
    while (a != b) {
        uint32_t *deeper = t->rank[a] > t->rank[b] ? &a : &b;
        *deeper = t->post_dominator[*deeper];
    }
    return a;
}

/* Where the relevant paths out of a block come together. */
static uint32_t join_of(const struct trace *t, uint32_t b)
{
    const struct block *block = &t->routine->flow.blocks[b];
    uint32_t join = NO_BLOCK;
    for (uint32_t i = 0; i < block->successor_count; i++)
        if (t->post_dominator[block->successors[i]] != NO_BLOCK)
            join = meet(t, join, block->successors[i]);
    return join;
}

/* Returns the relevant blocks, breadth first from those where a thread can be done. */
static uint32_t rank_blocks(struct trace *t, const bool *is_last, uint32_t *order)
{
    const struct flow *flow = &t->routine->flow;
    uint32_t count = 0;
    for (uint32_t b = flow->block_count, next = 0; b--;) {
        if (is_last[b] && !t->rank[b]) {
            order[count] = b;
            t->rank[b] = ++count;
        }
        for (; !b && next < count; next++)
            for (uint32_t i = 0; i < flow->blocks[order[next]].predecessor_count; i++) {
                uint32_t before = flow->blocks[order[next]].predecessors[i];
                if (!t->rank[before]) {
                    order[count] = before;
                    t->rank[before] = ++count;
                }
            }
    }
    return count;
}

/* Post-dominators of the graph without the paths that do not matter: an early return from a branch
 * then does not keep its sides from joining. */
static void find_post_dominators(struct trace *t)
{
    const struct flow *flow = &t->routine->flow;
    uint32_t end = flow->block_count, *order = arena_new(&t->arena, uint32_t, end);
    bool *is_last = arena_new(&t->arena, bool, end);
    for (uint32_t b = 0; b < end; b++) {
        is_last[b] = !flow->blocks[b].successor_count;
        t->has_subject[b] = !t->query->matters;
        each_insn (insn, t->routine, b)
            t->has_subject[b] = t->has_subject[b] || t->query->matters(insn);
        t->post_dominator[b] = NO_BLOCK;
        t->relevant[b] = t->has_subject[b];
    }
    mark_ancestors(flow, t->relevant, NULL, order);
    mark_ancestors(flow, is_last, t->has_subject, order);
    for (uint32_t b = 0; b < end; b++)
        is_last[b] &= t->has_subject[b];

    uint32_t count = rank_blocks(t, is_last, order);
    t->post_dominator[end] = end;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t found = is_last[order[i]] ? end : join_of(t, order[i]);
            changed |= t->post_dominator[order[i]] != found;
            t->post_dominator[order[i]] = found;
        }
    }
}

static void affect(struct trace *t, bool *flag)
{
    t->changed |= !*flag;
    *flag = true;
}

/* The flag for the thread-private memory that an operand names or addresses, or NULL. */
static bool *memory_of(struct trace *t, const struct insn *insn, const struct operand *operand)
{
    if (operand->kind == OPERAND_SYMBOL && operand->symbol->space == W_param)
        return operand->symbol->is_kernel_param ? NULL
                                                : (bool *)map_at(&t->variables, operand->symbol);
    if (!operand->is_address)
        return NULL;
    enum word space = insn->opcode->space;
    if (space == W_generic && operand->kind == OPERAND_REGISTER)
        space = t->routine->spaces[operand->index];
    return space == W_local || space == W_generic ? &t->frame_affected : NULL;
}

static bool is_stored_to(const struct insn *insn, const struct operand *operand)
{
    return operand->written || (operand->is_address && insn->opcode->op == OP_ST);
}

static void affect_memory(struct trace *t, const struct insn *insn)
{
    each_operand (operand, insn) {
        bool *memory = is_stored_to(insn, operand) ? memory_of(t, insn, operand) : NULL;
        if (memory)
            affect(t, memory);
    }
}

static bool is_affected(const struct trace *t, uint32_t index)
{
    return t->affected[index] && t->clean_in[index] != t->visit;
}

static bool reads_affected(struct trace *t, const struct insn *insn)
{
    bool affected = is_affected(t, insn->guard);
    each_operand (operand, insn) {
        if (operand->kind == OPERAND_REGISTER && !operand->written)
            affected |= is_affected(t, operand->index);
        const bool *memory = is_stored_to(insn, operand) ? NULL : memory_of(t, insn, operand);
        affected |= memory && *memory;
    }
    return affected;
}

static void propagate(struct trace *t, const struct insn *insn)
{
    enum influence influence = t->query->classify(insn, t->query->context);
    bool affected = influence == INFLUENCE_IMMUNE
                        ? is_affected(t, insn->guard)
                        : influence == INFLUENCE_SOURCE || reads_affected(t, insn);
    each_operand (operand, insn) {
        if (operand->kind != OPERAND_REGISTER || !operand->written)
            continue;
        if (affected)
            affect(t, &t->affected[operand->index]);
        if (affected || !insn->guard)
            t->clean_in[operand->index] = affected ? 0 : t->visit;
    }
    if (affected)
        affect_memory(t, insn);
}

static void count_reads(struct trace *t, uint32_t block, int step)
{
    each_insn (insn, t->routine, block) {
        t->reads[insn->guard] += step;
        each_operand (operand, insn)
            if (operand->kind == OPERAND_REGISTER && !operand->written)
                t->reads[operand->index] += step;
    }
}

static bool is_copy(const struct insn *insn)
{
    return insn->opcode->op == OP_MOV && !insn->guard &&
           insn->operands[0].kind == OPERAND_REGISTER &&
           (insn->operands[1].kind == OPERAND_REGISTER ||
            insn->operands[1].kind == OPERAND_CONSTANT);
}

static bool overwrites(const struct insn *insn, const struct operand *held)
{
    bool found = false;
    each_operand (operand, insn)
        found |= operand->written && operand->kind == OPERAND_REGISTER &&
                 held->kind == OPERAND_REGISTER && operand->index == held->index;
    return found;
}

/* nvcc sets a phi node's register both before a branch and in the arm, often to the same value. */
static bool repeats_copy(const struct trace *t, const struct region *region,
                         const struct insn *insn)
{
    if (!is_copy(insn))
        return false;
    const struct operand *to = &insn->operands[0], *from = &insn->operands[1];
    bool holds = false;
    each_insn (earlier, t->routine, region->branch)
        if (overwrites(earlier, to) || overwrites(earlier, from))
            holds = is_copy(earlier) && earlier->operands[0].index == to->index &&
                    earlier->operands[1].kind == from->kind &&
                    earlier->operands[1].index == from->index &&
                    earlier->operands[1].bits == from->bits && !earlier->operands[1].negated &&
                    !from->negated;
    for (uint32_t i = 0; i < region->block_count && holds; i++)
        each_insn (other, t->routine, region->blocks[i])
            holds &= !overwrites(other, from);
    return holds;
}

static void affect_what_leaves(struct trace *t, const struct region *region)
{
    for (uint32_t i = 0; i < region->block_count; i++)
        count_reads(t, region->blocks[i], -1);
    for (uint32_t i = 0; i < region->block_count; i++)
        each_insn (insn, t->routine, region->blocks[i]) {
            each_operand (operand, insn)
                if (operand->kind == OPERAND_REGISTER && operand->written &&
                    t->reads[operand->index] && !t->affected[operand->index] &&
                    !repeats_copy(t, region, insn))
                    affect(t, &t->affected[operand->index]);
            affect_memory(t, insn);
        }
    for (uint32_t i = 0; i < region->block_count; i++)
        count_reads(t, region->blocks[i], 1);
}

static void add_side(struct trace *t, struct region *region, uint32_t start, uint8_t side,
                     uint32_t join, uint32_t *stack)
{
    const struct block *blocks = t->routine->flow.blocks;
    uint32_t height = 0;
    for (const uint32_t *next = &start, *end = next + 1;;) {
        for (; next < end; next++)
            if (*next != join && t->relevant[*next] && !(t->sides[*next] & side)) {
                if (!t->sides[*next])
                    region->blocks[region->block_count++] = *next;
                t->sides[*next] |= side;
                stack[height++] = *next;
            }
        if (!height--)
            return;
        next = blocks[stack[height]].successors;
        end = next + blocks[stack[height]].successor_count;
    }
}

/* Returns whether to go on. */
static bool split(struct trace *t, uint32_t b, uint32_t *blocks, uint32_t *stack)
{
    const struct block *block = &t->routine->flow.blocks[b];
    uint32_t ways = 0, join = join_of(t, b);
    for (uint32_t i = 0; i < block->successor_count; i++)
        ways += t->relevant[block->successors[i]];
    if (ways < 2)
        return true;
    struct region region = {.branch = b, .join = join, .blocks = blocks, .sides = t->sides};
    for (uint32_t i = 0; i < block->successor_count; i++)
        add_side(t, &region, block->successors[i], 1U << i % 8, join, stack);
    affect_what_leaves(t, &region);
    bool go_on = t->query->visit(&region, t->query->context), has_subject = false;
    for (uint32_t i = 0; i < region.block_count; i++)
        has_subject |= t->has_subject[blocks[i]];
    for (uint32_t i = 0; i < region.block_count; i++) {
        t->sides[blocks[i]] = 0;
        t->settled[blocks[i]] |= !has_subject; /* its own branches can add nothing */
    }
    return go_on;
}

static bool sweep(struct trace *t, uint32_t *blocks, uint32_t *stack)
{
    for (uint32_t b = 0; b < t->routine->flow.block_count; b++) {
        t->visit++;
        each_insn (insn, t->routine, b)
            propagate(t, insn);
        const struct insn *last = &t->routine->body.insns[t->routine->flow.blocks[b].end - 1];
        if (t->settled[b] || !opcode_is(last->opcode, BRANCH) || !reads_affected(t, last))
            continue;
        t->settled[b] = true;
        if (!split(t, b, blocks, stack))
            return false;
    }
    return t->changed;
}

void influence_trace(const struct routine *routine, const struct influence_query *query)
{
    struct trace t = {.routine = routine, .query = query};
    uint32_t blocks = routine->flow.block_count + 1;
    t.affected = arena_new(&t.arena, bool, routine->body.register_count);
    t.clean_in = arena_new(&t.arena, uint32_t, routine->body.register_count);
    t.reads = arena_new(&t.arena, uint32_t, routine->body.register_count);
    t.relevant = arena_new(&t.arena, bool, blocks);
    t.has_subject = arena_new(&t.arena, bool, blocks);
    t.settled = arena_new(&t.arena, bool, blocks);
    t.sides = arena_new(&t.arena, uint8_t, blocks);
    t.post_dominator = arena_new(&t.arena, uint32_t, blocks);
    t.rank = arena_new(&t.arena, uint32_t, blocks);
    find_post_dominators(&t);
    for (uint32_t b = 0; b + 1 < blocks; b++)
        count_reads(&t, b, 1);

    uint32_t *region = arena_new(&t.arena, uint32_t, blocks),
             *stack = arena_new(&t.arena, uint32_t, blocks);
    do
        t.changed = false;
    while (sweep(&t, region, stack));
    free(t.variables.entries);
    arena_free(&t.arena);
}
