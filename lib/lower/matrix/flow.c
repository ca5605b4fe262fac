/* Where a warp or a wavefront may be split, so that values must keep to their own lanes. */
#include "lower/matrix/matrix.h"

struct splits {
    const struct routine *routine;
    bool across_warps;
    bool *is_split, *is_aligned, *may_escape; /* by block */
};

static enum influence classify(const struct insn *insn, void *context)
{
    const struct splits *splits = context;
    return insn_divergence(splits->routine, insn, splits->across_warps);
}

/* A warp that has ended has no registers to lose. */
static bool does_work(const struct insn *insn)
{
    return !opcode_is(insn->opcode, BRANCH);
}

static bool escapes(const struct splits *splits, const struct region *region, uint32_t b)
{
    return !region->sides[b] || splits->may_escape[b];
}

/* A warp takes a branch as one if a side cannot avoid an instruction that needs all its lanes. */
static bool is_taken_as_one(struct splits *splits, const struct region *region)
{
    const struct block *blocks = splits->routine->flow.blocks, *branch = &blocks[region->branch];
    bool has_aligned = false;
    for (uint32_t i = 0; i < region->block_count; i++) {
        splits->may_escape[region->blocks[i]] = false;
        has_aligned |= splits->is_aligned[region->blocks[i]];
    }
    if (!has_aligned || branch->successor_count != 2)
        return false;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = region->block_count; i--;) {
            uint32_t b = region->blocks[i];
            bool leaves = !blocks[b].successor_count;
            for (uint32_t s = 0; s < blocks[b].successor_count; s++)
                leaves |= escapes(splits, region, blocks[b].successors[s]);
            if (leaves && !splits->is_aligned[b] && !splits->may_escape[b])
                changed = splits->may_escape[b] = true;
        }
    }
    return !escapes(splits, region, branch->successors[0]) ||
           !escapes(splits, region, branch->successors[1]);
}

static bool mark_region(const struct region *region, void *context)
{
    struct splits *splits = context;
    if (splits->across_warps || !is_taken_as_one(splits, region))
        for (uint32_t i = 0; i < region->block_count; i++)
            splits->is_split[region->blocks[i]] = true;
    return true;
}

static bool loses_lanes(const struct routine *routine, uint32_t b)
{
    const struct insn *last = &routine->body.insns[routine->flow.blocks[b].end - 1];
    return last->guard && opcode_is(last->opcode, BRANCH) && last->opcode->op != OP_BRA;
}

/* After a guarded exit, only an aligned instruction shows that the warp is still whole. */
static void mark_after_exits(struct splits *splits, bool *may_lack_lanes)
{
    const struct flow *flow = &splits->routine->flow;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t b = 0; b < flow->block_count; b++)
            for (uint32_t i = 0; i < flow->blocks[b].predecessor_count; i++) {
                uint32_t before = flow->blocks[b].predecessors[i];
                if (!may_lack_lanes[b] && !splits->is_aligned[b] &&
                    (may_lack_lanes[before] || loses_lanes(splits->routine, before)))
                    changed = may_lack_lanes[b] = splits->is_split[b] = true;
            }
    }
}

const bool *find_split_blocks(const struct routine *routine, bool across_warps, struct arena *arena)
{
    uint32_t count = routine->flow.block_count;
    struct splits splits = {routine, across_warps, arena_new(arena, bool, count),
                            arena_new(arena, bool, count), arena_new(arena, bool, count)};
    /* The scheduler runs any set of lanes, and a function may be called by any. */
    bool always = !routine->function->is_kernel;
    for (uint32_t b = 0; b < count; b++) {
        splits.is_split[b] = always || (routine->yields && routine->segments[b]);
        each_insn (insn, routine, b)
            splits.is_aligned[b] |= opcode_is(insn->opcode, ALIGNED) && !insn->guard;
    }
    if (!across_warps)
        mark_after_exits(&splits, arena_new(arena, bool, count));
    if (!always)
        influence_trace(routine,
                        &(struct influence_query){classify, across_warps ? does_work : NULL,
                                                  mark_region, &splits});
    return splits.is_split;
}
