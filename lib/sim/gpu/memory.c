/* Moves data between registers and the places that address.c finds. */
#include "sim/gpu/memory.h"

#include "sim/gpu/numeric.h"
#include "sim/gpu/wave.h"

#include <inttypes.h>

/* A flat instruction counts as both kinds, but its data is late only by the way that it took. */
static void issue(struct wave *wave, const struct inst *inst, const struct places *places)
{
    const enum space space = inst->memory.space;
    if (space == SPACE_LDS || space == SPACE_FLAT)
        waits_issue(wave, QUEUE_LDS, places->in_lds ? inst : NULL);
    /* From gfx10 on, what returns no data has a counter of its own, which guards no register. */
    if (space != SPACE_LDS && (inst->dst.kind || wave->version < GFX10))
        waits_issue(wave, QUEUE_VMEM, places->in_memory ? inst : NULL);
}

static inline uint32_t read_small(const uint8_t *place, const struct memory_form *form)
{
    uint16_t value = *place;
    if (form->size == 2)
        memcpy(&value, place, 2);
    return form->is_signed ? sign_extend(value, 8 * form->size) : value;
}

static void load_small(struct wave *wave, const struct inst *inst, const struct places *places)
{
    const struct operand *dst = &inst->dst;
    const uint32_t field = dst->bits ? 0xffffu << dst->shift : UINT32_MAX;
    const uint32_t kept = dst->fill == FILL_PRESERVE ? ~field : 0;
    uint32_t *row = vgpr(wave, dst->reg);
    each_active_lane (lane, wave_exec(wave))
        row[lane] = (row[lane] & kept) |
                    (read_small(places->at[lane], &inst->memory) << dst->shift & field);
}

static inline void copy_word(uint32_t *reg, uint8_t *place, bool stores)
{
    if (stores)
        memcpy(place, reg, sizeof *reg);
    else
        memcpy(reg, place, sizeof *reg);
}

/* Other threads and the host may rely on an aligned 64-bit access being one access. */
static inline void copy_pair(uint32_t *reg, uint8_t *place, bool stores)
{
    uint64_t value;
    if (stores) {
        value = reg[0] | (uint64_t)reg[MAX_LANES] << 32;
        memcpy(place, &value, sizeof value);
    } else {
        memcpy(&value, place, sizeof value);
        reg[0] = value;
        reg[MAX_LANES] = value >> 32;
    }
}

static inline void copy_words(struct wave *wave, uint32_t *rows, unsigned size,
                              const struct places *places, bool stores)
{
    const uint64_t exec = wave_exec(wave);
    unsigned at = 0;
    for (; at + 8 <= size; at += 8, rows += 2 * MAX_LANES)
        each_active_lane (lane, exec)
            copy_pair(rows + lane, places->at[lane] + at, stores);
    if (at < size)
        each_active_lane (lane, exec)
            copy_word(rows + lane, places->at[lane] + at, stores);
}

void memory_load(struct wave *wave, const struct inst *inst)
{
    const struct memory_form *form = &inst->memory;
    struct places places[2];
    for (unsigned part = 0; part < form->parts; part++)
        address_lanes(wave, inst, part, &places[part]);
    if (form->size < 4)
        load_small(wave, inst, places);
    else
        for (unsigned part = 0; part < form->parts; part++)
            copy_words(wave, vgpr(wave, inst->dst.reg + (int)(part * form->size / 4)), form->size,
                       &places[part], false);
    issue(wave, inst, places);
}

static void store_small(struct wave *wave, const struct inst *inst, const struct places *places)
{
    const struct operand *data = &inst->src[SRC_DATA];
    each_active_lane (lane, wave_exec(wave)) {
        uint16_t value = vgpr(wave, data->reg)[lane] >> data->shift;
        if (inst->memory.size == 2)
            memcpy(places->at[lane], &value, 2);
        else
            *places->at[lane] = value;
    }
}

void memory_store(struct wave *wave, const struct inst *inst)
{
    const struct memory_form *form = &inst->memory;
    struct places places;
    for (unsigned part = 0; !part || part < form->parts; part++) {
        address_lanes(wave, inst, part, &places);
        if (form->size < 4)
            store_small(wave, inst, &places);
        else
            copy_words(wave, vgpr(wave, inst->src[part ? SRC_EXTRA : SRC_DATA].reg), form->size,
                       &places, true);
    }
    issue(wave, inst, &places);
}

static uint64_t lane_value(const struct wave *wave, const struct operand *operand, size_t lane)
{
    if (operand->kind != VECTOR)
        return 0;
    const uint32_t *row = vgpr(wave, operand->reg);
    return row[lane] | (operand->count == 2 ? (uint64_t)row[lane + MAX_LANES] << 32 : 0);
}

void memory_atomic(struct wave *wave, const struct inst *inst)
{
    struct places places;
    address_lanes(wave, inst, 0, &places);
    each_active_lane (lane, wave_exec(wave)) {
        if ((uintptr_t)places.at[lane] % inst->memory.size)
            wave_fault(wave, "the atomic's address is not aligned to %u bytes", inst->memory.size);
        uint64_t old = atomic_apply(wave, &inst->memory, places.at[lane],
                                    lane_value(wave, &inst->src[SRC_DATA], lane),
                                    lane_value(wave, &inst->src[SRC_EXTRA], lane));
        for (int i = 0; i < inst->dst.count; i++)
            vgpr(wave, inst->dst.reg + i)[lane] = old >> 32 * i;
    }
    issue(wave, inst, &places);
}

void memory_scalar_load(struct wave *wave, const struct inst *inst)
{
    const struct memory_form *form = &inst->memory;
    uint64_t address = scalar_read(wave, &inst->src[SRC_BASE]) +
                       (uint32_t)scalar_read(wave, &inst->src[SRC_ADDRESS]) + form->offsets[0];
    if (address % (form->size < 4 ? form->size : 4))
        wave_fault(wave, "scalar load from 0x%" PRIx64 ", which is not aligned", address);
    const uint8_t *place = address_global(wave, form, address);
    if (form->size < 4)
        wave->s[inst->dst.reg] = read_small(place, form);
    else if (inst->dst.reg != REG_SINK)
        memcpy(&wave->s[inst->dst.reg], place, form->size);
    waits_issue(wave, QUEUE_SMEM, inst);
}

void memory_cache_control(struct wave *wave, const struct inst *inst)
{
    (void)inst;
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    waits_issue(wave, QUEUE_VMEM, NULL);
}
