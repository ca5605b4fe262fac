/* The memory that GPUs can reach. An access anywhere else is a fault. */
#pragma once

#include "sim/hsa/system.h"

enum range_kind {
    RANGE_ALLOCATED, /* from a pool */
    RANGE_LOCKED,    /* the application's own memory; only these may overlap others */
    RANGE_CODE,
    RANGE_QUEUE,
    RANGE_MAPPED, /* by hsa_amd_vmem_map */
};

struct range {
    uint8_t *base;
    size_t size;
    enum range_kind kind;
    struct agent *owner; /* every GPU reaches the CPU's memory */
    uint32_t guests;     /* a bit for the node of each other GPU that may use it */
    const void *origin;  /* the pool or code image */
};

void ranges_add(struct range range);
/* False if no range of this kind starts at `base`. */
bool ranges_remove(const void *base, enum range_kind kind, struct range *removed);
bool ranges_find(uint64_t address, struct range *found);
bool ranges_set_guests(uint64_t address, uint32_t guests);

/* Its context is the agent. */
gpu_find_range ranges_find_for_gpu;
