/* Finds where one lane or warp may wait for another in the same wavefront. In lock-step that would
 * hang or pair the wrong instructions, so segments.c gives those places a scheduler. */
#include "lower/analysis/routine.h"

struct search {
    const struct routine *routine;
    bool across_warps;        /* values that differ between the warps of a wavefront count too */
    const bool *polls;        /* by instruction */
    const bool *holds_column; /* by register, for classify_warp_difference */
    bool meets_in_memory;     /* it has bar.warp.sync */
    uint8_t *hazards;
    bool found;
};

static void mark(struct search *search, const struct insn *insn, enum hazard hazard)
{
    search->hazards[insn - search->routine->body.insns] = hazard;
    search->found = true;
}

/* Divergence */

static bool is_thread_index(const struct operand *operand)
{
    return operand->kind == OPERAND_SPECIAL && operand->index == SPECIAL_tid;
}

static bool is_broadcast(const struct insn *insn)
{
    return insn->opcode->op == OP_VOTE || insn->opcode->op == OP_REDUX ||
           (opcode_has(insn->opcode, W_idx) && insn->operands[3].kind == OPERAND_CONSTANT &&
            operand_is_constant(&insn->operands[4], 31));
}

enum influence insn_divergence(const struct routine *routine, const struct insn *insn,
                               bool across_warps)
{
    if (is_barrier(insn))
        return insn->operands[2].kind == OPERAND_ABSENT ? INFLUENCE_IMMUNE : INFLUENCE_SOURCE;
    if (meets_whole_warp(insn) && is_broadcast(insn) && !across_warps)
        return INFLUENCE_IMMUNE;
    enum op op = insn->opcode->op;
    if (meets_whole_warp(insn) && opcode_has(insn->opcode, W_idx))
        return INFLUENCE_INHERITED; /* if all hold one value, all read it */
    if (insn->opcode->traits & ~(EFFECT | BRANCH) || op == OP_ATOM || op == OP_ACTIVEMASK ||
        (op >= OP_MBAR_INIT && op <= OP_CP_ARRIVE) || (op == OP_CALL && !insn_is_copy(insn)))
        return INFLUENCE_SOURCE;
    bool has_own_arguments = !routine->function->is_kernel;
    each_operand (operand, insn) {
        bool per_lane = operand->index == SPECIAL_tid ||
                        (operand->index >= SPECIAL_laneid && operand->index <= SPECIAL_lanemask_gt);
        if (operand->kind == OPERAND_SPECIAL && per_lane)
            return INFLUENCE_SOURCE;
    }
    return has_own_arguments ? INFLUENCE_SOURCE : INFLUENCE_INHERITED;
}

static enum influence classify_divergence(const struct insn *insn, void *context)
{
    const struct search *search = context;
    return insn_divergence(search->routine, insn, search->across_warps);
}

/* Registers whose only value is %tid.x, in a routine that takes its block for a single row. */
static bool *find_columns(const struct body *body, struct arena *arena)
{
    bool *holds = arena_new(arena, bool, body->register_count),
         *written = arena_new(arena, bool, body->register_count), has_rows = false;
    each_body_insn (insn, body)
        each_operand (operand, insn) {
            has_rows |= is_thread_index(operand) && operand->bits;
            if (operand->kind != OPERAND_REGISTER || !operand->written)
                continue;
            holds[operand->index] = !written[operand->index] && insn->opcode->op == OP_MOV &&
                                    operand == insn->operands && is_thread_index(operand + 1);
            written[operand->index] = true;
        }
    return has_rows ? NULL : holds;
}

/* An aligned barrier keeps each warp together, so only what differs between warps can part a
 * wavefront. A lane's number does not, nor what a whole warp computes from such values. */
static enum influence classify_warp_difference(const struct insn *insn, void *context)
{
    const struct search *search = context;
    const struct operand *in = insn->operands;
    if (insn->opcode->op == OP_AND && in[1].kind == OPERAND_REGISTER &&
        search->holds_column[in[1].index] && operand_is_constant(&in[2], 31))
        return INFLUENCE_IMMUNE;
    if (meets_warp(insn) && meets_whole_warp(insn))
        return INFLUENCE_INHERITED;
    return classify_divergence(insn, context);
}

static bool contains(const struct routine *routine, const struct region *region,
                     bool (*is_site)(const struct insn *))
{
    for (uint32_t i = 0; i < region->block_count; i++)
        each_insn (insn, routine, region->blocks[i])
            if (is_site(insn))
                return true;
    return false;
}

/* Whether all paths through the region pass equally many barriers. Blocks are in reverse
 * post-order, so a block's count is known before it is read, and a loop with a barrier disagrees
 * with itself. */
static bool is_balanced(const struct routine *routine, const struct region *region)
{
    const struct flow *flow = &routine->flow;
    uint32_t *passed = xcalloc(flow->block_count + 1, sizeof *passed); /* plus one */
    bool balanced = !region->sides[region->branch];
    for (uint32_t b = region->branch; b < flow->block_count && balanced; b++) {
        if (b != region->branch && !region->sides[b])
            continue;
        uint32_t count = b == region->branch ? 1 : passed[b];
        each_insn (insn, routine, b)
            count += b != region->branch && is_barrier(insn);
        for (uint32_t i = 0; i < flow->blocks[b].successor_count; i++) {
            uint32_t next = flow->blocks[b].successors[i];
            if (!region->sides[next] && next != region->join)
                continue;
            balanced &= passed[next] ? passed[next] == count : next > b || next == region->join;
            passed[next] = count;
        }
    }
    free(passed);
    return balanced;
}

/* If one side passes more barriers than another, the lanes stay out of step for good. */
static bool mark_parted_barriers(const struct region *region, void *context)
{
    struct search *search = context;
    if (!contains(search->routine, region, is_barrier))
        return true;
    bool balanced = is_balanced(search->routine, region);
    for (uint32_t b = 0; b < search->routine->flow.block_count; b++)
        each_insn (insn, search->routine, b)
            if (is_barrier(insn) && (region->sides[b] || !balanced))
                mark(search, insn, HAZARD_BARRIER);
    return balanced;
}

static bool may_meet(const struct insn *a, const struct insn *b)
{
    const struct operand *mask_a = &a->operands[a->count - 1], *mask_b = &b->operands[b->count - 1];
    return a != b && a->opcode->hash == b->opcode->hash &&
           (mask_a->kind != OPERAND_CONSTANT || mask_b->kind != OPERAND_CONSTANT ||
            operand_is_constant(mask_a, mask_b->bits));
}

struct stop {
    const struct insn *insn;
    uint32_t block, side;
};

struct stops {
    VEC(struct stop) list;
    VEC(uint32_t) pending;
    uint32_t *seen_from; /* by block: the last side to reach it, plus one */
};

/* Collects the first instruction that needs other lanes on each path from a block. */
static void find_stops(const struct routine *routine, struct stops *stops, uint32_t start,
                       uint32_t side)
{
    vec_push(&stops->pending, start);
    while (stops->pending.count) {
        uint32_t b = stops->pending.items[--stops->pending.count];
        if (stops->seen_from[b] == side + 1)
            continue;
        stops->seen_from[b] = side + 1;
        bool stopped = false;
        each_insn (insn, routine, b) {
            if (!stopped && meets_warp(insn))
                vec_push(&stops->list, (struct stop){insn, b, side});
            stopped |= !insn->guard && (meets_whole_warp(insn) || is_barrier(insn));
        }
        for (uint32_t i = 0; i < routine->flow.blocks[b].successor_count && !stopped; i++)
            vec_push(&stops->pending, routine->flow.blocks[b].successors[i]);
    }
}

/* Lanes that part here may next run two copies of one warp operation, as in the arms of an `if`, or
 * in an unrolled loop and its remainder. */
static bool mark_twin_operations(const struct region *region, void *context)
{
    struct search *search = context;
    const struct flow *flow = &search->routine->flow;
    if (!contains(search->routine, region, meets_warp))
        return true;
    struct stops stops = {.seen_from = xcalloc(flow->block_count, sizeof(uint32_t))};
    for (uint32_t side = 0; side < flow->blocks[region->branch].successor_count; side++)
        find_stops(search->routine, &stops, flow->blocks[region->branch].successors[side], side);
    vec_each (a, &stops.list)
        vec_each (b, &stops.list)
            if (a->side != b->side && region->sides[a->block] && may_meet(a->insn, b->insn)) {
                mark(search, a->insn, HAZARD_TWIN);
                mark(search, b->insn, HAZARD_TWIN);
            }
    free(stops.list.items);
    free(stops.pending.items);
    free(stops.seen_from);
    return true;
}

/* A guard is a branch as well: on any barrier, or in both senses on warp operations. */
static void trace_divergence(struct search *search, bool (*is_site)(const struct insn *),
                             bool (*visit)(const struct region *, void *), enum hazard hazard)
{
    unsigned sites = 0;
    bool guarded[2] = {false, false};
    each_body_insn (insn, &search->routine->body)
        if (is_site(insn)) {
            sites++;
            guarded[insn->guard_negated] |= insn->guard;
        }
    if (sites < 2)
        return;
    if (hazard == HAZARD_BARRIER ? !guarded[0] && !guarded[1] : !guarded[0] || !guarded[1]) {
        influence_trace(search->routine,
                        &(struct influence_query){search->holds_column ? classify_warp_difference
                                                                       : classify_divergence,
                                                  is_site, visit, search});
        return;
    }
    each_body_insn (insn, &search->routine->body)
        if (is_site(insn))
            mark(search, insn, hazard);
}

/* Spinning */

static bool is_poll(const struct insn *insn)
{
    const struct opcode *opcode = insn->opcode;
    if (opcode->op == OP_LD)
        return opcode_find(opcode, W_volatile, W_mmio) || opcode_has(opcode, W_cv) ||
               opcode_has(opcode, W_cg);
    return opcode->op == OP_ATOM || opcode->op == OP_MBAR_TEST || opcode->op == OP_MBAR_TRY;
}

/* A plain load polls too if it shares a block with what forces it to be read again. */
static bool *find_polls(const struct routine *routine, struct arena *arena)
{
    bool *polls = arena_new(arena, bool, routine->body.insn_count), any = false;
    for (uint32_t b = 0; b < routine->flow.block_count; b++) {
        bool fenced = false;
        each_insn (insn, routine, b)
            fenced |= insn->opcode->op == OP_MEMBAR || insn->opcode->op == OP_FENCE ||
                      insn->opcode->op == OP_NANOSLEEP;
        each_insn (insn, routine, b)
            any |= polls[insn - routine->body.insns] =
                is_poll(insn) ||
                (fenced && insn->opcode->op == OP_LD && insn->opcode->space != W_param);
    }
    return any ? polls : NULL;
}

static enum influence classify_polling(const struct insn *insn, void *context)
{
    const struct search *search = context;
    if (insn->opcode->op == OP_BAR_RED && insn->operands[2].kind == OPERAND_ABSENT)
        return INFLUENCE_IMMUNE; /* the whole block then polls in step */
    /* Through shared memory, a lane that polls can pass on what it saw. */
    bool may_be_told =
        search->meets_in_memory && insn->opcode->op == OP_LD && insn->opcode->space == W_shared;
    return search->polls[insn - search->routine->body.insns] || may_be_told ? INFLUENCE_SOURCE
                                                                            : INFLUENCE_INHERITED;
}

static bool spread(struct map *derived, const struct insn *insn)
{
    bool reads = false, grew = false;
    each_operand (operand, insn)
        reads |= operand->kind == OPERAND_REGISTER && !operand->written &&
                 *map_at(derived, (void *)(uintptr_t)operand->index);
    each_operand (operand, insn)
        if (reads && operand->kind == OPERAND_REGISTER && operand->written)
            grew |= !(*map_at(derived, (void *)(uintptr_t)operand->index))++;
    return grew;
}

/* A compare-and-swap that next expects what it last saw fails only when another has succeeded. */
static bool is_lock_free_retry(const struct routine *routine, const struct region *loop,
                               const struct insn *atom)
{
    if (!opcode_has(atom->opcode, W_cas) || atom->operands[0].kind != OPERAND_REGISTER ||
        atom->operands[2].kind != OPERAND_REGISTER)
        return false;
    struct map derived = {0};
    *map_at(&derived, (void *)(uintptr_t)atom->operands[0].index) = 1;
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t i = 0; i < loop->block_count; i++)
            each_insn (insn, routine, loop->blocks[i])
                grew |= spread(&derived, insn);
    }
    bool retries = *map_at(&derived, (void *)(uintptr_t)atom->operands[2].index);
    free(derived.entries);
    return retries;
}

/* A branch that can run again before its sides join decides whether a loop goes on. */
static bool mark_spinning_polls(const struct region *region, void *context)
{
    struct search *search = context;
    for (uint32_t i = 0; i < region->block_count && region->sides[region->branch]; i++)
        each_insn (insn, search->routine, region->blocks[i]) {
            size_t index = insn - search->routine->body.insns;
            if (search->polls[index] && !search->hazards[index] &&
                !is_lock_free_retry(search->routine, region, insn))
                mark(search, insn, HAZARD_SPIN);
        }
    return true;
}

uint8_t *waits_find(const struct routine *routine, unsigned wave_size, bool software_barriers,
                    struct arena *arena)
{
    const struct body *body = &routine->body;
    struct search search = {.routine = routine,
                            .hazards = arena_new(arena, uint8_t, body->insn_count)};
    trace_divergence(&search, meets_warp, mark_twin_operations, HAZARD_TWIN);

    bool has_unaligned = false;
    each_body_insn (insn, body) {
        has_unaligned |= is_barrier(insn) && !opcode_has(insn->opcode, W_aligned);
        if (is_barrier(insn) && software_barriers)
            mark(&search, insn, HAZARD_BARRIER);
    }
    search.across_warps = wave_size == 64;
    if (search.across_warps && !has_unaligned)
        search.holds_column = find_columns(body, arena);
    if (!software_barriers && (has_unaligned || search.across_warps))
        trace_divergence(&search, is_barrier, mark_parted_barriers, HAZARD_BARRIER);

    search.polls = find_polls(routine, arena);
    each_body_insn (insn, &routine->body)
        search.meets_in_memory |= insn->opcode->op == OP_BAR_WARP;
    if (search.polls)
        influence_trace(routine, &(struct influence_query){classify_polling, NULL,
                                                           mark_spinning_polls, &search});
    return search.found ? search.hazards : NULL;
}
