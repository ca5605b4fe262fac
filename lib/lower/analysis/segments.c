/* Decides which code runs under a scheduler: from where the lanes part on their way to a hazard, up
 * to the next barriers that the whole wavefront reaches together. The rest stays ordinary. */
#include "lower/analysis/routine.h"

/* Who may be parked in the scheduler while a lane is here. */
enum {
    WARP_APART = 1 << 0,
    AT_TWINS = 1 << 1, /* and perhaps at another copy of the next warp operation */
};

struct extent {
    const struct routine *routine;
    const uint8_t *hazards;
    bool across_warps;
    bool *hazardous, *leads_to_hazard, *scheduled; /* by block */
};

static bool is_cut(const struct extent *extent, uint32_t b)
{
    uint32_t last = extent->routine->flow.blocks[b].end - 1;
    const struct insn *insn = &extent->routine->body.insns[last];
    return is_barrier(insn) && !insn->guard && !extent->hazards[last];
}

/* Spreads marks along the edges that no barrier cuts. */
static void spread(const struct extent *extent, bool *marked, bool backwards)
{
    const struct flow *flow = &extent->routine->flow;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t n = 0; n < flow->block_count; n++) {
            uint32_t b = backwards ? flow->block_count - 1 - n : n;
            for (uint32_t i = 0; i < flow->blocks[b].successor_count && !is_cut(extent, b); i++) {
                uint32_t next = flow->blocks[b].successors[i], from = backwards ? next : b,
                         to = backwards ? b : next;
                changed |= marked[from] && !marked[to];
                marked[to] |= marked[from];
            }
        }
    }
}

static enum influence classify(const struct insn *insn, void *context)
{
    const struct extent *extent = context;
    return insn_divergence(extent->routine, insn, extent->across_warps);
}

static bool mark_parting(const struct region *region, void *context)
{
    struct extent *extent = context;
    for (uint32_t i = 0; i < region->block_count && extent->leads_to_hazard[region->branch]; i++)
        extent->scheduled[region->branch] |= extent->hazardous[region->blocks[i]];
    return true;
}

static const bool *find_scheduled_blocks(struct extent extent, struct arena *arena)
{
    const struct flow *flow = &extent.routine->flow;
    extent.hazardous = arena_new(arena, bool, flow->block_count);
    for (uint32_t b = 0; b < flow->block_count; b++)
        for (uint32_t i = flow->blocks[b].first; i < flow->blocks[b].end; i++)
            extent.hazardous[b] |= extent.hazards[i];
    extent.leads_to_hazard = arena_copy(arena, extent.hazardous, flow->block_count);
    extent.scheduled = arena_copy(arena, extent.hazardous, flow->block_count);
    spread(&extent, extent.leads_to_hazard, true);
    influence_trace(extent.routine,
                    &(struct influence_query){classify, NULL, mark_parting, &extent});
    spread(&extent, extent.scheduled, false);
    return extent.scheduled;
}

static uint32_t root_of(uint32_t *parents, uint32_t b)
{
    while (parents[b] != b)
        b = parents[b] = parents[parents[b]];
    return b;
}

static void find_segments(struct routine *routine, struct extent extent, struct arena *arena)
{
    const struct flow *flow = &routine->flow;
    const bool *scheduled = find_scheduled_blocks(extent, arena);
    uint32_t *parents = arena_new(arena, uint32_t, flow->block_count);
    for (uint32_t b = 0; b < flow->block_count; b++)
        parents[b] = b;
    for (uint32_t b = 0; b < flow->block_count; b++)
        for (uint32_t i = 0;
             i < flow->blocks[b].successor_count && scheduled[b] && !is_cut(&extent, b); i++) {
            uint32_t root = root_of(parents, b);
            parents[root_of(parents, flow->blocks[b].successors[i])] = root;
        }
    routine->segments = arena_new(arena, uint32_t, flow->block_count);
    for (uint32_t b = 0; b < flow->block_count; b++)
        routine->segments[b] = scheduled[b] ? root_of(parents, b) + 1 : 0;
}

/* After a yield, whatever needs other lanes must wait for them, until all have met again. */
static unsigned step(struct routine *routine, const uint8_t *hazards, bool callees_meet,
                     uint32_t index, unsigned apart)
{
    const struct insn *insn = &routine->body.insns[index];
    bool *yields = &routine->yields[index];
    unsigned if_skipped = insn->guard ? apart : 0;
    if (is_barrier(insn)) {
        *yields = true;
        return (hazards[index] && !opcode_has(insn->opcode, W_aligned) ? WARP_APART : 0) |
               if_skipped;
    }
    if (insn->opcode->op == OP_CALL && !insn_is_copy(insn) && callees_meet) {
        *yields = true; /* a function that is not inlined cannot yield to its caller's scheduler */
        return apart;
    }
    if (meets_warp(insn) && (hazards[index] || apart & AT_TWINS)) {
        *yields = true;
        return WARP_APART | AT_TWINS;
    }
    if (meets_warp(insn) || opcode_is(insn->opcode, ALIGNED)) {
        *yields |= apart;
        return (meets_whole_warp(insn) ? 0 : apart) | if_skipped;
    }
    *yields = hazards[index];
    return *yields ? apart | WARP_APART : apart;
}

void segments_plan(struct routine *routine, const uint8_t *hazards, bool across_warps,
                   bool callees_meet, struct arena *arena)
{
    struct flow *flow = &routine->flow;
    flow_build(flow, &routine->body, BARRIER, arena);
    find_segments(
        routine,
        (struct extent){.routine = routine, .hazards = hazards, .across_warps = across_warps},
        arena);
    routine->yields = arena_new(arena, bool, routine->body.insn_count);
    uint8_t *apart_at = arena_new(arena, uint8_t, flow->block_count);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t b = 0; b < flow->block_count; b++) {
            unsigned apart = apart_at[b];
            for (uint32_t i = flow->blocks[b].first;
                 i < flow->blocks[b].end && routine->segments[b]; i++)
                apart = step(routine, hazards, callees_meet, i, apart);
            for (uint32_t i = 0; i < flow->blocks[b].successor_count; i++) {
                changed |= apart & ~apart_at[flow->blocks[b].successors[i]];
                apart_at[flow->blocks[b].successors[i]] |= apart;
            }
        }
    }
}
