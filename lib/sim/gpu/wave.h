/* The state of a running dispatch. */
#pragma once

#include "sim/gpu/inst.h"

#include <setjmp.h>
#include <string.h>

/* A loop whose lanes are independent. The mask tells the vectoriser that there is no remainder. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `lane` is a declarator. */
#define each_lane(lane, count)                               \
    for (size_t lanes_ = (count) & 0x60; lanes_; lanes_ = 0) \
    _Pragma("omp simd") for (size_t lane = 0; lane < lanes_; lane++)

#define each_active_lane(lane, mask)                                                 \
    for (uint64_t rest_ = (mask), lane; rest_ && (lane = __builtin_ctzll(rest_), 1); \
         rest_ &= rest_ - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

enum {
    MODE_ROUND_32 = 0x3,
    MODE_ROUND_16_64 = 0xc,
    MODE_DENORMAL_IN_32 = 0x10,
    MODE_DENORMAL_OUT_32 = 0x20,
    MODE_DENORMAL_IN_16_64 = 0x40,
    MODE_DENORMAL_OUT_16_64 = 0x80,
    MODE_DX10_CLAMP = 0x100,
    MODE_IEEE = 0x200,
    MODE_GPR_INDEX = 1 << 27
};

/* Where kernels are told that scratch is. No host address is this high. */
#define SCRATCH_BASE UINT64_C(0xf00000000000)

/* Memory operations that no wait has covered yet, oldest first. */
enum queue { QUEUE_VMEM, QUEUE_LDS, QUEUE_SMEM, QUEUE_COUNT };
enum { QUEUE_SIZE = 64, HISTORY_SIZE = 64, STATE_HASHES = 16 };

struct in_flight {
    const struct inst *insts[QUEUE_SIZE]; /* NULL only takes up a count */
    unsigned oldest, next;
};

enum wave_state { WAVE_RUNNING, WAVE_YIELDING, WAVE_AT_BARRIER, WAVE_ENDED };

struct wave {
    uint32_t s[SCALAR_REGS];
    uint32_t *v; /* MAX_LANES words for each register, from REG_SPARE on */
    uint64_t pc; /* while a block runs, of the next one */
    uint64_t all_lanes, watched;
    unsigned lanes, version;
    uint32_t mode;
    enum wave_state state;
    struct group *group;
    struct run *run;

    const struct block *block;
    const struct inst *history[HISTORY_SIZE]; /* the newest is the one that runs */
    unsigned issued;
    int shadow; /* wait states until every late result is there */
    bool has_run_mfma;
    struct in_flight in_flight[QUEUE_COUNT];

    uint8_t *scratch; /* each lane's bytes in turn */
    uint32_t scratch_offset;
    unsigned barrier_phase; /* the phase whose end lets it pass */
    uint64_t state_hashes[STATE_HASHES];
    unsigned hashed;
};

struct group {
    uint32_t id[3], random;
    uint8_t *lds;
    unsigned wave_count, live, arrived, barrier_phase;
    bool barrier_opened; /* and its wavefronts have not left yet */
    struct wave waves[];
};

/* What the descriptor says about a kernel. */
struct kernel {
    uint64_t entry;
    uint32_t rsrc2, mode, scratch_size;
    uint16_t properties, preload;
    unsigned lanes;
    struct register_counts has;
};

enum { CACHED_RANGES = 16, CACHED_BLOCKS = 1024 };

/* One host thread's share of a dispatch. */
struct run {
    struct gpu *gpu;
    const struct gpu_dispatch *dispatch;
    struct kernel kernel;
    struct gpu_stats stats;
    struct gpu_range ranges[CACHED_RANGES];
    unsigned ranges_found;
    const struct block *blocks[CACHED_BLOCKS];
    struct buffer fault;
    jmp_buf on_fault;
};

/* Stops the dispatch, at the instruction that is running. */
_Noreturn void wave_fault(struct wave *wave, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Runs until the wavefront waits or ends, or jumps back after `quantum` instructions. */
void wave_run(struct wave *wave, int quantum);

/* Runs from an open barrier until the wavefront first stalls on LDS, or for a short while. */
void wave_leave_barrier(struct wave *wave);

/* launch.c */
const char *kernel_read(struct run *run); /* returns what is wrong with it, or NULL */
struct group *group_create(struct run *run);
void group_start(struct group *group, uint64_t index);
void group_destroy(struct group *group);

/* waits.c */
void waits_issue(struct wave *wave, enum queue queue, const struct inst *inst);
void waits_retire(struct wave *wave, enum queue queue, unsigned left);
void waits_check_registers(struct wave *wave, const struct inst *inst);
void waits_check_barrier(struct wave *wave);

/* hazards.c */
void hazards_check(struct wave *wave, const struct inst *inst);

static inline uint64_t groups_along(const struct gpu_dispatch *dispatch, unsigned axis)
{
    return (dispatch->grid[axis] + (uint64_t)dispatch->workgroup[axis] - 1) /
           dispatch->workgroup[axis];
}

static inline uint32_t *vgpr(const struct wave *wave, int reg)
{
    return wave->v + (ptrdiff_t)reg * MAX_LANES;
}

static inline uint64_t sgpr_pair(const struct wave *wave, unsigned reg)
{
    return wave->s[reg] | (uint64_t)wave->s[reg + 1] << 32;
}

static inline uint64_t wave_exec(const struct wave *wave)
{
    return sgpr_pair(wave, REG_EXEC) & wave->all_lanes;
}

/* An absent operand reads as 0. */
static inline uint64_t scalar_read(const struct wave *wave, const struct operand *operand)
{
    if (operand->kind != SCALAR)
        return operand->value;
    return operand->count == 1 ? wave->s[operand->reg] : sgpr_pair(wave, operand->reg);
}

static inline void scalar_write(struct wave *wave, const struct operand *operand, uint64_t value)
{
    wave->s[operand->reg] = value;
    if (operand->count == 2)
        wave->s[operand->reg + 1] = value >> 32;
}

static inline uint32_t lane_read(const struct wave *wave, const struct operand *operand,
                                 size_t lane)
{
    return operand->kind == VECTOR ? vgpr(wave, operand->reg)[lane] : scalar_read(wave, operand);
}
