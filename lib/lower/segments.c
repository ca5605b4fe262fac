/* Decides which code runs under a scheduler. A barrier that the whole wavefront reaches together
 * cuts a routine into segments, and only those with a hazard pay for one. */
#include "lower/routine.h"

/* Who may be parked in the scheduler while a lane is here. */
enum {
    WARP_APART = 1 << 0,
    AT_TWINS = 1 << 1, /* and perhaps at another copy of the next warp operation */
};

static bool cuts(const struct routine *routine, const uint8_t *hazards, uint32_t index)
{
    return is_barrier(&routine->body.insns[index]) && !routine->body.insns[index].guard &&
           !hazards[index];
}

static uint32_t root_of(uint32_t *parents, uint32_t b)
{
    while (parents[b] != b)
        b = parents[b] = parents[parents[b]];
    return b;
}

static void find_segments(struct routine *routine, const uint8_t *hazards, struct arena *arena)
{
    const struct flow *flow = &routine->flow;
    uint32_t *parents = arena_new(arena, uint32_t, flow->block_count);
    bool *hazardous = arena_new(arena, bool, flow->block_count);
    for (uint32_t b = 0; b < flow->block_count; b++)
        parents[b] = b;
    for (uint32_t b = 0; b < flow->block_count; b++)
        for (uint32_t i = 0; i < flow->blocks[b].successor_count &&
                             !cuts(routine, hazards, flow->blocks[b].end - 1);
             i++) {
            uint32_t root = root_of(parents, b);
            parents[root_of(parents, flow->blocks[b].successors[i])] = root;
        }
    for (uint32_t b = 0; b < flow->block_count; b++)
        for (uint32_t i = flow->blocks[b].first; i < flow->blocks[b].end; i++)
            hazardous[root_of(parents, b)] |= hazards[i];
    routine->segments = arena_new(arena, uint32_t, flow->block_count);
    for (uint32_t b = 0; b < flow->block_count; b++)
        routine->segments[b] = hazardous[root_of(parents, b)] ? root_of(parents, b) + 1 : 0;
}

/* After a yield, whatever needs other lanes must wait for them, until all have met again. */
static unsigned step(struct routine *routine, const uint8_t *hazards, bool callees_meet, uint32_t index, unsigned apart)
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

void segments_plan(struct routine *routine, const uint8_t *hazards, bool callees_meet, struct arena *arena)
{
    struct flow *flow = &routine->flow;
    flow_build(flow, &routine->body, BARRIER, arena);
    find_segments(routine, hazards, arena);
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
