/* Stretches of blocks that can become functions of their own. */
#pragma once

#include "lower/passes/passes.h"

enum { MOST_EXITS = 4 };

/* Blocks that are entered only at the first, and left only for later ones. */
struct stretch {
    size_t first, end, exits[MOST_EXITS], exit_count;
    bool only_branch; /* of the first block; otherwise all but its phis */
};

struct summary {
    uint64_t hash; /* of opcodes, types and constants */
    size_t size, entries, first_source, last_source;
    bool can_move;
};

struct survey {
    struct layout layout;
    struct summary *summaries; /* by block, and an empty one */
};

static inline uint64_t mix(uint64_t hash, uint64_t more)
{
    return (hash ^ more) * 0x100000001b3 + (hash >> 32);
}

/* stretch.c */
struct survey survey_blocks(struct lowering *l, value function);

/* outline.c: returns NULL if too many values go in or out. The first block moves, so a function's
 * stretches must be taken in their order. */
value outline(struct lowering *l, const struct layout *layout, const struct stretch *stretch);
