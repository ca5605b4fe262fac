/* What code that runs on the GPU shares. It is built for no particular processor, so it names
 * LLVM's intrinsics directly where clang's builtins would ask for one.
 *
 * A function that lowering calls starts with its file's name, and takes and returns only scalars,
 * vectors and pointers. It is inlined if it has one caller or is marked ALWAYS_INLINE. */
#pragma once

#include "format/services.h"

#include <stdbool.h>
#include <stdint.h>

#define GLOBAL __attribute__((address_space(1)))
#define SHARED __attribute__((address_space(3)))
#define CONSTANT __attribute__((address_space(4)))
#define PRIVATE __attribute__((address_space(5)))
#define ALWAYS_INLINE __attribute__((always_inline))
#define INLINE static inline __attribute__((always_inline))

#define BLOCK_SCOPE __MEMORY_SCOPE_WRKGRP
#define GPU_SCOPE __MEMORY_SCOPE_DEVICE

extern const CONSTANT struct imports imports __asm__(IMPORTS_SYMBOL)
    __attribute__((visibility("hidden")));

uint64_t wave_ballot(bool condition) __asm__("llvm.amdgcn.ballot.i64");
uint32_t wave_permute(uint32_t byte_address, uint32_t word) __asm__("llvm.amdgcn.ds.bpermute");
uint32_t wave_first(uint32_t word) __asm__("llvm.amdgcn.readfirstlane.i32");

/* NULL outside our runtime. */
INLINE GLOBAL struct services *services(void)
{
    return (GLOBAL struct services *)imports.services;
}

/* The second step adds nothing on wave32. */
INLINE uint32_t wave_lane(void)
{
    return __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
}

INLINE uint32_t warp_ballot(bool condition)
{
    return wave_ballot(condition) >> (wave_lane() & 32);
}

INLINE uint32_t warp_read(uint32_t word, uint32_t lane)
{
    return wave_permute(((wave_lane() & 32) | lane) * 4, word);
}

INLINE bool is_first_active_lane(void)
{
    return wave_first(wave_lane()) == wave_lane();
}

/* The lanes of this warp that hold the same key. Each round retires one key. */
INLINE uint32_t lanes_with_key(uint64_t key)
{
    uint32_t equal = 0;
    for (uint64_t left = wave_ballot(true); left;) {
        uint32_t address = 4 * __builtin_ctzll(left);
        uint64_t first =
            (uint64_t)wave_permute(address, key >> 32) << 32 | wave_permute(address, key);
        uint64_t lanes = wave_ballot(key == first);
        equal = key == first ? (uint32_t)(lanes >> (wave_lane() & 32)) : equal;
        left &= ~lanes;
    }
    return equal;
}

/* Runs the statement for one active lane after another, each holding a lock that the whole GPU
 * shares. Only one lane of a wavefront ever spins, so lock-step cannot starve the holder. */
#define each_lane_locked(lock)                                                                     \
    for (uint64_t left_ = wave_ballot(true); left_; left_ &= left_ - 1)                            \
        for (bool mine_ = wave_lane() == (uint32_t)__builtin_ctzll(left_) && acquire(lock); mine_; \
             mine_ = release(lock))

INLINE bool acquire(GLOBAL uint32_t *lock)
{
    while (__scoped_atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE, GPU_SCOPE))
        ;
    return true;
}

INLINE bool release(GLOBAL uint32_t *lock)
{
    __scoped_atomic_store_n(lock, 0, __ATOMIC_RELEASE, GPU_SCOPE);
    return false;
}
