/* Running memory instructions. Their sources are the vector address, the data, the scalar address
 * or offset, and either a second piece of data or the buffer descriptor. */
#pragma once

#include "sim/gpu/inst.h"

enum { SRC_ADDRESS, SRC_DATA, SRC_BASE, SRC_EXTRA };

enum atomic {
    ATOMIC_SWAP,
    ATOMIC_COMPARE_SWAP,
    ATOMIC_ADD,
    ATOMIC_SUB,
    ATOMIC_REVERSE_SUB,
    ATOMIC_SUB_CLAMP,
    ATOMIC_CONDITIONAL_SUB,
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_MASK_OR,
    ATOMIC_INC,
    ATOMIC_DEC
};

inst_handler memory_load, memory_store, memory_atomic, memory_scalar_load;

/* Writes back or invalidates caches, which only takes up a count. */
inst_handler memory_cache_control;

/* Where an instruction's active lanes reach host memory. */
struct places {
    uint8_t *at[MAX_LANES];
    bool in_lds, in_memory;
};

/* Both fault unless every byte may be accessed. */
void address_lanes(struct wave *wave, const struct inst *inst, unsigned part,
                   struct places *places);
uint8_t *address_global(struct wave *wave, const struct memory_form *form, uint64_t address);

/* Applies the operation at `place`, atomically also for the host, and returns the old value. */
uint64_t atomic_apply(const struct wave *wave, const struct memory_form *form, uint8_t *place,
                      uint64_t data, uint64_t extra);
