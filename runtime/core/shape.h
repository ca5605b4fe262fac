/* The sizes of a launch. */
#pragma once

#include "ptx2gcn/runtime.h"

#include <stdbool.h>

struct launch {
    ptx2gcn_dim grid, block;
    size_t shared_bytes; /* dynamic */
    bool cooperative;
};

static inline bool dim_within(ptx2gcn_dim size, uint32_t x, uint32_t y, uint32_t z)
{
    return size.x - 1 < x && size.y - 1 < y && size.z - 1 < z;
}

static inline uint32_t block_threads(ptx2gcn_dim block)
{
    return block.x * block.y * block.z;
}

/* Whether CUDA allows such a launch. */
static inline bool shape_valid(ptx2gcn_dim grid, ptx2gcn_dim block)
{
    return dim_within(grid, INT32_MAX, 65535, 65535) && dim_within(block, 1024, 1024, 64) &&
           block_threads(block) <= 1024;
}
