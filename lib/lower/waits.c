/* Finds where one lane or warp may wait for another in the same wavefront. In lock-step that would
 * hang or pair the wrong instructions, so those places yield to the scheduler. */
#include "lower/routine.h"

struct search {
    const struct routine *routine;
    bool across_warps; /* values that differ between the warps of a wavefront count too */
    bool found;
};

/* Divergence */

static bool is_barrier(const struct insn *insn)
{
    return opcode_is(insn->opcode, BARRIER);
}

static bool meets_warp(const struct insn *insn)
{
    return opcode_is(insn->opcode, WARP) && opcode_has(insn->opcode, W_sync);
}

static bool meets_whole_warp(const struct insn *insn)
{
    return opcode_is(insn->opcode, ALIGNED) ||
           (meets_warp(insn) && operand_is_constant(&insn->operands[insn->count - 1], UINT32_MAX));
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

static bool contains(const struct routine *routine, const struct region *region,
                     bool (*is_site)(const struct insn *))
{
    for (uint32_t i = 0; i < region->block_count; i++)
        each_insn (insn, routine, region->blocks[i])
            if (is_site(insn))
                return true;
    return false;
}

static bool find_barrier(const struct region *region, void *context)
{
    struct search *search = context;
    search->found = contains(search->routine, region, is_barrier);
    return !search->found;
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
static bool find_twin_operations(const struct region *region, void *context)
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
            search->found |=
                a->side != b->side && region->sides[a->block] && may_meet(a->insn, b->insn);
    free(stops.list.items);
    free(stops.pending.items);
    free(stops.seen_from);
    return !search->found;
}

/* `@p bar` and `@!p bar` are two sides as well. */
static bool may_differ(struct search search, bool (*is_site)(const struct insn *),
                       bool (*visit)(const struct region *, void *))
{
    const struct body *body = &search.routine->body;
    unsigned sites = 0;
    bool guarded[2] = {false, false};
    each_body_insn (insn, body)
        if (is_site(insn)) {
            sites++;
            guarded[insn->guard_negated] |= insn->guard;
        }
    if (sites < 2 || (guarded[0] && guarded[1]))
        return sites >= 2;
    influence_trace(search.routine,
                    &(struct influence_query){classify_divergence, is_site, visit, &search});
    return search.found;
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

struct spin_search {
    const struct routine *routine;
    const bool *polls;
    bool *spins;
    bool found;
};

static enum influence classify_polling(const struct insn *insn, void *context)
{
    const struct spin_search *search = context;
    return search->polls[insn - search->routine->body.insns] ? INFLUENCE_SOURCE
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
    struct spin_search *search = context;
    for (uint32_t i = 0; i < region->block_count && region->sides[region->branch]; i++)
        each_insn (insn, search->routine, region->blocks[i]) {
            size_t index = insn - search->routine->body.insns;
            if (search->polls[index] && !search->spins[index] &&
                !is_lock_free_retry(search->routine, region, insn))
                search->found = search->spins[index] = true;
        }
    return true;
}

/* Placing the yields */

/* Who may be parked in the scheduler while a lane is here. */
enum { WARP_APART = 1, WAVE_APART = 2, ALL_APART = 3 };

struct hazards {
    bool barriers_yield; /* always */
    unsigned after_barrier;
    bool warp_operations_differ;
    bool callees_meet; /* those that are not inlined cannot yield to their caller's scheduler */
};

static unsigned step(const struct insn *insn, bool *yields, unsigned apart, struct hazards hazards)
{
    unsigned if_skipped = insn->guard ? apart : 0;
    if (is_barrier(insn)) {
        *yields |= apart & WAVE_APART || hazards.barriers_yield;
        return hazards.after_barrier | if_skipped;
    }
    if (insn->opcode->op == OP_CALL && !insn_is_copy(insn) && hazards.callees_meet) {
        *yields |= apart;
        return apart;
    }
    if (meets_warp(insn) && hazards.warp_operations_differ) {
        *yields = true;
        return ALL_APART;
    }
    if (meets_warp(insn) || opcode_is(insn->opcode, ALIGNED)) {
        *yields |= apart & WARP_APART;
        return (meets_whole_warp(insn) ? apart & WAVE_APART : apart) | if_skipped;
    }
    return *yields ? ALL_APART : apart;
}

/* After a yield, whatever needs other lanes must wait for them, until all have met again. */
static void place_yields(const struct routine *routine, bool *yields, struct hazards hazards,
                         struct arena *arena)
{
    const struct flow *flow = &routine->flow;
    uint8_t *apart_at = arena_new(arena, uint8_t, flow->block_count);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t b = 0; b < flow->block_count; b++) {
            unsigned apart = apart_at[b];
            for (uint32_t i = flow->blocks[b].first; i < flow->blocks[b].end; i++)
                apart = step(&routine->body.insns[i], &yields[i], apart, hazards);
            for (uint32_t i = 0; i < flow->blocks[b].successor_count; i++) {
                changed |= apart & ~apart_at[flow->blocks[b].successors[i]];
                apart_at[flow->blocks[b].successors[i]] |= apart;
            }
        }
    }
}

bool *waits_find(const struct routine *routine, unsigned wave_size, bool software_barriers,
                 bool callees_meet, struct arena *arena)
{
    const struct body *body = &routine->body;
    bool has_barriers = false, has_unaligned = false;
    each_body_insn (insn, body) {
        has_barriers |= is_barrier(insn);
        has_unaligned |= is_barrier(insn) && !opcode_has(insn->opcode, W_aligned);
    }
    struct search search = {.routine = routine, .across_warps = wave_size == 64};
    bool barriers_differ =
        (has_unaligned || search.across_warps) && may_differ(search, is_barrier, find_barrier);
    search.across_warps = false;
    struct hazards hazards = {
        .barriers_yield = has_barriers && (barriers_differ || software_barriers),
        .warp_operations_differ = may_differ(search, meets_warp, find_twin_operations),
        .callees_meet = callees_meet,
    };
    hazards.after_barrier = barriers_differ && has_unaligned ? ALL_APART
                            : hazards.barriers_yield         ? WAVE_APART
                                                             : 0;

    struct spin_search spins = {routine, find_polls(routine, arena),
                                arena_new(arena, bool, body->insn_count), false};
    if (spins.polls)
        influence_trace(routine, &(struct influence_query){classify_polling, NULL,
                                                           mark_spinning_polls, &spins});
    if (!spins.found && !hazards.barriers_yield && !hazards.warp_operations_differ)
        return NULL;
    place_yields(routine, spins.spins, hazards, arena);
    return spins.spins;
}
